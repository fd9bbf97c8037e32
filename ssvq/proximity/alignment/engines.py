"""Exact scores of tiles and of listed pairs, from whichever engine is at hand.

A score is the Smith-Waterman score or, for edit distances, the gain (see `EditCosts`): a whole
number, higher for closer sequences. These functions are picklable and use one thread each.
"""

from functools import cache
from importlib import import_module
from types import ModuleType

import numpy as np
from numpy.typing import NDArray

from ssvq.core import Indices, InputError
from ssvq.proximity.alignment.encoding import Encoded, Row, Sweep
from ssvq.proximity.workers.pool import Engine


@cache
def _engine(name: Engine) -> ModuleType:
    if name == "auto":
        try:
            return _engine("numba")
        except InputError:
            return import_module("ssvq.proximity.alignment.libraries")
    try:
        import_module(name)
    except ImportError as error:
        raise InputError(f"The {name} engine is not available here: {error}") from error
    return import_module(
        "ssvq.proximity.alignment.simd.lanes"
        if name == "numba"
        else "ssvq.proximity.alignment.libraries"
    )


def score_tile(
    encoded: Encoded, rows: Indices, cols: Indices, engine: Engine = "auto"
) -> NDArray[np.int32]:
    """Every row against every column. Columns fill the lanes: let them be the many and short."""
    if not len(rows) or not len(cols):
        return np.zeros((len(rows), len(cols)), np.int32)
    if encoded.scoring.both_strands:
        both = score_tile(encoded.stranded, np.append(rows, rows + len(encoded)), cols, engine)
        return np.maximum(*np.split(both, 2))
    return _engine(engine).score_tile(encoded, rows, cols)


def score_pairs(
    encoded: Encoded, first: Indices, second: Indices, engine: Engine = "auto"
) -> NDArray[np.int32]:
    """first[k] against second[k], in any order. Pairs with the same `first` share the lanes."""
    if not len(first):
        return np.zeros(0, np.int32)
    if encoded.scoring.both_strands:
        second = np.append(second, second + len(encoded))
        both = score_pairs(encoded.stranded, np.tile(first, 2), second, engine)
        return np.maximum(*np.split(both, 2))
    return _engine(engine).score_pairs(encoded, first, second)


def row_sweeper(encoded: Encoded, query: int, engine: Engine = "auto") -> tuple[Row, Sweep]:
    """The row before a local alignment's first, and the function that gives the later ones."""
    return _engine(engine).row_sweeper(encoded, query)


def self_scores(encoded: Encoded, engine: Engine = "auto") -> NDArray[np.int32]:
    """Each sequence against itself, mostly without aligning.

    Where no letter of a sequence scores more against another than against itself, nor below
    zero against itself, no alignment beats the main diagonal.
    """
    if encoded.edit:
        return (2 * encoded.edit.indel * encoded.lengths).astype(np.int32)
    table = encoded.matrix.scores
    own = table.diagonal()
    doubtful = own < table.max(axis=1).clip(0)

    def totals(by_letter: NDArray[np.generic]) -> NDArray[np.int32]:
        running = np.zeros(len(encoded.codes) + 1, np.int32)  # differences survive wrapping
        np.cumsum(by_letter[encoded.codes], out=running[1:])
        return np.diff(running[encoded.offsets])

    scores, unsure = totals(own), np.flatnonzero(totals(doubtful))
    scores[unsure] = score_pairs(encoded, unsure, unsure, engine)
    return scores
