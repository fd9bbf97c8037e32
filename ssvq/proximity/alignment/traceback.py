"""Alignments of pairs: in full for curators to read, and in summary for many pairs."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ssvq.core import Indices, InputError, Kind, Mask, Progress, Scoring, no_progress
from ssvq.proximity.alignment import libraries
from ssvq.proximity.alignment.encoding import Encoded, encode
from ssvq.proximity.alignment.engines import score_pairs
from ssvq.proximity.alignment.long_traceback import retrace
from ssvq.proximity.alignment.scoring import EDIT_COSTS, EditCosts, reverse_complement
from ssvq.proximity.alignment.significance import karlin_altschul
from ssvq.proximity.workers.pool import Compute, map_tiles

TABLE_CELLS = 25_000_000
"""Up to this size the whole table is kept, at up to 4 bytes a cell. Larger pairs are retraced."""
MAX_EDIT_CELLS = 100_000_000
PAIRS_A_TASK = 1024
ALL_CORES = Compute()
STAGE = "Aligning the best matches"


@dataclass(frozen=True)
class PairAlignment:
    """The best local alignment of a and b; for chromosomes and strings, the best edit path."""

    top: str
    bottom: str
    marks: str
    """For each column: `|` same, `+` similar, `.` different, space for a gap."""
    a_span: tuple[int, int]
    b_span: tuple[int, int]
    """0-based and half open, on b as given, whichever strand matched."""
    score: float
    """The Smith-Waterman score, or the edit distance."""
    identity: float
    """The share of columns marked `|`."""
    a_coverage: float
    b_coverage: float
    reverse: bool
    """`bottom` is from the reverse complement of b."""
    evalue_per_residue: float | None

    def evalue(self, database_residues: int) -> float | None:
        """Return how many matches this good a would have by chance; None for edit paths."""
        chance = self.evalue_per_residue
        return None if chance is None else chance * database_residues


class Summaries(NamedTuple):
    """The best alignments of m pairs, without their letters."""

    score: Indices
    identical: Indices
    columns: Indices
    a_span: Indices
    b_span: Indices
    """Both (m, 2): start and stop, as in `PairAlignment`."""
    reverse: Mask


class _Path(NamedTuple):
    score: float
    places: Indices
    """(2, columns): each column's place in a and in b, or -1 for a gap."""


_NOTHING = _Path(0, np.zeros((2, 0), int))


@cache
def _kernel() -> Callable[..., Any] | None:
    """Load the vector traceback, which is missing on platforms that numba lacks."""
    try:
        from ssvq.proximity.alignment.table_traceback import trace_pairs
    except ImportError:
        return None
    return trace_pairs


def _parasail_path(encoded: Encoded, a: int, b: int) -> _Path:
    parasail, matrix = libraries.load_parasail(), libraries.parasail_matrix(encoded.matrix)
    texts = libraries.parasail_text(encoded, a), libraries.parasail_text(encoded, b)
    # Only the scan functions are right for all gap costs, and when nothing aligns.
    result = parasail.sw_trace_scan_16(*texts, *encoded.gaps, matrix)
    if result.saturated:
        del result
        result = parasail.sw_trace_scan_32(*texts, *encoded.gaps, matrix)
    if result.score <= 0:
        return _NOTHING
    gapped = result.traceback.query + result.traceback.ref
    residues = np.frombuffer(gapped.encode(), np.uint8).reshape(2, -1) != ord("-")
    counts = residues.cumsum(axis=1)
    places = counts - counts[:, -1:] + [[result.end_query], [result.end_ref]]
    return _Path(result.score, np.where(residues, places, -1))


def _biopython_path(encoded: Encoded, a: int, b: int) -> _Path:
    aligner = libraries.biopython_aligner("local", encoded.matrix.scores, *encoded.gaps)
    best = next(aligner.align(encoded[a].astype(np.int32), encoded[b].astype(np.int32)), None)
    return _NOTHING if best is None else _Path(int(best.score), best.indices)


