"""Finding a second class in the part of a record that its first class leaves over."""

from copy import deepcopy
from typing import NamedTuple

import numpy as np

from ssvq.core import Indices
from ssvq.core.support import NoCall
from ssvq.curation.homology import limits
from ssvq.curation.homology.links import Edges, Ties, flaws, off_region, too_weak
from ssvq.curation.homology.tracing import PARTNERS, TRIES, Claimants, Tracing

LARGE_CLASSES = 48
"""This many of the largest classes are tried even if no member is among a record's nearest."""
GRID = 20
"""Pieces are cut at multiples of this, so that a retrain seldom has new ones to align."""


class Seconds(NamedTuple):
    """Each record's second class, or -1, and (n, 2) the stretch that matches it."""

    classes: Indices
    regions: Indices


def second_classes(tracing: Tracing, records: Claimants, rows: Indices, edges: Edges) -> Seconds:
    """Align what `rows` have beside their class's region with the regions of other classes."""
    matcher, own = tracing.matcher, records.ties
    found = Seconds(np.full(len(own.root), -1), np.zeros_like(own.region))
    rows = rows[own.root[rows] >= 0]
    start, stop = (np.rint(own.region[rows].clip(0) / GRID).astype(int) * GRID).T
    spans = np.r_[np.c_[0 * start, start], np.c_[stop, matcher.lengths[records.numbers[rows]]]]
    long = np.diff(spans)[:, 0] >= limits.residues(matcher.kind, limits.DOMAIN)
    owners, spans = np.tile(rows, 2)[long], spans[long]
    if not len(owners):
        return found
    pieces = matcher.cut(records.numbers[owners], spans)
    edges = edges.where(np.isin(edges.child, owners))
    ties = _with_strays(tracing, edges.parent)
    piece, member = _candidates(tracing, ties, own.classes, owners, edges)
    reasons, evidence, regions = _judge(tracing, ties, pieces[piece], member)
    good = np.flatnonzero(reasons == NoCall.NONE)
    good = good[np.lexsort((-evidence[good], owners[piece[good]]))]

    # A piece that also matches the record's own class is a repeat of it, or the rest of it.
    at, classmate = tracing.members.pairs(good, own.classes[owners[piece[good]]], PARTNERS)
    at, classmate = np.r_[at, good], np.r_[classmate, own.root[owners[piece[good]]]]
    again = matcher.between(pieces[piece[at]], tracing.numbers[classmate], screen=True)
    votes = np.where(again["evidence"] >= tracing.least, 1, -1)
    good = good[np.bincount(at, votes, minlength=len(piece))[good] < 0]
    good = good[Edges(owners[piece[good]], good).ranks() == 0]
    found.classes[owners[piece[good]]] = ties.classes[member[good]]
    found.regions[owners[piece[good]]] = regions[good] + spans[piece[good], :1]
    return found


def _with_strays(tracing: Tracing, rows: Indices) -> Ties:
    """Return the ties, with those of `rows` that have none tied to any class that they match.

    A fusion draws the relatives of its second part towards the wrong prediction. Since
    these ties lead to a review and never to a label, a suggestive match is enough.
    """
    ties, edges = deepcopy(tracing.ties), tracing.edges
    edges = edges.where(np.isin(edges.child, rows) & ties.firm[edges.parent])
    tracing.try_in_turn(Claimants(tracing.numbers, ties, suggestive=True), edges, 2 * TRIES)
    ties.classes = np.where(ties.root >= 0, tracing.y[ties.root], -1)
    return ties


def _candidates(
    tracing: Tracing, ties: Ties, classes: Indices, owners: Indices, edges: Edges
) -> Edges:
    """Pair each piece with its record's neighbours in other classes, and with large classes."""
    edges = edges.where(ties.root[edges.parent] >= 0)
    edges = edges.where(ties.classes[edges.parent] != classes[edges.child])
    # The nearest member of each class is enough.
    kinds = edges.child * len(tracing.members.sizes) + ties.classes[edges.parent]
    edges = edges.where(np.sort(np.unique(kinds, return_index=True)[1]))
    edges = edges.where(edges.ranks() < PARTNERS)
    starts = np.searchsorted(edges.child, owners)
    piece, rank = np.nonzero(
        np.arange(PARTNERS) < (np.searchsorted(edges.child, owners, "right") - starts)[:, None]
    )
    near = Edges(piece, edges.parent[starts[piece] + rank])

    sizes = np.bincount(ties.classes[tracing.ties.root >= 0])
    large = np.argsort(-sizes, kind="stable")[:LARGE_CLASSES]
    large = large[sizes[large] > 0]
    each = min(max(LARGE_CLASSES // 2 // len(large), 1), PARTNERS)
    members = tracing.members.pairs(large, large, each)[1]
    piece, at = np.nonzero(classes[owners, None] != ties.classes[members])
    return Edges(*np.hstack([near, (piece, members[at])]))


def _judge(tracing: Tracing, ties: Ties, pieces: Indices, members: Indices) -> tuple[Indices, ...]:
    """Return each piece's `NoCall`, evidence and span against the class's region of a member."""
    matcher = tracing.matcher
    distinct, at = np.unique(members, return_inverse=True)
    cores = matcher.cut(tracing.numbers[distinct], ties.region[distinct])[at]
    matches, lengths = matcher.between(pieces, cores, screen=True), tracing.lengths(pieces, cores)
    reasons = flaws(matches, lengths, matcher.kind, tracing.least)
    whole = np.column_stack([0 * cores, lengths[:, 1]])
    # The piece may be cut from a longer domain, so it is not excused as a fragment would be.
    poor = off_region(matches, lengths, matcher.kind, whole, np.zeros(len(cores), bool))
    poor |= too_weak(matches, lengths, matcher.kind, tracing.usual[ties.classes[members]])
    return np.where(poor, NoCall.PARTIAL, reasons), matches["evidence"], matches["spans"][:, 0]
