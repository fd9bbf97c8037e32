"""A profile and its scores, kept in a file that can be deleted and rebuilt."""

import zlib
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from hashlib import blake2b
from pathlib import Path
from typing import Any

import numpy as np
import pyhmmer
from numpy.typing import NDArray

from ssvq.core import Floats, Kind, Mask
from ssvq.core.arrays import read_arrays, save_arrays
from ssvq.profiles.building import build_profile
from ssvq.profiles.hmm import Profile

_RECIPE = f"2 {pyhmmer.__version__}"
"""Raise the number when `build_profile` changes, so that old files are not used."""


def digest(*parts: str | NDArray[Any]) -> str:
    """Return a short name for some texts and arrays."""
    data = (part.encode() if isinstance(part, str) else part.tobytes() for part in parts)
    return blake2b(b"\n".join(data), digest_size=12).hexdigest()


class CachedProfile:
    """The profile of some seed sequences, exactly as HMMER reads it from its text.

    Parameters
    ----------
    seed
        The sequences to build it from.
    kind
        "protein" or "nucleotide".
    path
        Where it is kept. A file made from another seed is replaced.
    """

    def __init__(self, seed: Iterable[str], kind: Kind, path: Path | None) -> None:
        self._seed, self._kind, self._path = tuple(sorted(set(seed))), kind, path
        key = digest(_RECIPE, kind, *self._seed)
        self._saved: dict[str, Any] = (path and read_arrays(path)) or {}
        self._changed = str(self._saved.get("key")) != key
        if self._changed:
            self._saved = {"key": key, **_build(self._seed, kind)}

    @cached_property
    def profile(self) -> Profile:
        """The profile itself."""
        return Profile.from_text(zlib.decompress(self._saved["text"]).decode(), self._kind)

    def went_in(self, sequences: Sequence[str]) -> Mask:
        """Mark the sequences that the profile was built from."""
        inside = {self._seed[number] for number in self._saved["members"]}
        return np.array([text in inside for text in sequences], bool)

    def scores(self, sequences: Sequence[str]) -> Floats:
        """Return (n, 2): the bit score of each sequence and of its best domain; NaN for none."""
        known = dict(zip(self._saved["scored"].tolist(), self._saved["scores"], strict=True))
        keys = [digest(text).encode() for text in sequences]
        if new := {k: text for k, text in zip(keys, sequences, strict=True) if k not in known}:
            found = self.profile.search(self.profile.targets(list(new.values())), len(new))
            known.update(zip(new, found.T, strict=True))
            self._saved.update(scored=np.array(list(known)), scores=np.array([*known.values()]))
            self._changed = True
        return np.array([known[key] for key in keys]).reshape(-1, 2)

    def remembered(self, question: str, answer: Callable[[], Floats]) -> Floats:
        """Return the array that `answer` makes, or the last one if the question is the same."""
        if str(self._saved.get("question")) != question:
            self._saved.update(answer=answer(), question=question)
            self._changed = True
        return self._saved["answer"]

    def save(self) -> None:
        """Write what is new. A folder that cannot be written in only costs time."""
        if self._path and self._changed:
            with suppress(OSError):
                self._path.parent.parent.mkdir(exist_ok=True)
                save_arrays(self._path, **self._saved)
            self._changed = False


@lru_cache(maxsize=64)
def _build(seed: tuple[str, ...], kind: Kind) -> dict[str, Any]:
    profile = build_profile(seed, kind, limit=len(seed), sharp=True)
    text = zlib.compress(profile.text("class", "", "", None).encode(), 1)
    return {
        "text": np.frombuffer(text, np.uint8),
        "members": np.array(profile.members),
        "scored": np.zeros(0, "S1"),
        "scores": np.zeros((0, 2)),
    }