def _edit_path(edit: EditCosts, a: Indices, b: Indices) -> _Path:
    letters, codes = np.unique(np.append(a, b), return_inverse=True)
    table = edit.gain(letters[:, None] - letters) - int(2 * edit.indel)
    aligner = libraries.biopython_aligner("global", table, edit.indel, edit.indel)
    best = aligner.align(*np.split(codes.astype(np.int32), [len(a)]))[0]
    return _Path(abs(best.score), best.indices)


def _best_path(encoded: Encoded, a: int, b: int) -> tuple[_Path, NDArray[np.integer], bool]:
    """Return the path, each column's two codes (-1 for a gap), and whether b is reversed."""
    if encoded.scoring.both_strands:
        forward, backward = (_best_path(encoded.stranded, a, k) for k in (b, b + len(encoded)))
        return (*backward[:2], True) if backward[0].score > forward[0].score else forward
    if encoded.edit:
        path = _edit_path(encoded.edit, encoded[a], encoded[b])
    elif encoded.lengths[a] * encoded.lengths[b] > TABLE_CELLS:
        path = _Path(*retrace(encoded, a, b))
    elif kernel := _kernel():
        summary, places = kernel(encoded, np.array([[a, b]]))
        path = _Path(int(summary[0, 0]), places)
    else:
        path = (_parasail_path if libraries.load_parasail() else _biopython_path)(encoded, a, b)
    codes = np.array([encoded[a][path.places[0]], encoded[b][path.places[1]]], np.int32)
    return path, np.where(path.places < 0, -1, codes), False


def _identity(codes: NDArray[np.integer]) -> float:
    return np.count_nonzero(codes[0] == codes[1]) / max(1, codes.shape[1])


def _span(places: Indices) -> tuple[int, int]:
    present = places[places >= 0]
    return (int(present[0]), int(present[-1]) + 1) if len(present) else (0, 0)


def _too_long(a: str, b: str, kind: Kind) -> bool:
    return kind in EDIT_COSTS and len(a) * len(b) > MAX_EDIT_CELLS


def align(a: str, b: str, kind: Kind, scoring: Scoring) -> PairAlignment:
    """Align two sequences for display."""
    if kind == "matrix" or not a or not b:
        raise InputError("There are no sequences to align.")
    if _too_long(a, b, kind):
        raise InputError(f"Strings of {len(a):,} and {len(b):,} letters are too long to show.")
    encoded = encode([a, b], kind, scoring)
    (score, places), codes, reverse = _best_path(encoded, 0, 1)
    top, bottom = (
        "".join(text[place] if place >= 0 else "-" for place in row.tolist())
        for text, row in zip((a, reverse_complement(b) if reverse else b), places, strict=True)
    )
    if encoded.edit:
        similar = (np.abs(codes[0] - codes[1]) == 1) & (kind == "chromosome")
        chance = None
    else:
        similar = encoded.matrix.scores[codes[0], codes[1]] > 0
        lambda_, k = karlin_altschul(kind, encoded.scoring)
        chance = k * len(a) * math.exp(-lambda_ * score)
    marks = np.select([(codes < 0).any(axis=0), codes[0] == codes[1], similar], list(" |+"), ".")
    (a_start, a_stop), (b_start, b_stop) = _span(places[0]), _span(places[1])
    return PairAlignment(
        top=top,
        bottom=bottom,
        marks="".join(marks),
        a_span=(a_start, a_stop),
        b_span=(len(b) - b_stop, len(b) - b_start) if reverse else (b_start, b_stop),
        score=score if encoded.edit or encoded.matrix.scale == 1 else score / encoded.matrix.scale,
        identity=_identity(codes),
        a_coverage=(a_stop - a_start) / len(a),
        b_coverage=(b_stop - b_start) / len(b),
        reverse=reverse,
        evalue_per_residue=chance,
    )


