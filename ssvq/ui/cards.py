"""A record and the evidence about it, as HTML."""

from urllib.parse import quote

from ssvq.core import Record
from ssvq.curation.evidence.links import database_link
from ssvq.curation.evidence.record import Candidate, Evidence, Hit
from ssvq.curation.export.table import status
from ssvq.curation.snapshot import Snapshot
from ssvq.figures.colours import colour
from ssvq.ui import drawings
from ssvq.ui.text import CONFIDENCE, CREDIBILITY, SET_B, Html, tag

PARTIAL = 0.7
"""A match that covers less of either sequence is flagged."""


def class_name(view: Snapshot, label: str) -> Html:
    return tag("b", tag("span.swatch", style=f"background: {colour(view.state, label)}"), label)


def title(record: Record) -> str:
    return record.extra.get("name") or record.description


def identifier(record: Record) -> Html:
    link = database_link(record.id)
    if link is None:
        return tag("span", tag("span.id", record.id))
    site, address, accession = link
    anchor = tag("a", f"{site} ↗", href=address + quote(accession), target="_blank")
    return tag("span", tag("span.id", record.id), " ", anchor)


def record_card(view: Snapshot, evidence: Evidence, showing: str = "") -> Html:
    """`showing` is the token by which keys.js tells that a new question has appeared."""
    record, state = evidence.record, view.state
    facts = [identifier(record)]
    if organism := record.extra.get("organism"):
        facts.append(tag("i", organism))
    if record.sequence:
        facts.append(tag("span", f"length {len(record.sequence):,}"))
    if record.extra.get("fragment"):
        facts.append(tag("span.badge.warning", "fragment"))
    if evidence.reason:
        facts.append(tag("span.badge.why", f"Why asked: {evidence.reason}"))
    if (given := state.labels.get(record.id)) and record.id not in view.blind:
        words = f"Labelled {given.label} ({given.source}, {given.curator})"
        facts.append(tag("span.badge", words))
    if standing := status(state, record):
        aside = state.parked.get(record.id) or state.excluded.get(record.id)
        note = f": {aside.note}" if aside and aside.note else ""
        facts.append(tag("span.badge.warning", standing + note))
    columns = [
        tag("span", f"{name}: {value}")
        for name, value in record.extra.items()
        if name not in ("name", "organism", "fragment") and value != organism
    ]
    return tag(
        "div.record",
        tag("div.title", title(record) or record.id, title=record.description),
        tag("div.row", *facts),
        tag("div.row.columns.faint", *columns),
        _verdict(view, evidence),
        **({"data_ssvq_showing": showing} if showing else {}),
    )


def _verdict(view: Snapshot, evidence: Evidence) -> Html:
    if not evidence.predicted:
        return Html()
    if evidence.record.id in view.state.evidence:
        return tag("div.faint", "Beside its own class are the two that it resembles most.")
    if evidence.called:
        call = tag("span", "Predicted: ", class_name(view, evidence.predicted))
    else:
        call = tag("span", tag("b", "No call:"), " it resembles no labelled class")
    return tag(
        "div.row.verdict",
        call,
        tag("abbr", f"confidence {evidence.confidence:.2f}", title=CONFIDENCE),
        tag("abbr", f"credibility {evidence.credibility:.2f}", title=CREDIBILITY),
        tag("abbr", "in set B", title=SET_B) if evidence.in_set_b else "",
    )


def candidate_card(view: Snapshot, record: Record, candidate: Candidate, *, named: bool) -> Html:
    facts = [tag("div.line", class_name(view, candidate.label))] if named else []
    if candidate.p_value is None:
        facts.append(tag("span", "new to the model"))
    else:
        words = "The lower the p-value, the more firmly this class is ruled out."
        facts.append(tag("span", f"p-value {candidate.p_value:.2f}", title=words))
    if record.sequence:
        (low, high), length = candidate.lengths, len(record.sequence)
        span = f"{low:,} to {high:,}" if low < high else f"{low:,}"
        facts.append(tag("span", f"labelled length {span}"))
        if not 0.8 * low <= length <= 1.25 * high:
            facts.append(tag("span.badge.warning", f"this is {length:,}"))
    return tag(
        "div.candidate",
        tag("div.row", *facts),
        *(_hit(view, record, hit) for hit in candidate.hits),
        style=f"border-top-color: {colour(view.state, candidate.label)}",
    )


def neighbour_card(view: Snapshot, record: Record, hit: Hit) -> Html:
    return tag("div.candidate", _hit(view, record, hit))


def _hit(view: Snapshot, record: Record, hit: Hit) -> Html:
    other, pair = hit.record, hit.alignment
    parts = [
        tag("div.line", tag("b", hit.role), " ", other.id, title=other.id),
        tag("div.line.faint", other.description, title=other.description),
    ]
    if pair is None:
        if hit.dissimilarity is not None:
            parts.append(tag("div", f"dissimilarity {hit.dissimilarity:.3g}"))
        parts.append(tag("div.faint", "Too long to show an alignment." if record.sequence else ""))
    elif view.settings.kind == "chromosome":
        parts.append(tag("div", f"edit distance {pair.score:g}"))
        parts.append(drawings.edit_path(pair, record.sequence, other.sequence))
    elif (chance := pair.evalue(view.records.residues)) is None:
        parts.append(tag("div", f"edit distance {pair.score:g} · {pair.identity:.0%} identical"))
        parts.append(drawings.alignment(pair))
    else:
        flag = "may be chance" if chance > 0.01 else ""
        flag = flag or ("partial" if min(pair.a_coverage, pair.b_coverage) < PARTIAL else "")
        evalue = f"{chance:,.0f}" if chance >= 1 else f"{chance:.1g}"
        figures = f"{pair.identity:.0%} identical · score {pair.score:g} · E {evalue}"
        parts += [
            tag(
                "div.row",
                tag("span", figures + " · reverse strand" * pair.reverse),
                tag("span.badge.warning", flag) if flag else "",
            ),
            drawings.coverage(pair, len(record.sequence), len(other.sequence)),
            drawings.alignment(pair),
        ]
    return tag("div.hit", *parts)


def details(evidence: Evidence) -> Html:
    """The whole header, the sequence, and each alignment in full."""
    record = evidence.record
    parts = [
        tag("div", f"{record.id} {record.description}"),
        tag("div.letters.sequence", record.original),
    ]
    groups = [(f"{each.label}: ", each.hits) for each in evidence.candidates]
    for prefix, hits in groups or [("", evidence.neighbours)]:
        for hit in hits:
            if hit.alignment:
                parts.append(tag("div.hit", tag("b", prefix, hit.role), f" {hit.record.id}"))
                parts.append(drawings.alignment_in_blocks(hit.alignment))
    return tag("div", *parts)
