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
from ssvq.proximity.workers.pool import Engine, runs

WHOLE_TILE = 0.4
"""Above this share of a tile's pairs, aligning them all is quicker than picking them out."""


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


@cache
def _strand_test() -> ModuleType | None:
    """Load the test that spares most second strands. Without numba, all are aligned."""
    try:
        return import_module("ssvq.proximity.alignment.strands")
    except ImportError:
        return None


def score_tile(
    encoded: Encoded, rows: Indices, cols: Indices, engine: Engine = "auto"
) -> NDArray[np.int32]:
    """Score every row against every column. Columns fill the lanes: let them be many and short."""
    if not len(rows) or not len(cols):
        return np.zeros((len(rows), len(cols)), np.int32)
    if not encoded.scoring.both_strands:
        return _engine(engine).score_tile(encoded, rows, cols)
    scores = score_tile(encoded.stranded, rows, cols, engine)
    wanted, reverse = np.ones(scores.shape, bool), rows + len(encoded)
    if encoded.screened and (test := _strand_test()):
        wanted = test.opposite_in_tile(encoded, rows, cols)
    if wanted.mean() > WHOLE_TILE:
        other = score_tile(encoded.stranded, reverse, cols, engine)[wanted]
    else:
        i, j = np.nonzero(wanted)
        other = score_pairs(encoded.stranded, reverse[i], cols[j], engine)
    scores[wanted] = np.maximum(scores[wanted], other)
    return scores


def score_pairs(
    encoded: Encoded, first: Indices, second: Indices, engine: Engine = "auto"
) -> NDArray[np.int32]:
    """Score first[k] against second[k], in any order. Pairs with one `first` share the lanes."""
    if not len(first):
        return np.zeros(0, np.int32)
    if not encoded.scoring.both_strands:
        return _engine(engine).score_pairs(encoded, first, second)
    scores = score_pairs(encoded.stranded, first, second, engine)
    wanted = np.argsort(first, kind="stable")
    if encoded.screened and (test := _strand_test()):
        wanted = wanted[test.opposite_in_pairs(encoded, first[wanted], second[wanted])]
    other = score_pairs(encoded.stranded, first[wanted] + len(encoded), second[wanted], engine)
    scores[wanted] = np.maximum(scores[wanted], other)
    return scores


def row_sweeper(encoded: Encoded, query: int, engine: Engine = "auto") -> tuple[Row, Sweep]:
    """Return the row before a local alignment's first, and a function that gives later ones."""
    return _engine(engine).row_sweeper(encoded, query)


def self_scores(encoded: Encoded, engine: Engine = "auto") -> NDArray[np.int32]:
    """Score each sequence against itself, mostly without aligning.

    Where no letter of a sequence scores more against another than against itself, nor below
    zero against itself, no alignment beats the main diagonal.
    """
    if encoded.edit:
        return (2 * encoded.edit.indel * encoded.lengths).astype(np.int32)
    table = encoded.matrix.scores
    own = table.diagonal()
    doubtful = own < table.max(axis=1).clip(0)

    # One sum holds the diagonal's score in its lower half, and counts doubtful letters above it.
    by_letter = np.where(doubtful, 1 << 32, own.astype(np.int64))
    totals = np.zeros(len(encoded), np.int64)
    for part in runs(np.flatnonzero(encoded.lengths), encoded.lengths[encoded.lengths > 0] / 2**20):
        if len(part):
            starts = encoded.offsets[part]
            codes = encoded.codes[starts[0] : encoded.offsets[part[-1] + 1]]
            totals[part] = np.add.reduceat(by_letter.take(codes), starts - starts[0])
    scores, unsure = totals.astype(np.int32), np.flatnonzero(totals >> 32)
    scores[unsure] = score_pairs(encoded, unsure, unsure, engine)
    return scores
