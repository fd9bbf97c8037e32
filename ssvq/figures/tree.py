"""Distance trees: building one from a matrix, and writing it as Newick or SVG."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ssvq.core import Floats, InputError
from ssvq.figures import svg

MOST_JOINED = 1_000
"""Neighbour joining takes cubic time, so larger trees are built by average linkage."""
_ROW = 16

Branches = dict[int, dict[int, float]]
"""For each node, the nodes next to it and the length of the branch to each."""


@dataclass(frozen=True)
class Tree:
    """A rooted tree. Nodes 0 to `leaves - 1` are the rows of the matrix it was built from."""

    leaves: int
    order: list[int]
    """Every node, from the root on, with each node's descendants directly after it."""
    children: dict[int, list[int]]
    lengths: dict[int, float]
    """The length of the branch above each node."""
    method: str


def distance_tree(distances: Floats) -> Tree:
    """Build a tree whose path lengths approximate the distances, rooted at its midpoint.

    Parameters
    ----------
    distances
        A square, symmetric matrix of finite numbers.

    Raises
    ------
    InputError
        If the matrix is empty or holds a value that is not finite.
    """
    distances = np.array(distances, float)
    count = len(distances)
    if not count or not np.isfinite(distances).all():
        raise InputError("A tree needs at least one record, and a distance for every pair.")
    np.fill_diagonal(distances, 0)
    small = count <= MOST_JOINED
    branches: Branches = defaultdict(dict)
    for a, b, length in (_join_neighbours if small else _link_averages)(distances):
        branches[a][b] = branches[b][a] = max(float(length), 0.0)
    root = _insert_midpoint(branches) if count > 1 else 0
    children: dict[int, list[int]] = {}
    lengths = {root: 0.0}
    for node, parent, _ in _walk(branches, root):
        children[node] = []
        if node != root:
            children[parent].append(node)
            lengths[node] = branches[parent][node]
    method = "neighbour joining" if small else "average linkage"
    return Tree(count, list(children), children, lengths, method)


def _join_neighbours(d: Floats) -> Iterator[tuple[int, int, float]]:
    """Yield the branches of Saitou and Nei's tree. The matrix is overwritten."""
    nodes = list(range(len(d)))
    for new, size in enumerate(range(len(d), 2, -1), len(d)):
        d = d[:size, :size]
        spread = d.sum(axis=1) / (size - 2)
        cost = d - spread - spread[:, None]
        np.fill_diagonal(cost, np.inf)
        i, j = sorted(divmod(int(cost.argmin()), size))
        length = (d[i, j] + spread[i] - spread[j]) / 2
        yield new, nodes[i], length
        yield new, nodes[j], d[i, j] - length
        # The new node takes row i, and the last row moves into row j.
        d[i] = d[:, i] = (d[i] + d[j] - d[i, j]) / 2
        d[j] = d[:, j] = d[-1].copy()
        d[i, i] = d[j, j] = 0
        nodes[i], nodes[j] = new, nodes[size - 1]
    if len(nodes) > 1:
        yield nodes[0], nodes[1], d[0, 1]


def _link_averages(d: Floats) -> Iterator[tuple[int, int, float]]:
    """Yield the branches of the UPGMA tree, less its root."""
    from scipy.cluster.hierarchy import linkage
    from scipy.spatial.distance import squareform

    merges = linkage(squareform(d, checks=False), "average")
    heights = np.r_[np.zeros(len(d)), merges[:, 2] / 2]
    pairs = merges[:, :2].astype(int).tolist()
    for new, pair in enumerate(pairs[:-1], len(d)):
        for node in pair:
            yield new, node, heights[new] - heights[node]
    a, b = pairs[-1]
    yield a, b, 2 * heights[-1] - heights[a] - heights[b]


