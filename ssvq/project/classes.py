"""Describing and arranging classes."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    pass
from ssvq.project.base import ProjectBase


class ClassesMethods(ProjectBase):
    """Describing and arranging classes."""
