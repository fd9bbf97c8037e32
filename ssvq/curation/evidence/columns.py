"""A record and its hits in one alignment, and what can be read from its columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ssvq.core import Floats, Indices, Mask, Record
from ssvq.curation.evidence.hits import Hit
from ssvq.proximity import PairAlignment

OUTSIDE, GAP = " ", "-"
_CONSERVED = 0.75
_CONTEXT = 9
_LEAST_OVERLAP = 10
_LEAST_IDENTITY = 0.05


def under(pair: PairAlignment, length: int) -> str:
    """Return the other sequence's letter under each letter of the first, without insertions."""
    letters = "".join(low for top, low in zip(pair.top, pair.bottom, strict=True) if top != GAP)
    return (OUTSIDE * pair.a_span[0] + letters).ljust(length, OUTSIDE)


def codes(rows: Sequence[str]) -> Indices:
    """Return strings of one length as an array of code points, with 0 where there is no letter."""
    found = np.frombuffer("".join(rows).encode("utf-32-le"), "<i4").reshape(len(rows), -1)
    return np.where((found == ord(OUTSIDE)) | (found == ord(GAP)), 0, found)


@dataclass(frozen=True)
class Block:
    """A few members of one class, aligned under the record."""

    label: str
    members: list[Hit]
    rows: list[str]
    signature: Indices
    """At each position, the code of a letter that these share and the other blocks lack; or 0."""
    shared: Mask
    """Where the record has that letter."""


@dataclass(frozen=True)
class Stack:
    """A record above members of each candidate class."""

    sequence: str
    blocks: list[Block]
    telling: list[int]
    """The 0-based positions that tell the classes apart, the most telling first."""


def stack(record: Record, members: Mapping[str, Sequence[Hit]]) -> Stack:
    """Align each class's members under a record, and find the columns in which the classes differ.

    The record's own letters play no part in choosing the columns, so they favour no class.
    """
    length = len(record.sequence)
    aligned = {
        label: pairs
        for label, hits in members.items()
        if (
            pairs := [
                (h, under(h.alignment, length)) for h in hits if h.alignment and not h.by_chance
            ]
        )
    }
    if not aligned:
        return Stack(record.sequence, [], [])
    tables = [codes([row for _, row in pairs]) for pairs in aligned.values()]
    own, blocks, ranks = codes([record.sequence])[0], [], np.full(length, np.inf)
    everyone = np.vstack(tables)
    around = np.convolve(commonest(everyone)[1] / len(everyone), np.ones(_CONTEXT))
    for number, (label, pairs) in enumerate(aligned.items()):
        letter, count = commonest(tables[number])
        others = np.vstack([np.zeros((1, length), int), *tables[:number], *tables[number + 1 :]])
        marked = (count >= _CONSERVED * len(pairs)) & others.any(axis=0)
        marked &= (others != letter).all(axis=0)
        # Columns in conserved surroundings come first, as the alignment is surest there. The
        # classes take turns, or a remote one, which differs everywhere, would fill the list.
        order = np.argsort(-count * marked * around[_CONTEXT // 2 :][:length], kind="stable")
        best = order[: np.count_nonzero(marked)]
        ranks[best] = np.minimum(ranks[best], np.arange(len(best)))
        hits, rows = [hit for hit, _ in pairs], [row for _, row in pairs]
        blocks.append(Block(label, hits, rows, letter * marked, marked & (own == letter)))
    telling = np.argsort(ranks, kind="stable")[: np.count_nonzero(np.isfinite(ranks))]
    return Stack(record.sequence, blocks, telling.tolist())


def commonest(table: Indices) -> tuple[Indices, Indices]:
    """Return each column's commonest letter, and how many rows have it."""
    votes = (table[:, None] == table).sum(axis=0) * (table > 0)
    return table[votes.argmax(axis=0), np.arange(table.shape[1])], votes.max(axis=0)


def implied_distances(record: Record, hits: Sequence[Hit]) -> Floats:
    """Estimate substitutions per site among a record (row 0) and its aligned hits.

    Each hit is aligned to the record alone, and two hits are compared where both lie under it,
    as in BLAST's tree of results. Hits that barely overlap are joined through the record.
    """
    rows = [under(hit.alignment, len(record.sequence)) for hit in hits if hit.alignment]
    table = codes([record.sequence, *rows])
    present = (table > 0).astype(float)
    overlap = present @ present.T
    same = np.array([((table == row) & (row > 0)).sum(axis=1) for row in table])
    distances = -np.log(np.maximum(same / np.maximum(overlap, 1), _LEAST_IDENTITY))
    return np.where(overlap < _LEAST_OVERLAP, distances[0] + distances[:, :1], distances)
