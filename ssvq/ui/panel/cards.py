"""The record's card and its candidates' cards, as HTML."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ssvq.figures.colours import colour
from ssvq.project.exploring import evalue_words, name_of, percent, taxon_of
from ssvq.ui.panel.names import SOURCES, chance, class_name, identifier, warning
from ssvq.ui.widgets import drawings
from ssvq.ui.widgets.text import CONFIDENCE, CREDIBILITY, PROBABILITY, SET_B, Html, tag

if TYPE_CHECKING:
    from ssvq.curation.evidence.found import Candidate, Evidence
    from ssvq.curation.evidence.hits import Hit
    from ssvq.curation.snapshot import Snapshot


def record_card(view: Snapshot, found: Evidence) -> Html:
    """Return the record's name, the verdict with its reason, and its other columns."""
    record, taxon = found.record, taxon_of(found.record)
    name = name_of(record)
    columns = [
        tag("span", f"{column}: {value}")
        for column, value in record.extra.items()
        if column != "fragment" and value not in ("", name, taxon)
    ]
    facts = [
        tag("span.title", name, title=record.description) if name else "",
        identifier(record) if name else tag("span.title", identifier(record)),
        tag("i", taxon) if taxon else "",
        tag("span", f"length {len(record.sequence):,}") if record.sequence else "",
        warning("fragment" if record.extra.get("fragment") else ""),
        *(_decisions(view, found) if found.in_project else ()),
    ]
    drawn = view.settings.kind == "chromosome" and record.sequence
    return tag(
        "div.record",
        tag("div.row", *facts),
        _verdict(view, found),
        _grounds(view, found),
        tag("div.row.columns.faint", *columns),
        drawings.chromosome(record.sequence) if drawn and not found.candidates else "",
    )


def _decisions(view: Snapshot, found: Evidence) -> Iterator[Html]:
    record, state = found.record, view.state
    if (given := state.labels.get(record.id)) and not found.blind:
        how = "Accepted in bulk as" if given.source == "accepted" else "Labelled"
        who = ", ".join(filter(None, ["imported" * (given.source == "imported"), given.curator]))
        yield tag("span.badge", f"{how} {given.label}", f" ({who})" * bool(who), title=given.note)
    elif found.hint:
        yield warning(f"Unverified name: {found.hint}")
    for word, marks in ("parked", state.parked), ("excluded", state.excluded):
        if mark := marks.get(record.id):
            yield warning(f"{word}: {mark.note}" if mark.note else word)
    if record.set_aside:
        yield warning(f"set aside: {record.set_aside}")
    if found.reason:
        yield tag("span.badge.why", f"Why asked: {found.reason}")


def _verdict(view: Snapshot, found: Evidence) -> Html:
    if found.in_project and found.record.id in view.state.evidence:
        if not found.held_out:
            return tag("div.faint", "The probabilities leave its label out." * found.called)
        guess = class_name(view, found.held_out)
        return tag("div.verdict", "Without its label, the model's best guess is ", guess)
    if not (found.predicted or found.no_call_reason):
        return Html()
    parts = []
    if not found.called:
        parts.append(tag("span", tag("b", "No call: "), found.no_call_reason))
    if found.predicted and found.probability is not None:
        inner = found.best_guess not in ("", found.predicted)
        words = "probability " + "at least " * inner + chance(found.probability)
        odds = tag("abbr", words, title=PROBABILITY)
        lead = "Predicted: " if found.called else "Best guess: "
        parts.append(tag("span", lead, class_name(view, found.predicted), ", ", odds))
        if inner:
            parts.append(tag("span", "Too unsure to say which class below it."))
    for name, value, words in (
        ("confidence", found.confidence, CONFIDENCE),
        ("credibility", found.credibility, CREDIBILITY),
    ):
        if value is not None:
            parts.append(tag("abbr.faint", f"{name} {value:.2f}", title=words))
    if found.in_set_b:
        parts.append(tag("abbr.faint", "in set B", title=SET_B))
    if view.result and view.result.revision != found.model_step:
        parts.append(tag("span.faint", f"from the model of step {found.model_step}"))
    return tag("div.row.verdict", *parts)


