"""Checking existing labels and unverified names."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    pass
from ssvq.project.base import ProjectBase


class ReviewingMethods(ProjectBase):
    """Checking existing labels and unverified names."""
