"""Classifying new sequences without adding them."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    pass
from ssvq.project.base import ProjectBase


class AnnotatingMethods(ProjectBase):
    """Classifying new sequences without adding them."""
