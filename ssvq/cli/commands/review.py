"""Checking existing labels and unverified names."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ssvq.cli.flags.common import (
    Commands,
)

if TYPE_CHECKING:
    pass


def register(commands: Commands) -> None:
    """Add this module's commands."""