def _walk(branches: Branches, start: int) -> Iterator[tuple[int, int, float]]:
    """Yield each node, its parent and its depth, depth first. Trees are too deep to recurse."""
    waiting = [(start, -1, 0.0)]
    while waiting:
        yield (step := waiting.pop())
        node, parent, depth = step
        waiting += [(to, node, depth + far) for to, far in branches[node].items() if to != parent]


def _insert_midpoint(branches: Branches) -> int:
    """Add a node halfway along the longest path, and return it."""
    start = max(_walk(branches, 0), key=lambda step: step[2])[0]
    steps = {node: (up, depth) for node, up, depth in _walk(branches, start) if node != start}
    node = max(steps, key=lambda each: steps[each][1])
    half = steps[node][1] / 2
    while steps[node][0] != start and steps[steps[node][0]][1] > half:
        node = steps[node][0]
    (parent, depth), root = steps[node], len(branches)
    length = branches[parent].pop(node)
    del branches[node][parent]
    for end, part in (node, depth - half), (parent, max(length - depth + half, 0.0)):
        branches[root][end] = branches[end][root] = part
    return root


def newick(tree: Tree, names: Sequence[str]) -> str:
    """Write a tree in Newick format, quoting the names that need it."""
    written: dict[int, str] = {}
    for node in reversed(tree.order):
        if node >= tree.leaves:
            part = f"({','.join(written.pop(child) for child in tree.children[node])})"
        elif re.search(r"[\s()\[\]':;,]", part := names[node]):
            part = "'" + part.replace("'", "''") + "'"
        written[node] = part if node == tree.order[0] else f"{part}:{tree.lengths[node]:.6g}"
    return f"{written[tree.order[0]]};\n"


def tree_svg(
    tree: Tree,
    names: Sequence[str],
    colours: Sequence[str] | None = None,
    *,
    width: int = 360,
    bold: int | None = None,
    ink: str = svg.INK,
) -> str:
    """Draw a tree with its root on the left and a scale bar below.

    Parameters
    ----------
    tree
        What `distance_tree` returned.
    names, colours
        For each leaf, its text and the colour of its dot.
    width
        Pixels for the branches. The names take what more they need.
    bold
        A leaf to pick out.
    ink
        The colour of lines and text.
    """
    depths = {tree.order[0]: 0.0}
    for node in tree.order:
        depths.update((child, depths[node] + tree.lengths[child]) for child in tree.children[node])
    deepest = max(depths.values())
    scale = width / (deepest or 1)
    x = {node: 4 + depth * scale for node, depth in depths.items()}
    leaves = [node for node in tree.order if node < tree.leaves]
    y = {leaf: _ROW * (place + 0.6) for place, leaf in enumerate(leaves)}
    lines, marks, right = [], [], float(width)
    for node in reversed(tree.order):
        if below := tree.children[node]:
            y[node] = (y[below[0]] + y[below[-1]]) / 2
            lines += [f"M{x[node]:.1f} {y[node]:.1f}V{y[to]:.1f}H{x[to]:.1f}" for to in below]
    for leaf in leaves:
        name = svg.cut(names[leaf], 70)
        marks.append(svg.dot(x[leaf], y[leaf], 4, colours[leaf] if colours else ink))
        marks.append(
            svg.text(x[leaf] + 8, y[leaf] + 4, name, 'font-weight="bold"' * (leaf == bold))
        )
        right = max(right, x[leaf] + 12 + 12 * svg.LETTER_WIDTH * len(name))
    foot = _ROW * (len(leaves) + 0.8)
    if deepest:
        bar = float(f"{deepest / 5:.1g}")
        lines.append(f"M4 {foot:.1f}h{bar * scale:.1f}")
        marks.append(svg.text(10 + bar * scale, foot + 4, f"{bar:g}", 'font-size="11"'))
    path = f'<path d="{"".join(lines)}" fill="none" stroke="{ink}" stroke-opacity="0.7"/>'
    return svg.document(right, foot + _ROW / 2, path + "".join(marks), ink)
