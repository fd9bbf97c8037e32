"""Finding the sequences that look most like a family, without aligning any."""

from collections.abc import Sequence

import numpy as np
from Bio.Seq import reverse_complement
from scipy import sparse

from ssvq.core import Indices, Kind, Mask

_SIZE = {"protein": 4, "nucleotide": 10}
_BITS = 20
_MOST_WORDS = 5_000_000


class WordIndex:
    """Which sequences hold each short word. A large set is indexed by a fixed share of words."""

    def __init__(self, sequences: Sequence[str], kind: Kind) -> None:
        self._kind = kind
        self._every = 1 + sum(map(len, sequences)) // _MOST_WORDS
        words = [self._words(text) for text in sequences]
        starts = np.cumsum([0, *map(len, words)])
        entries = np.ones(starts[-1], bool), np.concatenate(words), starts
        self._holders = sparse.csr_array(entries, shape=(len(words), 1 << _BITS)).T.tocsr()
        # A long sequence shares many words by chance.
        self._scale = np.sqrt(np.diff(starts) + 1.0)

    def most_alike(self, family: Sequence[str], allowed: Mask, count: int) -> Indices:
        """Return up to `count` of the allowed sequences, those sharing most words first."""
        if self._kind == "nucleotide":
            family = [*family, *map(reverse_complement, family)]
        words = np.unique(np.concatenate([self._words(text) for text in family]))
        found, shared = np.unique(self._holders[words].indices, return_counts=True)
        found, shared = found[allowed[found]], shared[allowed[found]]
        return found[np.argsort(-shared / self._scale[found], kind="stable")[:count]]

    def _words(self, text: str) -> Indices:
        letters, size = np.frombuffer(text.encode(), np.uint8), _SIZE[self._kind]
        hashed = np.zeros(max(len(letters) - size + 1, 0), np.uint32)
        for at in range(size):
            hashed = (hashed + letters[at : at + len(hashed)]) * np.uint32(0x9E3779B1)
        words = (hashed >> (32 - _BITS)).astype(np.int32)
        return np.unique(words[words % self._every == 0])
