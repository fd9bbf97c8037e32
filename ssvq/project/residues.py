"""Finding the positions that tell classes apart."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    pass
from ssvq.project.base import ProjectBase


class ResiduesMethods(ProjectBase):
    """Finding the positions that tell classes apart."""
