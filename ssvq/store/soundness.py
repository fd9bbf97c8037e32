"""Checking that the tables of an imported or archived project are consistent with each other."""

import re
from sqlite3 import Connection
from typing import get_args

from ssvq.core import MODELS, GivenProximity, Kind, Record, Source, tidy
from ssvq.store import audits, content, log, rounds
from ssvq.store.classes import ClassFacts
from ssvq.store.replay import RECORD_VERBS
from ssvq.store.rows import Damaged, expecting_sense, require
from ssvq.store.state import LabelState

_LETTERS = re.compile(r"[A-Z*]*")


def check_contents(db: Connection) -> None:
    """Raise `Damaged` unless every table makes sense, and agrees with the others."""
    with expecting_sense():
        settings, first, actions = content.settings(db), content.records(db), log.actions(db)
        every = [*first, *content.additions(db).values()]
        ids = {record.id for record in every}
        _check_settings(settings)
        for record in every:
            _check_record(record, settings.kind)
        if given := content.given(db):
            require(len(every) == len(first))
            _check_given(given, len(first))
        for revision, action in enumerate(actions, 1):
            require(action.revision == revision)
            _check_action(action, ids)
        today = content.records(db, LabelState().after(actions).record_steps)
        require(any(not record.set_aside for record in today))
        for audit in audits.audits(db):
            require(0 <= audit.revision <= len(actions) and audit.sample.keys() <= ids)
            require(_texts(*audit.sample.values(), *audits.population(db, audit.number).values()))
            require(all(isinstance(n, int) for n in (audit.population, *audit.strata.values())))
        for loading in content.receipts(db):
            require(_texts(*loading.lines) and all(_texts(a, b) for a, b in loading.inputs))
        for revision, _, *counts, _ in rounds.rounds(db):
            require(all(isinstance(count, int) for count in (revision, *counts)))


def _texts(*values: object) -> bool:
    return all(isinstance(value, str) for value in values)


def _check_settings(settings: content.Settings) -> None:
    require(_texts(settings.name, settings.content_stamp, settings.scoring.matrix or ""))
    require(
        _texts(settings.levels) and settings.kind in get_args(Kind) and settings.model in MODELS
    )
    require(isinstance(settings.seed, int) and settings.seed >= 0 and 0 < settings.error_rate < 1)


def _check_record(r: Record, kind: Kind) -> None:
    require(_texts(r.id, r.description, r.sequence, r.original, r.set_aside, *r.extra.values()))
    require(r.sequence or r.set_aside or kind == "matrix")
    require(kind not in ("protein", "nucleotide") or _LETTERS.fullmatch(r.sequence))


def _check_given(given: GivenProximity, count: int) -> None:
    shape, pairs = given.values.shape, given.pairs
    require(given.values.dtype.kind in "fiu")
    if given.form == "square":
        require(shape == (count, count))
    elif given.form == "vectors":
        require(len(shape) == 2 and shape[0] == count)
    elif given.form == "hits" and pairs is not None:
        require(len(shape) == 1 and pairs.shape == (*shape, 2) and pairs.dtype.kind in "iu")
        require(((pairs >= 0) & (pairs < count)).all())
    else:
        raise Damaged


def _check_action(action: log.Action, ids: set[str]) -> None:
    require(_texts(*action[:6]))
    require(action.undoes is None or action.undoes in range(1, action.revision))
    require(action.undoes or action.old or action.events or action.verb in ("levels", "describe"))
    require(action.verb != "redo" or action.details["step"] in range(1, action.revision))
    require(action.verb != "levels" or action.details["levels"])
    details = action.details
    require(_texts(details.get("levels", ""), details.get("class", ""), *details.get("apart", ())))
    require(_texts(*details.get("inner", ())))
    facts = ClassFacts().changed(details.get("facts", {}))
    require(_texts(facts.accession, facts.definition, *facts.references, *facts.cross_references))
    require(_texts(*facts.seed))
    require(isinstance(facts.threshold, float | None))
    verbs, sources = get_args(log.EventVerb), get_args(Source)
    for event in action.events:
        require(_texts(*event) and event.record in ids and event.verb in verbs)
        require(event.verb not in RECORD_VERBS or action.verb in RECORD_VERBS)
        if event.verb in ("label", "propose"):
            require(tidy(event.label) and event.source in sources)
