"""Ties prototypes to the real records that a curator is shown."""

import numpy as np
from scipy import sparse

from ssvq.core import Floats, Indices, Mask, Prototypes, Proximity
from ssvq.core.fit import SparseRows
from ssvq.learn.guided.distances import Mixtures, Ranking
from ssvq.learn.guided.prototypes import best_of_each
from ssvq.learn.papers.rpc import Codebook, prototype_distances

_ROWS_AT_ONCE = 4096


def of_mixtures(
    mixtures: Mixtures, points: Floats, ranking: Ranking, y: Indices, classes: Indices, called: Mask
) -> Prototypes:
    """Describe the default model's prototypes, given each record's label or else prediction."""
    places = ranking.classes == classes[:, None]
    nearest = np.where(
        places.any(axis=1), ranking.prototypes[np.arange(len(y)), places.argmax(1)], -1
    )
    assigned = np.where(y >= 0, mixtures.owner, nearest)
    # A hint stands for its prototype only if no labelled or called record can.
    stands_for = np.where(called & (assigned >= 0), assigned, mixtures.owner)
    unserved = ~np.isin(mixtures.owner, stands_for) & (mixtures.owner >= 0)
    rows = np.r_[np.flatnonzero(stands_for >= 0), np.flatnonzero(unserved)]
    owners = np.r_[stands_for[stands_for >= 0], mixtures.owner[unserved]]
    bands = np.array_split(np.arange(len(rows)), 1 + len(rows) // _ROWS_AT_ONCE)
    cosines = [np.einsum("ij,ij->i", points[rows[b]], mixtures.vectors[owners[b]]) for b in bands]
    # A person's label wins a tie.
    merit = np.concatenate(cosines) + 2 * called[rows] + 1e-3 * (y[rows] >= 0)
    exemplars = rows[best_of_each(owners, merit)]
    return _described(mixtures.classes, exemplars, mixtures.weights, assigned)


def of_codebook(
    codebook: Codebook, proximity: Proximity, y: Indices, classes: Indices, called: Mask
) -> Prototypes:
    """Describe a published model's prototypes, given each record's label or else prediction."""
    distances = prototype_distances(proximity, codebook, np.arange(len(y)))
    distances = np.where(classes[:, None] == codebook.classes, distances, np.inf)
    assigned = np.where(classes >= 0, distances.argmin(axis=1), -1)
    exemplars = np.where(called[:, None], distances, np.inf).argmin(axis=0)
    weights = sparse.csr_array(codebook.weights)
    spread = sparse.csr_array(
        (weights.data, codebook.support[weights.indices], weights.indptr), (len(exemplars), len(y))
    )
    return _described(codebook.classes, exemplars, spread, assigned)


def _described(
    classes: Indices, exemplars: Indices, weights: sparse.csr_array, assigned: Indices
) -> Prototypes:
    support, columns = np.unique(weights.indices, return_inverse=True)
    values = weights.data / np.repeat(weights.sum(axis=1), np.diff(weights.indptr))
    return Prototypes(
        classes, exemplars, support, SparseRows(values, columns, weights.indptr), assigned
    )
