"""Classes, IDs and labels, written the same way wherever they appear."""

from __future__ import annotations

from typing import TYPE_CHECKING
from urllib.parse import quote

from ssvq.core import Record
from ssvq.figures.colours import colour
from ssvq.project.exploring import database_link
from ssvq.ui.widgets.text import Html, tag

if TYPE_CHECKING:
    from ssvq.curation.evidence.hits import Hit
    from ssvq.curation.snapshot import Snapshot

SOURCES = {
    "curator": "labelled",
    "imported": "labelled",
    "accepted": "accepted",
    "predicted": "predicted",
    "hint": "unverified",
    "in audit": "in the audit",
    "none": "no label",
}
"""A word for each source of a hit's class."""


def swatch(view: Snapshot, label: str, *, filled: bool = True) -> Html:
    """Return a dot in a class's colour; a ring where no person gave the label."""
    shape = "span.swatch" if filled else "span.swatch.ring"
    return tag(shape, style=f"--colour: {colour(view.state, label)}")


def class_name(view: Snapshot, label: str) -> Html:
    """Return a class's name beside its colour."""
    return tag("b", swatch(view, label), label)


def standing(view: Snapshot, hit: Hit) -> Html:
    """Return a hit's class, and whether a person gave it."""
    source = SOURCES[hit.source]
    if hit.confirmed:
        return tag("span", class_name(view, hit.label), " ", tag("span.badge.why", source))
    name = tag("span", swatch(view, hit.label, filled=False), hit.label, " ") if hit.label else ""
    return tag("span", name, tag("span.faint", source))


def identifier(record: Record) -> Html:
    """Return a record's ID, with a link to its public database where it has one."""
    link = database_link(record.id)
    if link is None:
        return tag("span", tag("span.id", record.id))
    site, address, accession = link
    anchor = tag("a", f"{site} ↗", href=address + quote(accession), target="_blank")
    return tag("span", tag("span.id", record.id), " ", anchor)


def warning(words: str) -> Html:
    """Return words on an amber badge; nothing for no words."""
    return tag("span.badge.warning", words) if words else Html()


def chance(probability: float) -> str:
    """Write an estimated probability, which is never certain, to two places."""
    return (
        ">0.99" if probability > 0.99 else "<0.01" if probability < 0.01 else f"{probability:.2f}"
    )
