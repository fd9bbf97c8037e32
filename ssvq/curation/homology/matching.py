"""What the alignment of two sequences shows, once repeats and tags are discounted."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ssvq.core import Floats, Indices, Mask
from ssvq.curation.homology import limits
from ssvq.curation.homology.masking import masked
from ssvq.proximity import Compute
from ssvq.proximity.alignment.encoding import Encoded
from ssvq.proximity.alignment.engines import score_pairs
from ssvq.proximity.alignment.significance import karlin_altschul
from ssvq.proximity.alignment.traceback import Summaries, summarise

MATCH = np.dtype(
    [
        ("evidence", "f4"),  # -ln of the pair's E-value, with repeats and tags discounted
        ("raw", "f4"),  # the same, of the sequences as they are
        ("identity", "f4"),  # of the sequences as they are
        ("coverage", "f4"),  # likewise; the lesser of the two
        ("spans", "i4", (2, 2)),  # start and stop of the match that counts, on either sequence
        ("reverse", "?"),
        ("tagged", "?"),  # a shared end was discounted
    ]
)
Matches = NDArray[np.void]


class _Pairs(NamedTuple):
    """Pairs with a copy of each sequence for each pair, so that each can be masked its own way."""

    encoded: Encoded
    numbers: Indices

    @classmethod
    def copied(cls, encoded: Encoded, pairs: Indices) -> "_Pairs":
        return cls(encoded.take(pairs.ravel()), np.arange(pairs.size).reshape(-1, 2))


def match(encoded: Encoded, pairs: Indices, compute: Compute, *, screen: bool = False) -> Matches:
    """Align (m, 2) pairs. With `screen`, those that score as chance are not traced."""
    found = np.zeros(len(pairs), MATCH)
    lambda_, k = karlin_altschul(encoded.kind, encoded.scoring)
    chance = np.log(k * encoded.lengths[pairs].prod(axis=1).clip(1))
    todo = np.arange(len(pairs))
    if screen:
        todo = todo[lambda_ * score_pairs(encoded, *pairs.T) - chance >= limits.CHANCE]
    best = summarise(encoded, pairs[todo], compute)
    _enter(found, todo, best, lambda_ * best.score - chance[todo])
    found["raw"], found["identity"][todo] = found["evidence"], best.identical / best.columns.clip(1)
    lengths = encoded.lengths[pairs]
    found["coverage"] = (np.diff(found["spans"])[..., 0] / lengths.clip(1)).min(axis=1)
    ends = mutual_overhangs(found, lengths).max(axis=1)
    whole = (found["coverage"] >= limits.WHOLE) & (ends < limits.residues(encoded.kind, limits.END))
    shorter = lengths.min(axis=1)
    peptide = (shorter <= limits.PEPTIDE) & (found["identity"] >= limits.PEPTIDE_IDENTITY)
    peptide &= np.diff(found["spans"])[..., 0].min(axis=1) >= limits.WHOLE * shorter
    for field in ("evidence", "raw"):
        found[field] += limits.WHOLE_EVIDENCE * (whole.astype(int) + peptide)
    settled = whole & (found["identity"] >= limits.PLAINLY_RELATED)
    todo = np.flatnonzero((found["raw"] >= limits.CHANCE) & ~settled)
    if not len(todo):
        return found

    # A match over the whole length counts unmasked, or repetitive families would be lost.
    own = _Pairs.copied(encoded, pairs[todo])
    hidden = masked(own.encoded)
    unmasked = whole[todo] & (found["identity"][todo] >= limits.REPETITIVE_FAMILY)
    hidden &= np.repeat(np.repeat(~unmasked, 2), own.encoded.lengths)
    found["tagged"][todo] = _hide_shared_ends(own, found[todo], hidden)
    scores = (found["raw"][todo] + chance[todo]) / lambda_
    again = np.flatnonzero(_at_stake(own, found[todo], hidden) > limits.AT_STAKE * scores)
    unknown = own.encoded.matrix.encode("X" if encoded.kind == "protein" else "N")
    shown = replace(own.encoded, codes=np.where(hidden, unknown, own.encoded.codes))
    best = summarise(shown, own.numbers[again], compute)
    rows, before = todo[again], found[todo[again]]
    _enter(found, rows, best, lambda_ * best.score - chance[rows])
    # Where what is left lies in the first alignment, it vouches for all of that.
    old, new = before["spans"], found["spans"][rows]
    inside = ((new[..., 0] < old[..., 1]) & (old[..., 0] < new[..., 1])).all(axis=1)
    inside &= before["reverse"] == best.reverse
    found["spans"][rows[inside]] = old[inside]

    # Composition and periodicity survive reading one sequence backwards; homology does not.
    # What that alignment scores above chance is taken off.
    doubtful = np.flatnonzero(found["evidence"][todo] < limits.BEYOND_BIAS)
    doubtful = doubtful[found["evidence"][todo[doubtful]] >= limits.CHANCE]
    bias = lambda_ * _backwards(shown, own.numbers[doubtful]) - chance[todo[doubtful]]
    found["evidence"][todo[doubtful]] -= (bias - limits.CHANCE_BIAS).clip(0)
    return found


def mutual_overhangs(matches: Matches, lengths: Indices) -> Indices:
    """Return (m, 2): how far both sequences go on unmatched, before and after the match."""
    before, after = matches["spans"][..., 0], lengths - matches["spans"][..., 1]
    sides = np.stack([before, after], axis=2)
    second = np.where(matches["reverse"][:, None], sides[:, 1, ::-1], sides[:, 1])
    return np.minimum(sides[:, 0], second)


def _enter(found: Matches, rows: Indices, best: Summaries, evidence: Floats) -> None:
    found["evidence"][rows], found["reverse"][rows] = evidence, best.reverse
    found["spans"][rows] = np.stack([best.a_span, best.b_span], axis=1)


def _at_stake(own: _Pairs, matches: Matches, hidden: Mask) -> Floats:
    """Return the most that hidden residues can have added to each match's score."""
    worth = own.encoded.matrix.scores.diagonal().clip(0)[own.encoded.codes] * hidden
    places = own.encoded.offsets[own.numbers][..., None] + matches["spans"]
    return np.diff(np.append(0, worth.cumsum())[places])[..., 0].max(axis=1)


