"""Each new sequence's nearest records in a project, by the project's own dissimilarities."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ssvq.core import Floats, Indices, Kind, Neighbours, Progress, Scoring
from ssvq.core.neighbours import nearest_in_rows, nearest_listed
from ssvq.core.progress import part_of
from ssvq.proximity import Compute, SequenceIndex
from ssvq.proximity.alignment.encoding import encode
from ssvq.proximity.alignment.engines import score_pairs, self_scores
from ssvq.proximity.dissimilarity import Dissimilarity

NEAREST, LABELLED = 20, 3
_QUERIES_AT_ONCE = 256


class Finder:
    """Searches a project's sequences. What it finds for one query is independent of the others.

    Parameters
    ----------
    sequences
        One for each row of the model.
    labelled
        The rows that have a label.
    kind, scoring
        How they are compared.
    vectors
        The language model's vector for each row, if the scoring has a model.
    """

    def __init__(
        self,
        sequences: list[str],
        labelled: Indices,
        kind: Kind,
        scoring: Scoring,
        vectors: Floats | None,
    ) -> None:
        self._sequences, self._labelled, self._vectors = sequences, labelled, vectors
        self._kind, self._scoring = kind, scoring
        self._all = SequenceIndex(sequences, kind, scoring)
        self._labels = SequenceIndex([sequences[at] for at in labelled.tolist()], kind, scoring)

    def nearest(
        self, queries: list[str], vectors: Floats | None, compute: Compute, progress: Progress
    ) -> Neighbours:
        """Return each query's nearest rows, and then its nearest labelled ones if those lack any.

        `vectors` are the language model's for the queries.
        """
        near = self._all.nearest(queries, NEAREST, compute, part_of(progress, 0, 0.8))
        known = np.isin(near.indices, self._labelled)
        asked = np.flatnonzero((near.indices[:, -1] >= 0) & (known.sum(axis=1) < LABELLED))
        more = Neighbours(np.full((len(queries), LABELLED), -1), np.zeros((len(queries), LABELLED)))
        if len(asked):
            some = [queries[at] for at in asked.tolist()]
            found = self._labels.nearest(some, LABELLED, compute, part_of(progress, 0.8, 1))
            more.indices[asked] = np.append(self._labelled, -1)[found.indices]
            more.distances[asked] = found.distances
        rows = np.hstack([near.indices, more.indices])
        distances = np.hstack([near.distances, more.distances])
        if vectors is not None and self._vectors is not None:
            return self._with_model(queries, vectors, self._vectors, rows)
        query, row, at = self._pairs(rows)
        values = distances[rows >= 0][at].astype(np.float32)
        return nearest_listed(len(queries), rows.shape[1], query, row, values)

    def _pairs(self, rows: Indices) -> tuple[Indices, Indices, Indices]:
        """Return the distinct (query, row) of a padded table, and their places in its entries."""
        size = len(self._sequences)
        pairs, at = np.unique(np.nonzero(rows >= 0)[0] * size + rows[rows >= 0], return_index=True)
        return *np.divmod(pairs, size), at

    def _with_model(
        self, queries: list[str], vectors: Floats, own: Floats, rows: Indices
    ) -> Neighbours:
        """Add the rows that the language model proposes, and its part of every dissimilarity."""
        parts = []
        for top in range(0, len(queries), _QUERIES_AT_ONCE):
            band = slice(top, top + _QUERIES_AT_ONCE)
            unlike = -vectors[band] @ own.T
            labelled = nearest_in_rows(unlike[:, self._labelled], LABELLED).indices
            proposed = [nearest_in_rows(unlike, NEAREST).indices, rows[band]]
            proposed.append(np.append(self._labelled, -1)[labelled])
            query, row, _ = self._pairs(np.hstack(proposed))
            used, place = np.unique(row, return_inverse=True)
            distances = dissimilarities(
                [*queries[band], *(self._sequences[at] for at in used.tolist())],
                np.column_stack([query, len(unlike) + place]),
                self._kind,
                self._scoring,
                np.vstack([vectors[band], own[used]]),
            )
            parts.append(nearest_listed(len(unlike), 2 * rows.shape[1], query, row, distances))
        return Neighbours._make(map(np.vstack, zip(*parts, strict=True)))


@dataclass(frozen=True)
class StoredProximity:
    """A model's dissimilarities, from its stored neighbours and from aligning a few pairs anew."""

    sequences: list[str]
    kind: Kind
    scoring: Scoring
    nearest: Neighbours
    all_pairs: bool
    """Whether the model was trained on every pair."""

    def block(self, rows: Indices, cols: Indices) -> Floats:
        """Return the dissimilarities, (len(rows), len(cols))."""
        texts = [self.sequences[at] for at in np.append(rows, cols).tolist()]
        row, col = np.indices((len(rows), len(cols))).reshape(2, -1)
        pairs = np.column_stack([row, len(rows) + col])
        return dissimilarities(texts, pairs, self.kind, self.scoring).reshape(len(rows), -1)

    def neighbours(self, k: int) -> Neighbours:
        """Return up to k of each record's nearest."""
        return Neighbours(self.nearest.indices[:, :k], self.nearest.distances[:, :k])


def dissimilarities(
    sequences: Sequence[str],
    pairs: Indices,
    kind: Kind,
    scoring: Scoring,
    vectors: Floats | None = None,
) -> Floats:
    """Align (m, 2) pairs of the sequences. `vectors` are the language model's for them."""
    encoded, (first, second) = encode(sequences, kind, scoring), pairs.T
    convert = Dissimilarity(encoded, self_scores(encoded), vectors)
    return convert(score_pairs(encoded, first, second), first, second)
