"""Reading and writing files of named arrays."""

import io
from pathlib import Path
from typing import Any, BinaryIO
from zipfile import ZipFile

import numpy as np

from ssvq.core.files import replacing


def read_arrays(file: Path | BinaryIO) -> dict[str, Any] | None:
    """None if the file is absent or damaged. `np.load` alone parses before it checks a CRC."""
    try:
        with ZipFile(file) as archive:
            return {
                name.removesuffix(".npy"): np.load(io.BytesIO(archive.read(name)))
                for name in archive.namelist()
            }
    except MemoryError:
        raise
    except Exception:  # damage to a zip's directory surfaces as almost any error
        return None


def save_arrays(path: Path, **arrays: Any) -> None:
    path.parent.mkdir(exist_ok=True)
    with replacing(path) as file:
        np.savez(file, **arrays)
