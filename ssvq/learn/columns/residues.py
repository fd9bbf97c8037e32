"""Residues as points, so that a weighted distance over columns is one matrix product."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from ssvq.core import Floats

AMINO_ACIDS = "ARNDCQEGHILKMFPSTWYV"
OTHER = len(AMINO_ACIDS)
"""The code of a gap, and of any other letter."""
Codes = NDArray[np.uint8]

_SHARPNESS = 0.25
"""The higher this is, the more a conservative substitution counts as any other."""
_GAP_DISTANCE = 0.7
_DIMENSIONS = 14
_GRID = 1024
"""Coordinates are multiples of 1/1024, so their sums are exact in float32, in any order."""


def encode(residues: NDArray[np.uint8]) -> Codes:
    """Turn the ASCII codes of an alignment into numbers from 0 to `OTHER`."""
    table = np.full(256, OTHER, np.uint8)
    table[list(AMINO_ACIDS.encode())] = range(OTHER)
    return table[residues]


@cache
def points() -> Floats:
    """Return a point for each code. Residues that replace each other in BLOSUM62 lie close."""
    from Bio.Align import substitution_matrices

    blosum = substitution_matrices.load("BLOSUM62")
    odds = np.exp(_SHARPNESS * np.array([[blosum[a][b] for b in AMINO_ACIDS] for a in AMINO_ACIDS]))
    distances = np.full((OTHER + 1, OTHER + 1), _GAP_DISTANCE)
    distances[:OTHER, :OTHER] = 1 - odds / np.sqrt(np.outer(odds.diagonal(), odds.diagonal()))
    distances[OTHER, OTHER] = 0
    centring = np.eye(OTHER + 1) - 1 / (OTHER + 1)
    sizes, axes = np.linalg.eigh(-centring @ distances @ centring / 2)
    return (axes[:, -_DIMENSIONS:] * np.sqrt(sizes[-_DIMENSIONS:])).astype(np.float32)


@cache
def differences() -> Floats:
    """Return the squared distance between each two codes, from 0 to about 1."""
    return ((points()[:, None] - points()) ** 2).sum(axis=2)


def coordinates(codes: Codes, weights: Floats) -> Floats:
    """Return a vector for each aligned row, over the columns that have a weight."""
    used = np.flatnonzero(weights)
    scaled = np.sqrt(weights[used], dtype=np.float32)[:, None, None] * points()
    table = (np.rint(scaled * _GRID) / _GRID).reshape(-1, _DIMENSIONS)
    rows = codes[:, used] + np.arange(len(used)) * (OTHER + 1)
    return table.take(rows, axis=0).reshape(len(codes), len(used) * _DIMENSIONS)


def weighted_distances(first: Codes, second: Codes, weights: Floats) -> Floats:
    """Return the weighted sum of `differences` over the columns, for each pair of rows."""
    left, right = coordinates(first, weights), coordinates(second, weights)
    found = (-2 * left) @ right.T
    found += np.einsum("ij,ij->i", left, left)[:, None]
    found += np.einsum("ij,ij->i", right, right)
    return found
