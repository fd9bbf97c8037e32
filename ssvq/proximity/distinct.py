"""The distinct sequences of a set of records. Identical records are compared once."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ssvq.core import Indices, Records, Scoring
from ssvq.proximity.alignment.encoding import Encoded, encode
from ssvq.proximity.alignment.engines import self_scores
from ssvq.proximity.cache.files import sequence_keys
from ssvq.proximity.workers.pool import Compute


@dataclass(frozen=True, eq=False)
class Distinct:
    """Sequences in an order that does not depend on the input's, ready to be aligned."""

    sequences: list[str]
    index: Indices
    """Each record's place among the sequences."""
    encoded: Encoded
    self_scores: NDArray[np.int32]

    @classmethod
    def of(
        cls,
        records: Records,
        scoring: Scoring,
        compute: Compute,
        order: Callable[[str], Any] | None = None,
        screened: bool = True,
    ) -> "Distinct":
        """Sort the records' distinct sequences alphabetically, and then by `order`."""
        sequences = sorted({record.sequence for record in records.items})
        if order:
            sequences.sort(key=order)
        place = {sequence: number for number, sequence in enumerate(sequences)}
        index = np.array([place[record.sequence] for record in records.items], np.intp)
        encoded = replace(encode(sequences, records.kind, scoring), screened=screened)
        return cls(sequences, index, encoded, self_scores(encoded, compute.engine))

    def __len__(self) -> int:
        return len(self.sequences)

    @cached_property
    def keys(self) -> NDArray[np.bytes_]:
        """The digests by which cache files name the sequences."""
        return sequence_keys(self.sequences)


def to_records(index: Indices, size: int, targets: Indices, most: int) -> tuple[Indices, Indices]:
    """Lead edges that end at distinct sequences on to the records that have those sequences.

    `index` is each record's place among the `size` sequences, and each target must have a record.
    Returns the edge and the record of each new edge, for the first `most` records of a target.
    """
    copies = np.bincount(index, minlength=size)
    starts = (copies.cumsum() - copies).astype(np.int32)
    shared = np.flatnonzero((copies > 1)[targets])
    further = np.minimum(copies[targets[shared]], most) - 1
    edges = np.concatenate([np.arange(len(targets)), shared.repeat(further)], dtype=np.int32)
    places = starts[targets[edges]]
    places[len(targets) :] += (
        1 + np.arange(further.sum()) - (further.cumsum() - further).repeat(further)
    )
    return edges, np.argsort(index, kind="stable").astype(np.int32)[places]
