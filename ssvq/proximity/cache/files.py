"""How cache files name sequences and scorings, so that they outlive changes to a project."""

import hashlib
import shutil
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ssvq.core import Indices, Kind, Scoring
from ssvq.proximity.alignment.scoring import resolve

FORMAT = 3
"""Raise this when scores or their files change meaning."""


def digest(text: str) -> bytes:
    """Return 16 bytes that stand for a text."""
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest()


def sequence_keys(sequences: Iterable[str]) -> NDArray[np.bytes_]:
    """Return the digest of each sequence."""
    return np.array([digest(sequence) for sequence in sequences], "S16")


def places(keys: NDArray[np.bytes_], wanted: NDArray[np.bytes_]) -> tuple[Indices, Indices]:
    """Return which of the wanted keys are among `keys`, and where."""
    where = numbers_of(keys, wanted)
    here = np.flatnonzero(where >= 0)
    return here, where[here]


def numbers_of(
    keys: NDArray[np.bytes_], wanted: NDArray[np.bytes_], order: Indices | None = None
) -> Indices:
    """Return each wanted key's place in `keys`, or -1. `order`, if known, sorts the keys."""
    if not len(keys):
        return np.full(len(wanted), -1)
    order = np.argsort(keys) if order is None else order
    where = order.take(np.searchsorted(keys[order], wanted), mode="clip")
    return np.where(keys[where] == wanted, where, -1)


def scoring_key(kind: Kind, scoring: Scoring) -> str:
    """Return a name for everything that decides the score of a pair's alignment."""
    scoring = replace(resolve(kind, scoring), search="auto", language_model=None)
    return digest(f"{FORMAT} {kind} {scoring}").hex()[:16]


def scores_folder(cache: Path, kind: Kind, scoring: Scoring, *, exact: bool) -> Path:
    """Name the folder for the scores of all pairs, or of likely neighbours, under a scoring."""
    return cache / f"{'exact' if exact else 'sparse'}-{scoring_key(kind, scoring)}"


def drop_other_scorings(kept: Path) -> None:
    """Delete the scores that lie beside this folder."""
    for folder in [*kept.parent.glob("exact-*"), *kept.parent.glob("sparse-*")]:
        if folder != kept:
            shutil.rmtree(folder, ignore_errors=True)
