"""Scores without numba: parasail (else Biopython) for local alignment, numpy for edit gains."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ssvq.core import Indices
from ssvq.proximity.alignment.encoding import Encoded, Row, Sweep
from ssvq.proximity.alignment.scoring import EditCosts, Substitution

EDIT_BATCH = 1024


@cache
def load_parasail() -> Any:
    """Import parasail, or return None on the platforms that have no wheel of it."""
    try:
        import parasail
    except ImportError:
        return None
    return parasail


@cache
def parasail_matrix(matrix: Substitution) -> Any:
    """Return the matrix in parasail's form."""
    table = load_parasail().matrix_create(matrix.alphabet.replace("*", "#"), 0, 0)
    for (x, y), score in np.ndenumerate(matrix.scores):
        table.set_value(x, y, int(score))
    return table


def parasail_text(encoded: Encoded, index: int) -> bytes:
    """Spell a sequence for parasail, with `#` for a stop, as it keeps `*` for unknown letters."""
    alphabet = encoded.matrix.alphabet.replace("*", "#").encode()
    return encoded[index].tobytes().translate(alphabet.ljust(256))


def biopython_aligner(mode: str, table: NDArray[np.integer], gap_open: float, extend: float) -> Any:
    """Make an aligner for arrays of int32 codes."""
    from Bio.Align import PairwiseAligner

    aligner = PairwiseAligner(mode=mode, open_gap_score=-gap_open, extend_gap_score=-extend)
    aligner.substitution_matrix = table.astype(float)
    return aligner


def _parasail_scores(encoded: Encoded, query: int, targets: list[int]) -> list[int]:
    parasail, (gap_open, gap_extend) = load_parasail(), encoded.gaps
    # The striped functions are faster, but miss some alignments when gaps are cheap or linear.
    method = "striped" if gap_open > gap_extend > 0 else "scan"
    # `sat` tries 8 bits first, where dear gap costs wrap around unnoticed.
    width = "sat" if gap_open + gap_extend < 64 else "32"
    align = getattr(parasail, f"sw_{method}_profile_{width}")
    create = getattr(parasail, f"profile_create_{width}")
    text = parasail_text(encoded, query)
    profile = create(text, parasail_matrix(encoded.matrix))
    return [align(profile, parasail_text(encoded, t), gap_open, gap_extend).score for t in targets]


def _biopython_scores(encoded: Encoded, query: int, targets: list[int]) -> list[int]:
    aligner = biopython_aligner("local", encoded.matrix.scores, *encoded.gaps)
    codes = encoded[query].astype(np.int32)
    return [int(aligner.score(codes, encoded[t].astype(np.int32))) for t in targets]


def _edit_gains(encoded: Encoded, edit: EditCosts, query: int, targets: Indices) -> Any:
    """G = max(diagonal + gain, above, left), an anti-diagonal of all targets at a time."""
    codes, lengths = encoded[query], encoded.lengths[targets]
    height, width = len(codes), int(lengths.max())
    columns = encoded.codes.take(encoded.offsets[targets] + np.arange(width)[:, None], mode="clip")
    letters, letter_of_row = np.unique(codes, return_inverse=True)
    dtype = np.min_scalar_type(int(2 * edit.indel) * height)
    inside = np.arange(width)[:, None] < lengths
    gains = np.array([(edit.gain(columns - letter) * inside).astype(dtype) for letter in letters])
    before, last, current = np.zeros((3, height + 1, len(targets)), dtype)
    for diagonal in range(height + width - 1):
        top, bottom = max(0, diagonal - width + 1), min(height, diagonal + 1)
        paired = gains[letter_of_row[top:bottom], diagonal - np.arange(top, bottom)]
        paired += before[top:bottom]
        np.maximum(paired, last[top:bottom], out=paired)
        np.maximum(paired, last[top + 1 : bottom + 1], out=current[top + 1 : bottom + 1])
        before, last, current = last, current, before
    return last[height]


def _against(encoded: Encoded, query: int, targets: Indices) -> NDArray[np.int32]:
    scores = np.zeros(len(targets), np.int32)
    if edit := encoded.edit:
        order = np.argsort(encoded.lengths[targets])
        for batch in np.split(order, range(EDIT_BATCH, len(order), EDIT_BATCH)):
            scores[batch] = _edit_gains(encoded, edit, query, targets[batch])
    elif encoded.lengths[query]:  # both libraries refuse empty sequences
        local = _parasail_scores if load_parasail() else _biopython_scores
        some = encoded.lengths[targets] > 0
        scores[some] = local(encoded, query, targets[some].tolist())
    return scores


def score_tile(encoded: Encoded, rows: Indices, cols: Indices) -> NDArray[np.int32]:
    """Score every row against every column."""
    return np.array([_against(encoded, row, cols) for row in rows])


def score_pairs(encoded: Encoded, first: Indices, second: Indices) -> NDArray[np.int32]:
    """Score first[k] against second[k]."""
    scores = np.empty(len(first), np.int32)
    order = np.argsort(first, kind="stable")
    for group in np.split(order, np.flatnonzero(np.diff(first[order])) + 1):
        scores[group] = _against(encoded, first[group[0]], second[group])
    return scores


def row_sweeper(encoded: Encoded, query: int) -> tuple[Row, Sweep]:
    """Return the row before a local alignment's first, and a function that gives later ones."""
    gap_open, gap_extend = encoded.gaps
    profile = encoded.matrix.scores.take(encoded[query], axis=1)
    ramp = gap_extend * np.arange(profile.shape[1] - 1)

    def sweep(row: Row, letters: Indices) -> tuple[Row, int]:
        (h, vertical), best = row[:, :, 0].T, 0
        for letter in letters:
            h = np.maximum(np.append(np.int32(0), h[:-1]) + profile[letter], vertical)
            opened, best = np.maximum(h - gap_open, 0), max(best, int(h.max()))
            vertical = np.maximum(vertical - gap_extend, opened)
            h[1:] = np.maximum(h[1:], np.maximum.accumulate(opened[:-1] + ramp) - ramp)
        return np.array([h, vertical]).T[:, :, None], best

    return np.zeros((profile.shape[1], 2, 1), np.int32), sweep