def _summarise(encoded: Encoded, pairs: Indices) -> NDArray[np.int32]:
    """Return (m, 8): the fields of `Summaries`, side by side."""
    found, ends = np.zeros((len(pairs), 8), np.int32), encoded.lengths[pairs[:, 1]]
    if encoded.scoring.both_strands:
        other = pairs + np.array([0, len(encoded)])
        forward, backward = (score_pairs(encoded.stranded, *side.T) for side in (pairs, other))
        found[:, 7] = backward > forward
        encoded, pairs = encoded.stranded, np.where(found[:, 7:], other, pairs)
    kernel = None if encoded.edit else _kernel()
    quick = (encoded.lengths[pairs].prod(axis=1) <= TABLE_CELLS) & bool(kernel)
    if kernel and quick.any():
        found[quick, :7] = kernel(encoded, pairs[quick])[0]
    for k in np.flatnonzero(~quick):
        (score, places), codes, _ = _best_path(encoded, *pairs[k].tolist())
        same = np.count_nonzero(codes[0] == codes[1])
        found[k, :7] = score, same, codes.shape[1], *_span(places[0]), *_span(places[1])
    found[:, 5:7] = np.where(found[:, 7:], ends[:, None] - found[:, 6:4:-1], found[:, 5:7])
    return found


def summarise(
    encoded: Encoded, pairs: Indices, compute: Compute = ALL_CORES, progress: Progress = no_progress
) -> Summaries:
    """Align (m, 2) pairs of sequences that are not empty, as `align` would, on local threads."""
    order, found = np.argsort(pairs[:, 0], kind="stable"), np.zeros((len(pairs), 8), np.int32)
    parts = [order[at : at + PAIRS_A_TASK] for at in range(0, len(pairs), PAIRS_A_TASK)]
    jobs = ((encoded, pairs[part]) for part in parts)
    finished = map_tiles(_summarise, jobs, Compute(compute.threads))
    for done, (number, summaries) in enumerate(finished, 1):
        found[parts[number]] = summaries
        progress(STAGE, done / len(parts))
    score, identical, columns = found[:, :3].T
    return Summaries(score, identical, columns, found[:, 3:5], found[:, 5:7], found[:, 7] > 0)


class HitFigures(NamedTuple):
    """What `align` gives for each of m pairs (a, b); NaN where there is no alignment."""

    identity: NDArray[np.float64]
    a_coverage: NDArray[np.float64]
    b_coverage: NDArray[np.float64]
    evalue_per_residue: NDArray[np.float64]
    """Times the residues in the database, this is the E-value. NaN for edit paths."""


def hit_figures(
    pairs: list[tuple[str, str]],
    kind: Kind,
    scoring: Scoring,
    compute: Compute = ALL_CORES,
    progress: Progress = no_progress,
) -> HitFigures:
    """Measure the alignments of many pairs of sequences."""
    place = {pair: number for number, pair in enumerate(dict.fromkeys(pairs))}
    found = np.full((len(place), 4), np.nan)
    usable = [(a, b) for a, b in place if a and b and not _too_long(a, b, kind)]
    if usable and kind != "matrix":
        texts = {text: k for k, text in enumerate(dict.fromkeys(t for p in usable for t in p))}
        encoded = encode(list(texts), kind, scoring)
        numbers = np.array([(texts[a], texts[b]) for a, b in usable])
        best, lengths = summarise(encoded, numbers, compute, progress), encoded.lengths[numbers]
        chance = np.full(len(usable), np.nan)
        if not encoded.edit:
            lambda_, k = karlin_altschul(kind, encoded.scoring)
            chance = k * lengths[:, 0] * np.exp(-lambda_ * best.score)
        covered = np.hstack([np.diff(best.a_span), np.diff(best.b_span)]) / lengths
        identity = best.identical / best.columns.clip(1)
        found[[place[pair] for pair in usable]] = np.column_stack([identity, covered, chance])
    return HitFigures(*found[[place[pair] for pair in pairs]].T)
