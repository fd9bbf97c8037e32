"""The map."""

import numpy as np
import pytest
from sklearn.datasets import make_blobs
from sklearn.metrics import silhouette_score

from ssvq.core import Neighbours
from ssvq.learn.memory import ArrayProximity
from ssvq.proximity import tsne


def embed(proximity, seed=0):
    near = proximity.neighbours(80)
    return tsne.embed(near, near.indices >= 0, seed)


@pytest.mark.parametrize("count", [400, 1600, 5000])
def test_families_lie_apart_with_or_without_coarsening(monkeypatch, count):
    monkeypatch.setattr(tsne, "LARGEST", 500)
    vectors, family = make_blobs(count, 10, centers=6, random_state=0)
    places = embed(ArrayProximity(vectors, vectors=True))
    assert silhouette_score(places, family) > 0.6
    assert len(np.unique(places, axis=0)) == count


@pytest.mark.parametrize("count", [1, 2, 3, 5, 40])
@pytest.mark.parametrize("spread", [0, 1])
def test_any_number_of_records_fits_the_unit_circle(count, spread):
    vectors = np.random.default_rng(0).normal(0, spread, (count, 3))
    places = embed(ArrayProximity(vectors, vectors=True))
    assert places.shape == (count, 2)
    assert np.linalg.norm(places, axis=1).max() <= 1 + 1e-9


def test_the_seed_decides():
    proximity = ArrayProximity(make_blobs(60, random_state=0)[0], vectors=True)
    assert (embed(proximity, 1) == embed(proximity, 1)).all()
    assert (embed(proximity, 1) != embed(proximity, 2)).any()


def test_records_without_neighbours_lie_on_the_rim():
    class OnePair:
        def __len__(self):
            return 5

        def neighbours(self, k):
            found = Neighbours(np.full((5, k), -1), np.full((5, k), np.inf))
            found.indices[:2, 0], found.distances[:2, 0] = [1, 0], 1
            return found

    radii = np.linalg.norm(embed(OnePair()), axis=1)
    assert radii[:2].max() < 0.95
    assert radii[2:] == pytest.approx(1)
