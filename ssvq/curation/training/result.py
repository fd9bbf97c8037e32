"""From a snapshot's labels and its records' proximities to a result."""

from collections.abc import Sequence

import numpy as np

from ssvq.core import Fit, Indices, Neighbours, Progress, levels
from ssvq.curation.classes.thresholds import with_thresholds
from ssvq.curation.snapshot import Snapshot
from ssvq.curation.training.geometries import geometry_key
from ssvq.curation.training.included import Included
from ssvq.learn.guided.hits import nearest_marked
from ssvq.learn.train import Space, train
from ssvq.store.content import now
from ssvq.store.results import CANDIDATES, Result
from ssvq.store.rounds import Round

_KEPT_NEIGHBOURS = 20


def class_numbers(labels: Sequence[str | None]) -> tuple[list[str], Indices]:
    """Give the classes numbers as they are met, so that renaming one changes no prediction."""
    classes = list(dict.fromkeys(filter(None, labels)))
    numbers: dict[str | None, int] = {name: number for number, name in enumerate(classes)}
    return classes, np.array([numbers.get(name, -1) for name in labels])


def hierarchy(classes: Sequence[str], separator: str) -> tuple[list[str], Indices]:
    """Add the inner classes to a list, and give the numbers of each class and those above it."""
    above = [name for path in classes for name in levels.ancestors(path, separator)]
    numbers = {name: number for number, name in enumerate(dict.fromkeys([*classes, *above]))}
    paths = [[path, *reversed(levels.ancestors(path, separator))] for path in numbers]
    ancestors = np.full((len(paths), max(map(len, paths), default=1)), -1)
    for row, path in zip(ancestors, paths, strict=True):
        row[: len(path)] = [numbers[name] for name in path]
    return list(numbers), ancestors


def fit_result(
    view: Snapshot, included: Included, threads: int, progress: Progress
) -> tuple[Result, Round]:
    """Train on the snapshot's labels. Return the result, and a summary for the project's rounds."""
    ids, state, settings = included.ids, view.state, view.settings
    guided = settings.model == "guided"
    hinted = state.open_hints if guided else {}
    classes, numbers = class_numbers([*map(state.evidence.get, ids), *map(hinted.get, ids)])
    y, hints = np.split(numbers, 2)
    classes, ancestors = hierarchy(classes, settings.levels)
    space = included.space_for(y) if guided else included.space
    fit = train(
        space,
        y,
        hints=hints,
        ancestors=ancestors,
        model=settings.model,
        seed=settings.seed,
        error_rate=settings.error_rate,
        avoid=np.array([record in state.parked or record in state.labels for record in ids]),
        parked=np.array([record in state.parked for record in ids]),
        threads=threads,
        progress=progress,
    )
    names = np.array([*classes, ""], object)
    calls = np.where(y < 0, names[fit.call], "").tolist()
    fit = with_thresholds(view, fit, included.sequences, calls, included.cache)

    known, guessed, called = _earlier(view, included.positions)
    relabelled = np.flatnonzero(known & (y < 0) & (called != names[fit.call]))
    changes = [(ids[row], called[row], names[fit.call[row]]) for row in relabelled]
    members = _nearest_members(included.space, fit, y)
    near = included.space.neighbours
    result = Result(
        revision=state.revision,
        fingerprint=settings.fingerprint,
        classes=classes,
        positions=included.positions,
        y=y,
        fit=fit,
        members=members.indices,
        member_distances=members.distances,
        neighbours=Neighbours._make(part[:, :_KEPT_NEIGHBOURS] for part in near),
        changes=view.model.changes if view.compared else changes,
        geometry=geometry_key(space.neighbours),
        learnt_columns=space is not included.space,
    )
    return result, Round(
        revision=result.revision,
        time=now(),
        labels=int((y >= 0).sum()),
        classes=int(y.max()) + 1,
        called=int((fit.called & (y < 0)).sum()),
        set_b=int(fit.in_set_b.sum()),
        changed=int(((guessed != names[fit.predicted]) & (guessed != "") & (y < 0)).sum()),
        fingerprint=settings.fingerprint,
    )


def _earlier(view: Snapshot, positions: Indices) -> tuple[np.ndarray, ...]:
    """Return which records the last model saw, and its best guess and its call for each."""
    if view.result is None:
        return np.zeros(len(positions), bool), *np.full((2, len(positions)), "", object)
    fit, rows = view.result.fit, view.rows[positions]
    guessed, called = (view.names[np.append(part, -1)[rows]] for part in (fit.predicted, fit.call))
    return rows >= 0, guessed, called


def _nearest_members(space: Space, fit: Fit, y: Indices) -> Neighbours:
    """Find a labelled member of each candidate class: the nearest, where a dissimilarity is known.

    Otherwise it is one from the record's own prototype, or any, and its distance is infinite.
    """
    candidates, rows = fit.candidates[:, :CANDIDATES], np.arange(len(y))[:, None]
    hits, labelled = (
        nearest_marked(space.proximity, space.neighbours, y >= 0),
        np.flatnonzero(y >= 0),
    )
    matches = np.append(y, -2)[hits.indices][:, None] == candidates[:, :, None]
    found, first = matches.any(axis=2), matches.argmax(axis=2)
    of_class = np.full(max(candidates.max(), y.max()) + 2, -1)
    of_prototype = np.full(len(fit.prototypes.classes) + 1, -1)
    of_class[y[labelled]] = labelled
    of_prototype[fit.prototype[labelled]] = labelled
    stand_ins = of_class[candidates]
    own = of_prototype[fit.prototype]
    stand_ins[:, 0] = np.where(own >= 0, own, stand_ins[:, 0])
    members = np.where(found, hits.indices[rows, first], np.where(stand_ins == rows, -1, stand_ins))
    return Neighbours(members, np.where(found, hits.distances[rows, first], np.float32(np.inf)))
