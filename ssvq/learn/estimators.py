"""The learners as scikit-learn classifiers.

`X` is (n, features) vectors, compared by squared Euclidean distance. With
`metric="precomputed"` it is dissimilarities: (n, n) to fit, and (m, n) from m new records to
those n to predict. In `y`, -1 marks a record as unlabelled; in a prediction, it means no class.

Every fitted estimator has `classes_`, and `transduction_`: the (n,) classes of its own records,
with the given labels kept.
"""

from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data
from threadpoolctl import threadpool_limits

from ssvq.core import Floats, Indices, InputError, Mask
from ssvq.learn.memory import ArrayProximity
from ssvq.learn.papers import conformal, graph
from ssvq.learn.papers.rpc import Codebook, train_rpc
from ssvq.learn.papers.scrpc import train_crpc, train_scrpc
from ssvq.learn.train import Space, train

Seed = int | np.random.RandomState | None
_ROUNDING = 1e-6


class _Learner(ClassifierMixin, BaseEstimator, ABC):
    """Checks the input, and translates between labels and class numbers."""

    def __init__(self, *, metric: str = "sqeuclidean") -> None:
        self.metric = metric

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        if self.metric not in ("sqeuclidean", "precomputed"):
            raise InputError(f"The metric must be sqeuclidean or precomputed, not {self.metric!r}.")
        values, labels = validate_data(self, X, y, dtype=float)
        if self.metric == "precomputed":
            _check_dissimilarities(values)
        known = _is_labelled(labels)
        if not known.any():
            raise InputError("Every label is -1: at least one record must have a class.")
        check_classification_targets(labels[known])
        numbers = np.full(len(labels), -1)
        self.classes_, numbers[known] = np.unique(labels[known], return_inverse=True)
        self._proximity = ArrayProximity(values, vectors=self.metric != "precomputed")
        # The order of a threaded sum, and so its rounding, depends on the number of threads.
        with threadpool_limits(1, user_api="blas"):
            guesses = self._learn(values, numbers)
        self.transduction_ = self._labels(np.where(known, numbers, guesses))
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Return the (m,) classes of any records."""
        return self._labels(self._classify(self._checked(X)))

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Return the accuracy on those records that have a label. No class counts as wrong."""
        labels, predicted = column_or_1d(y), self.predict(X)
        check_consistent_length(labels, predicted, sample_weight)
        weights = _is_labelled(labels) * np.asarray(1 if sample_weight is None else sample_weight)
        if not weights.any():
            raise InputError("There is no labelled record to score.")
        return float(np.average(predicted == labels, weights=weights))

    @abstractmethod
    def _learn(self, values: Floats, y: Indices) -> Indices:
        """Train, and classify the records trained on."""

    @abstractmethod
    def _classify(self, new: Floats) -> Indices: ...

    def _checked(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        new = validate_data(self, X, dtype=float, reset=False)
        if self.metric == "precomputed":
            check_non_negative(new, "the dissimilarities")
        return new

    def _labels(self, numbers: Indices) -> NDArray[Any]:
        labels = self.classes_[numbers]
        if (numbers < 0).any():
            labels = labels if labels.dtype.kind in "if" else labels.astype(object)
            labels[numbers < 0] = -1
        return labels

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.metric == "precomputed"
        return tags


class _Seeded(_Learner):
    def __init__(self, *, metric: str = "sqeuclidean", random_state: Seed = 0) -> None:
        self.metric = metric
        self.random_state = random_state

    def _seed(self) -> int:
        """Return a seed. A whole number is kept, so that it means what `--seed` does."""
        if isinstance(self.random_state, int | np.integer):
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(2**31 - 1))


class _Prototypes(_Learner):
    """The nearest prototype decides. Fitting gives `codebook_`, and the (n,) mask `in_set_b_`."""

    def p_values(self, X: ArrayLike) -> Floats:
        """Conformal p-values, (m, classes), calibrated on the training labels as in the paper."""
        distances = self._class_distances(self._checked(X))
        return conformal.p_values(self._calibration, conformal.nonconformity(distances))

    @abstractmethod
    def _train(self, y: Indices) -> Codebook: ...

    def _learn(self, values: Floats, y: Indices) -> Indices:
        self.codebook_ = self._train(y)
        distances = self._class_distances(values)
        strangeness = conformal.nonconformity(distances)
        self._calibration = conformal.own_scores(strangeness, y)
        p = conformal.p_values(self._calibration, strangeness)
        self.in_set_b_ = conformal.set_b(p) & (y < 0)
        return distances.argmin(axis=1)

    def _classify(self, new: Floats) -> Indices:
        return self._class_distances(new).argmin(axis=1)

    def _class_distances(self, new: Floats) -> Floats:
        to_support = self._proximity.outside(new, self.codebook_.support)
        return self.codebook_.by_class(self.codebook_.distances(to_support))


