"""The one way in which files of named arrays are read and written."""

import io
from pathlib import Path
from typing import Any, BinaryIO
from zipfile import ZipFile

import numpy as np

from ssvq.core.files import replacing


def read_arrays(file: Path | BinaryIO, *names: str) -> dict[str, Any] | None:
    """Return the named arrays, or all of them; None if the file is absent or damaged.

    Each array's checksum is tested before it is parsed, which `np.load` alone does not do.
    A lack of memory says nothing about the file, so `MemoryError` is passed on.
    """
    try:
        with ZipFile(file) as archive:
            wanted = names or [name.removesuffix(".npy") for name in archive.namelist()]
            return {name: np.load(io.BytesIO(archive.read(f"{name}.npy"))) for name in wanted}
    except MemoryError:
        raise
    except Exception:  # damage to a zip's directory surfaces as almost any error
        return None


def save_arrays(file: Path | BinaryIO, /, **arrays: Any) -> None:
    """Write arrays to an open file, or to a path that then holds all of them or its old content."""
    if isinstance(file, Path):
        file.parent.mkdir(parents=True, exist_ok=True)
        with replacing(file) as opened:
            np.savez(opened, **arrays)
    else:
        np.savez(file, **arrays)
