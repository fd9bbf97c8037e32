"""Several logos over the same positions, one above the other."""

from collections.abc import Mapping, Sequence
from xml.etree import ElementTree

from ssvq.core import Kind
from ssvq.figures import svg
from ssvq.figures.logo import logo

_INK = "#777c85"  # Shows on a light and on a dark page.
_HEADING, _LONGEST_NAME = 20, 70


def stacked_logos(
    groups: Mapping[str, Sequence[str]], kind: Kind, numbers: Sequence[str], marked: Sequence[int]
) -> str:
    """Return an SVG document with each group's name above the logo of its aligned rows."""
    parts, width, top = [], 0.0, 0.0
    for name, rows in groups.items():
        heading = svg.cut(name, _LONGEST_NAME)
        drawn = logo(rows, kind, numbers=numbers, marked=marked, wrap=len(numbers), title=name)
        size = ElementTree.fromstring(drawn).attrib
        parts.append(svg.text(2, top + _HEADING - 6, heading, 'font-weight="bold"'))
        parts.append(f'<g transform="translate(0 {top + _HEADING:g})">{drawn}</g>')
        width = max(width, float(size["width"]), 12 * svg.LETTER_WIDTH * len(heading))
        top += _HEADING + float(size["height"])
    return svg.document(width, top, "".join(parts), _INK)
