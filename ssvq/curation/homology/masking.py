"""Finding the stretches that resemble each other without being related."""

import numpy as np
from numpy.typing import NDArray

from ssvq.core import Indices, Mask
from ssvq.proximity.alignment.encoding import Encoded

# Low complexity, after DUST: the word length, how far back an equal word is looked for, the
# window, and the share of those comparisons that must agree. Chance gives 6% and 1.6%.
_REPETITION = {"protein": (1, 12, 12, 0.25), "nucleotide": (3, 24, 16, 0.14)}

# Rounded log-odds, in tenths of a nat, of each residue in a coiled coil's core (places a and d
# of the heptad) and on its surface.
_RESIDUES = "ARNDCQEGHILKMFPSTWYV"
_CORE = (3, -6, -2, -18, -3, -3, -7, -20, -4, 5, 13, -4, 6, -4, -40, -6, -4, -10, 0, 1)
_SURFACE = (2, 5, 2, 2, -12, 7, 10, -9, -3, -10, -5, 6, -3, -15, -40, -1, -2, -14, -12, -9)
_HEPTADS = 4
COILED = 80
"""Four heptads whose log-odds add up to this are masked."""


def masked(encoded: Encoded) -> Mask:
    """Mark each residue that lies in low complexity, a short tandem repeat or a coiled coil."""
    # Runs of unknown letters between the sequences keep a window from reading two of them.
    spacer = 7 * _HEPTADS
    places = np.arange(len(encoded.codes)) + spacer * np.repeat(
        np.arange(1, len(encoded) + 1), encoded.lengths
    )
    codes = np.full(len(places) + spacer * (len(encoded) + 1), encoded.letters, np.uint8)
    codes[places] = encoded.codes
    found = _repetitive(codes, encoded)
    if encoded.kind == "protein":
        found |= _coiled(codes, encoded)
    return found[places]


def _repetitive(codes: NDArray[np.uint8], encoded: Encoded) -> Mask:
    word, reach, window, share = _REPETITION[encoded.kind]
    earlier, real = np.zeros(len(codes), np.int16), codes < encoded.letters
    for step in range(1, reach + 1):
        same = (codes[step:] == codes[:-step]) & real[step:]
        for _ in range(word - 1):
            same = same[1:] & same[:-1]
        earlier[step : step + len(same)] += same
    dense = _sums(earlier, window) >= share * reach * window
    # The first copy of a repeat has nothing earlier to agree with, so the mask reaches back.
    return _covered(np.roll(dense, -reach // 4), window + reach // 4)


def _coiled(codes: NDArray[np.uint8], encoded: Encoded) -> Mask:
    tables = np.full((2, encoded.letters + 1), -10, np.int16)
    tables[:, encoded.matrix.encode(_RESIDUES)] = _SURFACE, np.subtract(_CORE, _SURFACE)
    scores, buried = _sums(tables[0][codes], 7 * _HEPTADS), tables[1][codes]
    for start in range(0, 7 * _HEPTADS, 7):
        for place in (start, start + 3):
            scores[: len(codes) - place] += buried[place:]
    return _covered(scores >= COILED, 7 * _HEPTADS)


def _sums(values: Indices, window: int) -> Indices:
    """Sum the window that starts at each place."""
    sums = values.copy()
    for step in range(1, window):
        sums[:-step] += values[step:]
    return sums


def _covered(starts: Mask, window: int) -> Mask:
    """Mark the windows that start at the marked places."""
    covered = starts.copy()
    for step in range(1, window):
        covered[step:] |= starts[:-step]
    return covered