def _grounds(view: Snapshot, found: Evidence) -> Html:
    """Say what the verdict rests on: the nearest labelled record, or the two regions matched."""
    nearest = {
        each.label: each.members[0]
        for each in found.candidates
        if each.members and each.members[0].confirmed
    }
    if found.second:
        first, second = (_region(view, found, label) for label in (found.best_guess, found.second))
        return tag("div.row", warning("Matches two classes"), first, "and", second)
    if not nearest:
        return Html()
    best = max(nearest.values(), key=lambda hit: hit.closeness)
    if best.by_chance and not best.by_language_model:
        return tag("div", "It aligns with none of these classes' labelled members beyond chance.")
    pair, words = best.alignment, best.likeness
    if pair and best.partial and not best.by_chance:
        words += f", over {percent(pair.a_coverage)} of this and {percent(pair.b_coverage)} of that"
    # Predictions agree with their neighbours' by design, so only labels among them are support.
    untested = len(found.hits) > 1 and not any(hit.confirmed for hit in found.hits)
    alone = f". None of its {len(found.hits)} nearest records is labelled." * untested
    lead = f"Nearest labelled: {best.record.id} ("
    return tag("div", lead, tag("b", best.label), f"), {words}", alone)


def _region(view: Snapshot, found: Evidence, label: str) -> Html:
    """Say where the record matches a class's members. A chance alignment shows no region."""
    members = [hit for each in found.candidates if each.label == label for hit in each.members]
    members += [hit for hit in found.hits if hit.label == label]
    best = max(members, key=lambda hit: hit.closeness, default=None)
    where = ", through unlabelled relatives"
    if best and best.alignment and not best.by_chance:
        start, stop = best.alignment.a_span
        where = f" at {start + 1:,} to {stop:,}"
    return tag("span", class_name(view, label), where)


def candidate_cards(view: Snapshot, found: Evidence, *, named: bool) -> Html:
    """Return a card for each candidate class, side by side."""
    cards = (_candidate(view, found, each, named) for each in found.candidates)
    return tag("div.candidates", *cards)


def _candidate(view: Snapshot, found: Evidence, candidate: Candidate, named: bool) -> Html:
    facts: list[Html] = []
    if candidate.probability is not None:
        facts.append(tag("b", f"probability {chance(candidate.probability)}"))
    if candidate.hinted or candidate.unverified:
        facts.append(warning("its unverified name" if candidate.hinted else "unverified name"))
    if candidate.label == found.second:
        facts.append(warning("matches another region"))
    if candidate.lengths and (length := len(found.record.sequence)):
        low, high = candidate.lengths
        span = f"{low:,} to {high:,}" if low < high else f"{low:,}"
        facts.append(tag("span.faint", f"labelled length {span}"))
        if not 0.8 * low <= length <= 1.25 * high:
            facts.append(warning(f"this is {length:,}"))
    parts = [tag("div", class_name(view, candidate.label)) if named else "", tag("div.row", *facts)]
    first, exemplar = next(iter(candidate.members), None), candidate.exemplar
    if first is None or not first.confirmed:
        parts.append(tag("div.faint", "No person has given this name to any other record."))
    if first:
        role = "Labelled member" if first.dissimilarity is None else "Nearest labelled"
        role = role if first.confirmed else "Same unverified name"
        if exemplar and exemplar.record.id == first.record.id:
            role, exemplar = f"{role}, and exemplar", None
        parts.append(_match(view, first, tag("b", role), bars=True))
    if exemplar:
        note = Html()
        if exemplar.confirmed and exemplar.label != candidate.label:
            note = warning(f"labelled {exemplar.label}")
        elif not exemplar.confirmed:
            note = warning(f"not confirmed ({SOURCES[exemplar.source]})")
        parts.append(_match(view, exemplar, tag("span", tag("b", "Exemplar"), " ", note)))
    edge = f"border-top-color: {colour(view.state, candidate.label)}"
    return tag("div.candidate", *parts, style=edge)


def _match(view: Snapshot, hit: Hit, role: Html, *, bars: bool = False) -> Html:
    other, pair = hit.record, hit.alignment
    who = tag("span.line", other.id, " ", tag("span.faint", name_of(other)), title=other.id)
    if hit.by_chance:
        return tag("div.hit", tag("div.row", role, tag("span.faint", hit.likeness, title=other.id)))
    parts, figures = [tag("div.row", role, who)], hit.likeness
    if pair and hit.evalue is not None:
        figures += f" · score {pair.score:g} · E {evalue_words(hit.evalue)}"
        figures += " · reverse strand" * pair.reverse
    elif other.sequence and not pair:
        figures = " · ".join(filter(None, [figures, "too long to show an alignment"]))
    flaw = hit.flaw if bars else "partial" * hit.partial
    parts.append(tag("div.row", tag("span", figures), warning(flaw)))
    if hit.differences:
        parts.append(tag("div", "This record has ", tag("b", ", ".join(hit.differences))))
    if pair and view.settings.kind == "chromosome":
        parts.append(drawings.edit_path(pair, hit.query.sequence, other.sequence))
    elif pair and hit.evalue is None:
        parts.append(drawings.alignment(pair))
    elif pair and bars:
        parts.append(drawings.coverage(pair, len(hit.query.sequence), len(other.sequence)))
    return tag("div.hit", *parts)
