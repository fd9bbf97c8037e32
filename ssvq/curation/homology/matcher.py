"""Matches between sequences, aligned when first asked for and then kept."""

from collections.abc import Iterable
from copy import copy
from pathlib import Path

import numpy as np

from ssvq.core import Indices, Kind, Progress, Scoring, no_progress
from ssvq.core.arrays import read_arrays, save_arrays
from ssvq.curation.homology.matching import MATCH, Matches, match
from ssvq.proximity import Compute
from ssvq.proximity.alignment.encoding import encode
from ssvq.proximity.cache.files import digest
from ssvq.proximity.workers.pool import runs

STAGE = "Checking homology"
RESIDUES_AT_ONCE = 2_000_000
_ODD = np.uint64(0x9E3779B97F4A7C15)


class Matcher:
    """Numbers sequences, and gives the match between any two numbers.

    A pair is known by its sequences' digests, so the file serves any labels and any later set
    of records. No result depends on what the file holds.
    """

    def __init__(self, kind: Kind, scoring: Scoring, file: Path | None, compute: Compute) -> None:
        self.kind, self.scoring, self.compute = kind, scoring, compute
        self.progress: Progress = no_progress
        self.texts: list[str] = []
        self.lengths = np.zeros(0, np.int64)
        self._file, self._keys = file, np.zeros(0, np.uint64)
        self._numbers: dict[str, int] = {}
        saved = (file and read_arrays(file)) or {}
        self._pairs = saved.get("pairs", np.zeros(0, np.uint64))
        self._matches = saved.get("matches", np.zeros(0, MATCH))
        self._saved = len(self._pairs)

    def numbers(self, texts: Iterable[str]) -> Indices:
        """Return the number of each sequence. Identical sequences share one."""
        texts = list(texts)
        if new := [text for text in dict.fromkeys(texts) if text not in self._numbers]:
            self._numbers.update((text, at) for at, text in enumerate(new, len(self.texts)))
            self.texts += new
            keys = np.frombuffer(b"".join(digest(text)[:8] for text in new), "<u8")
            self._keys = np.append(self._keys, keys)
            self.lengths = np.append(self.lengths, [len(text) for text in new])
        return np.array([self._numbers[text] for text in texts], np.intp)

    def cut(self, numbers: Indices, spans: Indices) -> Indices:
        """Return the numbers of these (m, 2) stretches of sequences."""
        parts = zip(numbers.tolist(), spans.clip(0).tolist(), strict=True)
        return self.numbers(self.texts[number][start:stop] for number, (start, stop) in parts)

    def between(self, first: Indices, second: Indices, *, screen: bool = False) -> Matches:
        """Return the match of each pair. `screen` is quicker where most are unrelated."""
        turned = self._keys[first] > self._keys[second]
        pairs = np.where(turned, [second, first], [first, second]).T
        keys = self._keys[pairs[:, 0]] * _ODD + self._keys[pairs[:, 1]]
        places = np.searchsorted(self._pairs, keys)
        known = places < len(self._pairs)
        known[known] = self._pairs[places[known]] == keys[known]
        if not known.all():
            new, at = np.unique(keys[~known], return_index=True)
            matches = self._align(pairs[~known][at], screen)
            places = np.searchsorted(self._pairs, new)
            self._pairs = np.insert(self._pairs, places, new)
            self._matches = np.insert(_bytes(self._matches), places, _bytes(matches)).view(MATCH)
            places = np.searchsorted(self._pairs, keys)
        found = _bytes(self._matches)[places].view(MATCH)
        found["spans"][turned] = found["spans"][turned, ::-1]
        return found

    def forked(self) -> "Matcher":
        """Return a matcher that knows what this one does, and leaves it and its file alone."""
        other = copy(self)
        other.texts, other._numbers, other._file = self.texts.copy(), self._numbers.copy(), None
        return other

    def save(self) -> None:
        """Write the file if there is anything new, and delete those of other scorings."""
        if self._file and len(self._pairs) > self._saved:
            save_arrays(self._file, pairs=self._pairs, matches=self._matches)
            self._saved = len(self._pairs)
            for other in set(self._file.parent.glob("*.npz")) - {self._file}:
                other.unlink(missing_ok=True)

    def _align(self, pairs: Indices, screen: bool) -> Matches:
        found, order = np.zeros(len(pairs), MATCH), np.argsort(pairs[:, 0], kind="stable")
        parts = runs(order, self.lengths[pairs[order]].sum(axis=1) / RESIDUES_AT_ONCE)
        for done, part in enumerate(parts):
            if len(parts) > 1:
                self.progress(STAGE, done / len(parts))
            used, local = np.unique(pairs[part], return_inverse=True)
            encoded = encode([self.texts[at] for at in used.tolist()], self.kind, self.scoring)
            found[part] = match(encoded, local.reshape(-1, 2), self.compute, screen=screen)
        return found


def _bytes(matches: Matches) -> Matches:
    """View matches without their fields, which numpy copies many times faster."""
    return matches.view(f"V{MATCH.itemsize}")
