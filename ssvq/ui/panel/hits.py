"""The list of a record's nearest records, and their tree."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ssvq.figures import svg
from ssvq.figures.colours import NO_CLASS, colour
from ssvq.figures.tree import tree_svg
from ssvq.project.exploring import evalue_words, name_of, percent, taxon_of
from ssvq.ui.panel.names import standing
from ssvq.ui.widgets import drawings
from ssvq.ui.widgets.text import Html, counted, tag

if TYPE_CHECKING:
    from ssvq.curation.evidence.found import Evidence
    from ssvq.curation.evidence.hits import Hit
    from ssvq.curation.snapshot import Snapshot


def with_tree(view: Snapshot, found: Evidence) -> Html:
    """Return the whole hit list, with the tree beside it or, on a narrow page, below."""
    return tag("div.beside", listing(view, found.hits), _tree(view, found))


def listing(view: Snapshot, hits: Sequence[Hit]) -> Html:
    """Return a table of hits, under a line that counts their classes."""
    if not hits:
        return Html()
    real = [hit for hit in hits if hit.by_language_model or not hit.by_chance]
    counts = Counter(hit.label for hit in real if hit.label and hit.source != "hint")
    people = Counter(hit.label for hit in real if hit.confirmed)
    tally = [
        f"{count} {label} ({people[label] or 'none'} labelled)"
        for label, count in counts.most_common(3)
    ]
    tally += [f"{len(hits) - len(real)} no better than chance"] * (len(real) < len(hits))
    heading = tag("b", counted(len(hits), "nearest record"))
    rows = [
        tag("tr", tag("td", record_name(hit)), tag("td", standing(view, hit)), *figures(view, hit))
        for hit in hits
    ]
    return tag(
        "div.hits",
        tag("div.row", heading, tag("span.faint", " · ".join(tally))),
        table(["Record", "Class", *headings(view)], rows),
    )


def table(names: Sequence[str], rows: Sequence[Html]) -> Html:
    """Return rows under a row of headings."""
    return tag("table.hit-table", tag("tr", *(tag("th", name) for name in names)), *rows)


def record_name(hit: Hit) -> Html:
    """Return a hit's ID, name and organism on one line, with its differences below."""
    record = hit.record
    words = " · ".join(filter(None, [name_of(record), taxon_of(record)]))
    whole = f"{record.id} {record.description}"
    line = tag("div.line", record.id, " ", tag("span.faint", words), title=whole)
    return tag("div", line, tag("div.changes", ", ".join(hit.differences or ())))


def headings(view: Snapshot) -> list[str]:
    """Return the headings of the cells that `figures` gives."""
    return {
        "chromosome": ["Edit distance", "Bands"],
        "string": ["Edit distance"],
        "matrix": ["Dissimilarity"],
    }.get(view.settings.kind, ["Identity", "Covers this / hit", "E-value"])


def figures(view: Snapshot, hit: Hit) -> list[Html]:
    """Return the cells that say how well a hit matches."""
    pair = hit.alignment
    if view.settings.kind == "matrix":
        return [tag("td.figure", "" if hit.dissimilarity is None else f"{hit.dissimilarity:.3g}")]
    if pair is None or hit.by_chance:
        words = hit.likeness if pair else "too long to align here"
        return [tag("td.figure.faint", words, colspan=str(len(headings(view))))]
    if hit.evalue is None:
        cells = [tag("td.figure", f"{pair.score:g}")]
        if view.settings.kind == "chromosome":
            cells.append(tag("td", drawings.chromosome(hit.record.sequence, to_scale=True)))
        return cells
    covers = f"{percent(pair.a_coverage)} / {percent(pair.b_coverage)}" + " reverse" * pair.reverse
    return [
        tag("td.figure", percent(pair.identity)),
        tag("td.figure", tag("span.badge.warning", covers) if hit.partial else covers),
        tag("td.figure", evalue_words(hit.evalue)),
    ]


def _tree(view: Snapshot, found: Evidence) -> Html:
    tree, hits = found.tree
    if len(hits) < 2:
        return Html()
    names = ["This record"]
    for hit in hits:
        label = svg.cut(hit.label, 22) + "?" * (not hit.confirmed)
        if not hit.label:
            label = f"({svg.cut(name, 22)})" if (name := name_of(hit.record)) else ""
        names.append(f"{svg.cut(hit.record.id, 26)}  {label}")
    colours = [colour(view.state, hit.label) if hit.label else NO_CLASS for hit in hits]
    ink = drawings.ink()
    picture = tree_svg(tree, names, [ink, *colours], width=150, bold=0, ink=ink)
    unit = "dissimilarity" if found.between is not None else "substitutions per site"
    return tag(
        "div.tree",
        tag(
            "div.row",
            tag("b", "Distance tree"),
            tag("span.faint", "? marks a class that no person gave"),
        ),
        drawings.image(picture, f"A distance tree of the nearest records. The bar is in {unit}."),
    )