class RPC(_Prototypes):
    """Zhu, Schleif and Hammer, equations 1 and 2: one prototype a class, from the labels alone."""

    def _train(self, y: Indices) -> Codebook:
        return train_rpc(self._proximity, y)


class CRPC(_Prototypes, _Seeded):
    """RPC that adds prototypes where it is unsure of held-out labelled records."""

    def _train(self, y: Indices) -> Codebook:
        return train_crpc(self._proximity, y, seed=self._seed())


class SCRPC(_Prototypes, _Seeded):
    """Algorithm 1: RPC that adds prototypes where it is unsure of the unlabelled records."""

    def _train(self, y: Indices) -> Codebook:
        return train_scrpc(self._proximity, y, seed=self._seed())


class GuidedSCRPC(_Seeded):
    """The app's default model. `result_` is its `ssvq.core.Fit`: p-values, calls and the queue.

    It classifies the records that it is fitted on. A new one takes its neighbours' vote.
    """

    def _learn(self, values: Floats, y: Indices) -> Indices:
        self.result_ = train(Space(self._proximity), y, seed=self._seed())
        return self.result_.predicted

    def _classify(self, new: Floats) -> Indices:
        neighbours = self._proximity.outside_neighbours(new, graph.NEIGHBOURS)
        return graph.decide(graph.extend(graph.indicators(self.result_.predicted), neighbours))


class _Graph(_Learner):
    """Labels spread on the graph of `n_neighbors` nearest records, giving (n, classes) `outputs_`.

    `width` is the Gaussian's sigma; with None, each record has its own. `normalise` standardises
    each class's outputs before deciding, which suits classes of about the same size.
    """

    def __init__(
        self,
        *,
        metric: str = "sqeuclidean",
        n_neighbors: int = graph.NEIGHBOURS,
        width: float | None = None,
        normalise: bool = False,
    ) -> None:
        self.metric = metric
        self.n_neighbors = n_neighbors
        self.width = width
        self.normalise = normalise

    @abstractmethod
    def _spread(self, affinity: sparse.csr_array, y: Indices) -> Floats: ...

    def _learn(self, values: Floats, y: Indices) -> Indices:
        self.outputs_ = self._spread(
            graph.affinity(self._proximity, self.n_neighbors, self.width), y
        )
        return self._decide(self.outputs_)

    def _classify(self, new: Floats) -> Indices:
        neighbours = self._proximity.outside_neighbours(new, self.n_neighbors)
        return self._decide(graph.extend(self.outputs_, neighbours, self.width))

    def _decide(self, outputs: Floats) -> Indices:
        scores = graph.normalise(outputs, self.outputs_) if self.normalise else None
        return graph.decide(outputs, scores)


class HarmonicModel(_Graph):
    """Huang and Kecman, section 2.2: each unlabelled record is the mean of its neighbours."""

    def _spread(self, affinity: sparse.csr_array, y: Indices) -> Floats:
        return graph.harmonic(affinity, y)


class ConsistencyMethod(_Graph):
    """Huang and Kecman, section 2.1. The nearer `alpha` is to 1, the farther a label spreads."""

    def __init__(
        self,
        *,
        metric: str = "sqeuclidean",
        n_neighbors: int = graph.NEIGHBOURS,
        width: float | None = None,
        normalise: bool = False,
        alpha: float = graph.ALPHA,
    ) -> None:
        super().__init__(metric=metric, n_neighbors=n_neighbors, width=width, normalise=normalise)
        self.alpha = alpha

    def _spread(self, affinity: sparse.csr_array, y: Indices) -> Floats:
        return graph.consistency(affinity, y, self.alpha)


def _is_labelled(labels: NDArray[Any]) -> Mask:
    """Compare as text, since NumPy turns the -1 in a list of names into text."""
    return ~np.isin(labels.astype(str), ["-1", "-1.0"])


def _check_dissimilarities(values: Floats) -> None:
    check_non_negative(values, "the dissimilarities")
    if values.shape[0] != values.shape[1]:
        raise InputError(f"Precomputed dissimilarities must be square, not {values.shape}.")
    tolerance = _ROUNDING * values.max()
    if values.diagonal().max() > tolerance:
        raise InputError("Dissimilarities must have a zero diagonal. Are these similarities?")
    if (values - values.T).max() > tolerance:
        raise InputError("Dissimilarities must be symmetric.")
