"""Gathering the evidence about one record, in the project or not.

The model may be a few decisions behind. Labels are therefore always today's, and the newest of
them are compared with the record directly.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from statistics import median

import numpy as np

from ssvq.core import Floats, Indices, Neighbours, Prediction, Record, levels
from ssvq.core.profiles import PROFILED_KINDS
from ssvq.core.support import NoCall
from ssvq.curation.evidence.found import Candidate, Evidence
from ssvq.curation.evidence.hits import PARTIAL, Hit, hit
from ssvq.curation.snapshot import Snapshot
from ssvq.store.map import Clusters

HITS = 20
CANDIDATES = 3
LIKELY = 0.1
"""A class with this probability is a candidate, whatever the hits are."""
MEMBERS = 4
"""How many members of each candidate class a record is aligned with."""
_POOL = 8
"""How many labelled members those are chosen from."""
_NEWEST = 8
"""How many labels that the model has yet to see are compared, besides those of the hits."""


def evidence(view: Snapshot, record_id: str, order: Sequence[str] = ()) -> Evidence:
    """Gather the evidence about one of the project's records.

    The classes in `order` stay the first candidates, so that a key on screen keeps its meaning.
    """
    record, row = view.records[record_id], view.row(record_id)
    if record_id in view.blind:
        return Evidence(record, view.reason(record_id), blind=True)
    found = Evidence(record, view.reason(record_id), hint=view.state.hints.get(record_id, ""))
    if row < 0:
        left_out = record.set_aside or record_id in view.state.excluded
        return replace(found, no_call_reason="" if left_out else "the model has yet to see it")
    model = view.model
    if model.y[row] >= 0 and record_id in view.state.evidence:
        found = replace(found, held_out=view.names[model.fit.held_out[row]])
    elif model.y[row] >= 0:
        found = replace(found, no_call_reason="the model has yet to forget its old label")
    return _Gatherer(view, found, model.fit, model.neighbours, row).gather(order)


def with_nearest(view: Snapshot, found: Evidence, clusters: Clusters) -> Evidence:
    """Give a hit list to a record that the model left out, from those kept with the groups."""
    rows = np.flatnonzero(clusters.positions == view.records.position[found.record.id])
    pairs = zip(clusters.nearest[rows].flat, clusters.distances[rows].flat, strict=True)
    near = [(view.records.items[clusters.positions[at]], far) for at, far in pairs if at >= 0]
    return replace(found, hits=[hit(view, found.record, other, float(far)) for other, far in near])


def evidence_of(view: Snapshot, record: Record, said: Prediction, near: Neighbours) -> Evidence:
    """Gather the evidence about a sequence that is not in the project.

    `said` and `near` have one row: what the model says of it, and its nearest rows in the model.
    """
    return _Gatherer(view, Evidence(record, in_project=False), said, near, 0).gather(())


class _Gatherer:
    """Fills in an `Evidence` from one row. One that has a `no_call_reason` gets no prediction."""

    def __init__(
        self, view: Snapshot, found: Evidence, said: Prediction, near: Neighbours, row: int
    ) -> None:
        self.view, self.found, self.said, self.row = view, found, said, row
        self.own_id = found.record.id if found.in_project else None
        rows, distances = near.indices[row], near.distances[row]
        self.prototype = said.prototype[row]
        if found.in_project:
            rows = np.r_[rows, view.model.members[row]]
            distances = np.r_[distances, view.model.member_distances[row]]
            self.prototype = view.model.fit.prototypes.assigned[row]
        known = (rows >= 0) & np.isfinite(distances)
        ids = [view.record_at(at).id for at in rows[known]]
        self.distances = dict(zip(ids, distances[known].tolist(), strict=True))
        self.hits = self._at(near.indices[row])[:HITS]
        self.labelled = [each for each in self._named(ids) if each.confirmed]
        self.labelled.sort(key=lambda each: self.distances[each.record.id])
        self.chances: dict[str, float] = {}
        for name, chance in zip(view.names[said.candidates[row]], said.chances[row], strict=True):
            if name:  # two classes have one name after a merge
                self.chances[name] = self.chances.get(name, 0.0) + float(chance)
        newest = self._named(list(islice(self._labelled_since(), _NEWEST)))
        self.unseen = newest + [each for each in self.labelled if not self._learnt(each)]

    def gather(self, order: Sequence[str]) -> Evidence:
        view, found = self.view, self._verdict()
        names = [view.state.evidence.get(self.own_id or "", ""), found.best_guess]
        names += [found.second, found.held_out, *(each.label for each in self.labelled[:1])]
        names += self._alternatives()
        if (newer := self._overtaking(found)) is not None:
            names.insert(0, newer.label)
            words = f"{newer.record.id} was labelled {newer.label} since the model was trained"
            found = replace(self.found, reason="", no_call_reason=words)
        if not found.predicted:
            self.chances = {}
        names += [each.label for each in self.labelled + self.unseen]
        kept = [name for name in order if name in view.state.known]
        names = list(dict.fromkeys(filter(None, kept + names)))
        if found.hint and found.hint not in names[:CANDIDATES]:
            names.insert(max(len(kept), CANDIDATES - 1), found.hint)
        return replace(
            found,
            candidates=[self._candidate(name) for name in names[:CANDIDATES]],
            hits=self.hits,
            model_step=view.model.revision,
            between=None if view.settings.kind in PROFILED_KINDS else self._between(),
        )

    def _alternatives(self) -> list[str]:
        """Rank classes: those that the model finds likely, those of the hits, then its others.

        The model's order among classes that it has ruled out says little.
        """
        likely = [name for name, chance in self.chances.items() if chance >= LIKELY]
        around = Counter(each.label for each in self.hits if each.source != "hint")
        return [*likely, *(name for name, _ in around.most_common()), *self.chances]

    def _verdict(self) -> Evidence:
        said, row, view = self.said, self.row, self.view
        if self.found.no_call_reason:
            return self.found
        call, guess, second = view.names[[said.call[row], said.predicted[row], said.second[row]]]
        gone = "its class is gone, and the model has yet to be trained again"
        predicted, separator = call or guess, view.settings.levels
        inside = [
            p for name, p in self.chances.items() if levels.within(name, predicted, separator)
        ]
        conformal = call and self.own_id not in view.state.evidence
        return replace(
            self.found,
            predicted=predicted,
            best_guess=guess,
            probability=sum(inside) if inside else None,
            called=bool(call),
            no_call_reason="" if call else NoCall(said.no_call[row]).words or gone,
            confidence=float(said.confidence[row]) if conformal else None,
            credibility=float(said.credibility[row]) if conformal else None,
            in_set_b=bool(said.in_set_b[row]),
            second=second if second != guess else "",
        )

    def _overtaking(self, found: Evidence) -> Hit | None:
        """Return a label that the model has yet to see, if it puts the verdict out of date."""
        real = [each for each in self.unseen if not each.by_chance and each.closeness > -np.inf]
        if not real or self.own_id in self.view.state.evidence:
            return None
        newer = max(real, key=lambda each: each.closeness)
        known = islice(filter(self._learnt, self.labelled), 1)
        if any(each.closeness >= newer.closeness for each in known):
            return None
        return None if found.called and found.best_guess == newer.label else newer

    def _labelled_since(self) -> Iterator[str]:
        state = self.view.state
        for action in reversed(state.log[self.view.model.revision :]):
            yield from (event.record for event in action.events if event.record in state.evidence)

    def _learnt(self, labelled: Hit) -> bool:
        row = self.view.row(labelled.record.id)
        return row >= 0 and self.view.names[self.view.model.y[row]] == labelled.label

    def _at(self, rows: Sequence[int] | Indices) -> list[Hit]:
        return self._named([self.view.record_at(row).id for row in rows if row >= 0])

    def _named(self, ids: Sequence[str]) -> list[Hit]:
        view = self.view
        return [
            hit(view, self.found.record, view.records[other], self.distances.get(other))
            for other in ids
            if other != self.own_id and other not in view.state.excluded
        ]

    def _candidate(self, name: str) -> Candidate:
        view, hinted, chance = self.view, name == self.found.hint, self.chances.get(name)

        def inside(label: str) -> bool:
            return levels.within(label, name, view.settings.levels)

        numbers = [number for number, label in enumerate(view.names) if inside(label)]
        learnt = np.flatnonzero(np.isin(view.model.y, numbers))
        unseen = [each for each in self.unseen if inside(each.label)]
        members = _distinct(self.labelled + unseen + self._at(learnt[:_POOL]))
        members = [each for each in members if each.confirmed and inside(each.label)]
        members = _distinct(members[:1] + unseen[: MEMBERS - 1] + members)[:_POOL]
        if any(each.dissimilarity is None for each in (*members[:1], *unseen)):
            members[:MEMBERS] = sorted(members[:MEMBERS], key=lambda each: -each.closeness)
        if not members:  # an exemplar that nobody confirmed must not stand alone, so it is left out
            hints = view.state.hints
            alike = [each for each in self.hits if inside(hints.get(each.record.id, ""))]
            unverified = not any(map(inside, view.state.evidence.values()))
            return Candidate(name, chance, alike[:MEMBERS], hinted=hinted, unverified=unverified)
        records = [view.record_at(row) for row in learnt] + [each.record for each in members]
        lengths = [len(other.sequence) for other in records if other.id != self.own_id]
        # A fragment leaves most columns empty, so whole members go before it.
        whole = PARTIAL * min(len(self.found.record.sequence), median(lengths))
        others = _distinct(members + self._typical(members[0]))[1:]
        others.sort(key=lambda each: len(each.record.sequence) < whole)
        return Candidate(
            name,
            chance,
            [members[0], *others[: MEMBERS - 1]],
            self._exemplar(inside, members[0]),
            (min(lengths), max(lengths)),
            hinted,
        )

    def _typical(self, member: Hit) -> list[Hit]:
        """Return predicted members of a class, for when people have labelled too few.

        They are taken from around a labelled member. The record's own neighbours would agree
        with it whether or not the prediction is right.
        """
        row = self.view.row(member.record.id)
        around = self._at(self.view.model.neighbours.indices[row]) if row >= 0 else []
        alike = [each for each in around if each.label == member.label and each.source != "hint"]
        return alike[:: max(1, len(alike) // MEMBERS)][::-1]

    def _exemplar(self, inside: Callable[[str], bool], member: Hit) -> Hit | None:
        """Return the exemplar of the prototype that decided, or else of the nearest member's."""
        prototypes, row = self.view.model.fit.prototypes, self.view.row(member.record.id)
        for number in self.prototype, prototypes.assigned[row] if row >= 0 else -1:
            if number >= 0 and inside(self.view.names[prototypes.classes[number]]):
                found = self._at([prototypes.exemplars[number]])
                return next((each for each in found if each.source != "in audit"), None)
        return None

    def _between(self) -> Floats:
        """Return the dissimilarities among the record and its hits.

        The model keeps only each record's neighbours, so other pairs get their shortest path.
        """
        near, rows = self.view.model.neighbours, [self.view.row(h.record.id) for h in self.hits]
        listed = near.indices[rows][:, :, None] == np.array(rows, int)
        known = np.full((len(rows) + 1,) * 2, np.inf)
        among = np.where(listed, near.distances[rows][:, :, None], np.inf)
        known[1:, 1:] = among.min(axis=1, initial=np.inf)
        known[0, 1:] = [each.dissimilarity for each in self.hits]
        known = paths = np.minimum(known, known.T)
        for via in range(len(known)):
            paths = np.minimum(paths, paths[:, via, None] + paths[via])
        return np.where(np.eye(len(known)), 0, np.where(np.isfinite(known), known, paths))


def _distinct(hits: list[Hit]) -> list[Hit]:
    return list({each.record.id: each for each in hits}.values())
