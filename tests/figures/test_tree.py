"""Distance trees and the map as figures."""

from io import StringIO
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
from Bio import Phylo
from Bio.Phylo.TreeConstruction import DistanceMatrix, DistanceTreeConstructor
from scipy.cluster.hierarchy import cophenet, linkage
from scipy.spatial.distance import pdist, squareform

from ssvq.figures import tree as trees
from ssvq.figures.colours import NO_CLASS
from ssvq.figures.map import map_svg
from ssvq.figures.tree import distance_tree, newick, tree_svg

AWKWARD = ["a b", "c:d,(e)", "<b>&amp;\x01", "f;g"]


def read(distances):
    names = [f"n{number}" for number in range(len(distances))]
    return names, Phylo.read(StringIO(newick(distance_tree(distances), names)), "newick")


def paths(tree, names):
    return [tree.distance(a, b) for a, b in combinations(names, 2)]


@pytest.mark.parametrize("count", [3, 4, 9, 16])
def test_neighbour_joining_is_biopythons_and_rooted_at_the_midpoint(count):
    distances = squareform(pdist(np.random.default_rng(count).normal(size=(count, 40))))
    names, ours = read(distances)
    lower = [row[: at + 1] for at, row in enumerate(distances.tolist())]
    theirs = DistanceTreeConstructor().nj(DistanceMatrix(names, lower))
    assert paths(ours, names) == pytest.approx(paths(theirs, names), rel=1e-4)
    assert max(ours.depths().values()) == pytest.approx(max(paths(ours, names)) / 2, rel=1e-4)


def test_a_large_tree_is_scipys_average_linkage(monkeypatch):
    monkeypatch.setattr(trees, "MOST_JOINED", 5)
    distances = pdist(np.random.default_rng(0).normal(size=(12, 3)))
    names, ours = read(squareform(distances))
    assert paths(ours, names) == pytest.approx(cophenet(linkage(distances, "average")), rel=1e-4)


@pytest.mark.parametrize("count", [1, 2, 4, 1500])
def test_identical_records_make_a_tree(count):
    tree, names = distance_tree(np.zeros((count, count))), ["leaf"] * count
    assert newick(tree, names).count("leaf") == tree_svg(tree, names).count("leaf") == count


def test_names_stay_text():
    tree = distance_tree(1 - np.eye(4))
    leaves = Phylo.read(StringIO(newick(tree, AWKWARD)), "newick").get_terminals()
    assert sorted(leaf.name for leaf in leaves) == sorted(AWKWARD)
    for figure in tree_svg(tree, AWKWARD), map_svg(np.eye(4)[:, :2], AWKWARD, {}):
        assert "<b>&amp;" in "".join(ElementTree.fromstring(figure).itertext())


def test_the_map_draws_grey_first_and_names_only_the_largest_classes():
    labels = [f"c{n}" for n in range(500)] + ["big"] * 9 + [""]
    points = np.random.default_rng(0).uniform(-0.7, 0.7, (len(labels), 2))
    figure = map_svg(points, labels, dict.fromkeys(labels[:-1], "#123456"))
    assert figure.index(NO_CLASS) < figure.index("#123456")
    assert "big (9)" in figure
    assert "and 441 smaller classes" in figure
