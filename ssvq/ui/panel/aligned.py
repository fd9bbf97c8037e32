"""The record aligned with its candidates' members: all together, and pair by pair."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ssvq.figures import svg
from ssvq.figures.colours import colour
from ssvq.ui.panel.names import SOURCES, class_name, standing, swatch
from ssvq.ui.widgets import drawings
from ssvq.ui.widgets.text import Html, tag

if TYPE_CHECKING:
    from ssvq.curation.evidence.columns import Stack
    from ssvq.curation.evidence.found import Evidence
    from ssvq.curation.snapshot import Snapshot

TELLING = 30
"""The most columns that are picked out."""
_KEY = (
    "A colour marks a letter that one class's members share and the other classes lack. "
    "Positions are this record's. A dot is the same letter as its own; insertions are left out. "
    "? marks a member that no person labelled."
)


def under_classes(view: Snapshot, found: Evidence) -> Html:
    """Return the record above members of each class: first the telling columns, then all."""
    if view.settings.kind in ("chromosome", "matrix") or not found.stack.blocks:
        return Html()
    stack, chosen = found.stack, sorted(found.stack.telling[:TELLING])
    depth = len(str(len(stack.sequence)))
    rows = [stack.sequence, *(row for block in stack.blocks for row in block.rows)]
    names = [tag("div", tag("b", "This record"))]
    tally = []
    for block in stack.blocks:
        for hit in block.members:
            note = "" if hit.confirmed else f" ({SOURCES[hit.source]})"
            dot = swatch(view, block.label, filled=hit.confirmed)
            words = f"{hit.record.id}, {block.label}{note}"
            name = svg.cut(hit.record.id, 22) + "?" * (not hit.confirmed)
            names.append(tag("div", dot, name, title=words))
        if marked := np.count_nonzero(block.signature):
            score = f" {block.shared.sum()} of {marked}"
            tally.append(tag("span", class_name(view, block.label), score))
    parts = [tag("div.letters", "\n" * depth, *names)]
    if chosen:
        numbers = zip(*(str(at + 1).rjust(depth) for at in chosen), strict=True)
        picked = ["".join(row[at] for at in chosen) for row in rows]
        letters = drawings.painted(picked, _paint(view, stack, chosen))
        ruler = tag("div.letters.faint", "\n".join(map("".join, numbers)))
        parts.append(tag("div.telling", ruler, letters))
    everywhere = range(len(stack.sequence))
    dotted = [
        "".join("." if own == letter else letter for own, letter in zip(rows[0], row, strict=True))
        for row in rows[1:]
    ]
    ruler = tag("div.letters.faint", "\n" * (depth - 1), drawings.ruler(len(stack.sequence)))
    letters = drawings.painted([rows[0], *dotted], _paint(view, stack, everywhere))
    parts.append(tag("div.scroll", ruler, letters))
    heading = "Columns that tell the classes apart" if chosen else "Aligned with the members"
    lead = tag("span.faint", "Of each class's own letters, this record has") if tally else ""
    return tag(
        "div.under",
        tag("div.row", tag("b", heading), lead, *tally),
        tag("div.stack", *parts),
        tag("div.faint.small", _KEY),
    )


def _paint(view: Snapshot, stack: Stack, columns: Sequence[int]) -> list[drawings.Patch]:
    """Colour each class's own letters, in its members' rows and in the record's."""
    patches, top = [], 1
    for block in stack.blocks:
        shade, signature = colour(view.state, block.label) + "90", block.signature[list(columns)]
        for place in np.flatnonzero(signature).tolist():
            at, letter = columns[place], chr(signature[place])
            rows = [line for line, row in enumerate(block.rows, top) if row[at] == letter]
            patches += [(line, place, 1, shade) for line in rows + [0] * int(block.shared[at])]
        top += len(block.rows)
    return patches


def pairs(view: Snapshot, found: Evidence) -> Html:
    """Return the whole header, the sequence, and each of the main alignments in full."""
    record = found.record
    parts = [
        tag("div", f"{record.id} {record.description}"),
        tag("div.letters.sequence", record.original),
    ]
    shown = found.hits[: 1 if found.candidates else 3]
    for each in found.candidates:
        shown += filter(None, [*each.members[:1], each.exemplar])
    for other, hit in {hit.record.id: hit for hit in shown}.items():
        if hit.alignment:
            words = tag("span.faint", hit.likeness)
            parts.append(tag("div.hit.row", tag("b", other), standing(view, hit), words))
            if not hit.by_chance:
                parts.append(drawings.alignment_in_blocks(hit.alignment))
    return tag("div", *parts)