def _hide_shared_ends(own: _Pairs, matches: Matches, hidden: Mask) -> Mask:
    """Hide tags, leaders and adapters, and mark the pairs that have one.

    Such an end is all but identical in two sequences that both go on beyond it. If they are
    related, what follows will show it.
    """
    encoded, kind = own.encoded, own.encoded.kind
    near, least = (limits.residues(kind, size) for size in (limits.TERMINAL, limits.TAG))
    lengths, tagged = encoded.lengths[own.numbers], np.zeros(len(matches), bool)
    spans, starts = matches["spans"], encoded.offsets[own.numbers]
    complement = np.arange(encoded.letters)
    if kind == "nucleotide":
        complement[encoded.matrix.encode("ACGT")] = encoded.matrix.encode("TGCA")
    for side in (0, 1):
        # Each sequence is read inwards from this end of the match.
        backwards = np.column_stack([np.full(len(spans), side), matches["reverse"] ^ side]) > 0
        outside = np.where(backwards, lengths - spans[..., 1], spans[..., 0])
        first: Indices = starts + np.where(backwards, spans[..., 1] - 1, spans[..., 0])
        steps: Indices = np.where(backwards, -1, 1)
        room = (lengths - outside).min(axis=1)
        rows = np.flatnonzero((outside.min(axis=1) <= near) & (room >= least))
        probe = encoded.codes[first[rows, :, None] + steps[rows, :, None] * np.arange(least)]
        probe[:, 1] = np.where(matches["reverse"][rows, None], complement[probe[:, 1]], probe[:, 1])
        for k in rows[(probe[:, 0] == probe[:, 1]).mean(axis=1) >= 0.75].tolist():
            places = first[k, :, None] + steps[k, :, None] * np.arange(int(room[k]))
            a, b = encoded.codes[places]
            same = a == (complement[b] if matches["reverse"][k] else b)
            run = int(np.where(same, 1, -limits.TAG_MISMATCH).cumsum().argmax()) + 1
            if least <= run <= room[k] - least:
                hidden[places[:, :run]], tagged[k] = True, True
    return tagged


def _backwards(encoded: Encoded, pairs: Indices) -> Indices:
    """Score the first of each pair against the second read from its end."""
    size = len(encoded)
    both = replace(
        encoded,
        codes=np.concatenate([encoded.codes, encoded.codes[::-1]]),
        offsets=np.append(encoded.offsets, 2 * encoded.offsets[-1] - encoded.offsets[-2::-1]),
    )
    return score_pairs(both, pairs[:, 0], 2 * size - 1 - pairs[:, 1])
