"""From a snapshot's labels and a proximity to a result."""

import numpy as np

from ssvq.core import Fit, Indices, Neighbours, Progress, Proximity
from ssvq.curation.snapshot import Snapshot
from ssvq.learn.train import train
from ssvq.store.content import now
from ssvq.store.results import CANDIDATES, Result
from ssvq.store.rounds import Round

_KEPT_NEIGHBOURS = 20


def class_numbers(labels: list[str | None]) -> tuple[list[str], Indices]:
    """Numbered as met, not by name, so that renaming a class changes no prediction."""
    classes = list(dict.fromkeys(filter(None, labels)))
    numbers: dict[str | None, int] = {name: number for number, name in enumerate(classes)}
    return classes, np.array([numbers.get(name, -1) for name in labels])


def fit_result(
    view: Snapshot, positions: Indices, proximity: Proximity, threads: int, progress: Progress
) -> tuple[Result, Round]:
    ids = [view.records.items[at].id for at in positions]
    classes, y = class_numbers([view.state.evidence.get(record) for record in ids])
    avoid = np.array([r in view.state.parked or r in view.state.labels for r in ids]) & (y < 0)
    settings = view.settings
    fit = train(
        proximity,
        y,
        model=settings.model,
        seed=settings.seed,
        avoid=avoid,
        threads=threads,
        progress=progress,
    )

    guesses = np.array([*classes, ""], object)[fit.predicted]
    before = _earlier_guesses(view, positions)
    changed = np.flatnonzero((before != guesses) & (before != "") & (y < 0))
    changes = [(ids[row], before[row], guesses[row]) for row in changed]
    candidates = fit.candidates[:, :CANDIDATES]
    near = proximity.neighbours(_KEPT_NEIGHBOURS)
    members = _nearest_members(proximity, near, fit, y, candidates)
    result = Result(
        revision=view.state.revision,
        fingerprint=settings.fingerprint,
        classes=classes,
        positions=positions,
        y=y,
        fit=fit,
        members=members.indices,
        member_distances=members.distances,
        neighbours=near,
        changes=view.model.changes if view.compared else changes,
    )
    return result, Round(
        revision=result.revision,
        time=now(),
        labels=int((y >= 0).sum()),
        classes=len(classes),
        called=int((fit.called & (y < 0)).sum()),
        set_b=int(fit.in_set_b.sum()),
        changed=len(changed),
        fingerprint=settings.fingerprint,
    )


def _earlier_guesses(view: Snapshot, positions: Indices) -> np.ndarray:
    if view.result is None:
        return np.full(len(positions), "", object)
    return view.names[np.append(view.result.fit.predicted, -1)[view.rows[positions]]]


def _nearest_members(
    proximity: Proximity, near: Neighbours, fit: Fit, y: Indices, candidates: Indices
) -> Neighbours:
    """Looks among neighbours and the prototypes' support, whose columns are already known."""
    members, least = np.full(candidates.shape, -1), np.full(candidates.shape, np.inf, np.float32)
    support = fit.prototypes.support
    for number in range(y.max() + 1):
        rows, places = np.nonzero(candidates == number)
        own = support[y[support] == number]
        own = own if len(own) else np.flatnonzero(y == number)[:1]
        others = np.hstack([near.indices[rows], np.broadcast_to(own, (len(rows), len(own)))])
        distances = np.hstack([near.distances[rows], proximity.block(rows, own)])
        distances[(y[others] != number) | (others == rows[:, None])] = np.inf
        best = (np.arange(len(rows)), distances.argmin(axis=1))
        members[rows, places] = np.where(np.isfinite(distances[best]), others[best], -1)
        least[rows, places] = distances[best]
    return Neighbours(members, least)
