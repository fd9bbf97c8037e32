"""Label thousands of sequences from a hundred decisions.

Names are imported on first use, so that `ssvq --help` answers at once.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ssvq.core import InputError, ProjectError, Scoring, SsvqError
    from ssvq.core.receipt import Receipt
    from ssvq.io import File, ReadOptions, TableOptions
    from ssvq.project import Project
    from ssvq.project.matrix import pair_matrix
    from ssvq.proximity import Compute

__version__ = "0.2.0"
__all__ = [
    "Compute",
    "File",
    "InputError",
    "Project",
    "ProjectError",
    "ReadOptions",
    "Receipt",
    "Scoring",
    "SsvqError",
    "TableOptions",
    "pair_matrix",
]
_HOMES = ("core", "core.receipt", "io", "proximity", "project.matrix", "project")


def __getattr__(name: str) -> Any:
    for home in _HOMES if name in __all__ else ():
        if hasattr(module := import_module(f"ssvq.{home}"), name):
            return getattr(module, name)
    raise AttributeError(f"module 'ssvq' has no attribute {name!r}")
