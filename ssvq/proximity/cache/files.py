"""Cache files: written whole or not at all, and believed only if their checksums hold."""

import hashlib
import io
import zipfile
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ssvq.core import Indices, Kind, Scoring
from ssvq.core.files import replacing
from ssvq.proximity.alignment.scoring import resolve

FORMAT = 2
"""Raise this when scores or their files change meaning."""


def digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest()


def sequence_keys(sequences: Iterable[str]) -> NDArray[np.bytes_]:
    return np.array([digest(sequence) for sequence in sequences], "S16")


def places(keys: NDArray[np.bytes_], wanted: NDArray[np.bytes_]) -> tuple[Indices, Indices]:
    """Which of the wanted keys are among `keys`, and where."""
    order = np.argsort(keys)
    where = order.take(np.searchsorted(keys, wanted, sorter=order), mode="clip")
    here = np.flatnonzero(keys[where] == wanted)
    return here, where[here]


def scoring_key(kind: Kind, scoring: Scoring) -> str:
    """A folder name for everything that decides a pair's score."""
    return digest(f"{FORMAT} {kind} {replace(resolve(kind, scoring), search='auto')}").hex()[:16]


def save_arrays(path: Path, **arrays: Any) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as file:
        np.savez(file, **arrays)


def load_arrays(path: Path, *names: str) -> list[NDArray[Any]] | None:
    """The named arrays; or None if the file is absent or damaged, and then it is removed."""
    try:
        with zipfile.ZipFile(path) as archive:  # `read` checks a member's CRC before it is parsed
            return [np.load(io.BytesIO(archive.read(f"{name}.npy"))) for name in names]
    except Exception:  # damage to a zip's directory surfaces as almost any error
        with suppress(OSError):
            path.unlink()
        return None
