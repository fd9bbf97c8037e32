"""Choosing seeds as sensitive as the amount of text, and the mix of its letters, can afford."""

from math import comb

import numpy as np

from ssvq.proximity.alignment.encoding import Encoded
from ssvq.proximity.search.band import Array
from ssvq.proximity.search.seeds import SPAN, UNKNOWN, WINDOW, Seed

SHAPES = 4

# Residues that often replace one another count as equal.
_SEED_GROUPS = ("AST", "C", "DEKNQR", "F", "G", "H", "ILV", "M", "P", "W", "Y")
_WINDOW_GROUPS = ("AST", "C", "DEN", "FWY", "G", "HKQR", "ILMV", "P")


def _groups(encoded: Encoded) -> tuple[Array, Array]:
    """Return each code's group in a seed, and in a window."""
    codes = np.arange(encoded.letters)
    if encoded.edit:
        return codes % UNKNOWN, codes % 8
    protein = encoded.kind == "protein"
    tables = np.full((2, len(codes)), [[UNKNOWN], [7]])
    for table, groups in zip(tables, (_SEED_GROUPS, _WINDOW_GROUPS), strict=True):
        for number, letters in enumerate(groups if protein else "ACGT"):
            table[encoded.matrix.encode(letters)] = number
    return tables[0], tables[1]


def design_seeds(encoded: Encoded, sharing: int, chance_hits: float, hits: int) -> list[Seed]:
    """Return `SHAPES` seeds for searching these sequences.

    Parameters
    ----------
    encoded
        The sequences.
    sharing
        Seeds are just long enough for no more places than this to share one by chance.
    chance_hits
        Windows must agree well enough to leave a place no more chance hits than this.
    hits
        A place stops looking once it has this many hits.
    """
    in_seed, in_window = _groups(encoded)
    places = len(encoded.codes)
    sample = encoded.codes[:: 1 + places // 1_000_000]
    shares = np.bincount(sample, minlength=encoded.letters) / max(len(sample), 1)
    same_seed, same = ((np.bincount(g, shares) ** 2).sum() for g in (in_seed, in_window))
    weight = 3
    while weight < SPAN - 3 and places * same_seed**weight > sharing:
        weight += 1
    others, allowed, chance = WINDOW - weight, -1, 0.0
    while allowed < others and chance * places * same_seed**weight <= chance_hits:
        allowed += 1
        chance += comb(others, allowed) * (1 - same) ** allowed * same ** (others - allowed)
    allowed = max(allowed - 1, 0)
    letters = (in_seed | in_window << 4).astype(np.int64)
    # RandomState's stream, unlike Generator's, is the same in every version of numpy.
    random, seeds = np.random.RandomState(0), []
    for number in range(SHAPES):
        span = min(weight + 1 + number, SPAN)
        cared = [0, span - 1, *1 + random.permutation(span - 2)[: weight - 2]]
        shape = np.uint64(sum(15 << 4 * int(at) for at in cared)).view(np.int64)
        seeds.append(Seed(letters, int(shape), span, allowed, 0, hits))
    return seeds
