"""The map as a plain figure, and where class names go on it."""

from collections.abc import Mapping, Sequence
from html import escape

import numpy as np

from ssvq.core import Floats, Indices
from ssvq.figures import svg
from ssvq.figures.colours import NO_CLASS

MOST_NAMED = 60
"""Only this many classes, the largest, are named on a map or in its legend."""
_SIDE = 720
_NAME_LETTERS = 32


def members_by_size(labels: Sequence[str]) -> dict[str, Indices]:
    """Return the places of each label's points, the commonest label first. "" is no label."""
    found: dict[str, list[int]] = {}
    for at, label in enumerate(labels):
        if label:
            found.setdefault(label, []).append(at)
    return {name: np.array(found[name]) for name in sorted(found, key=lambda n: -len(found[n]))}


def name_place(points: Floats) -> tuple[float, float]:
    """Return where a name goes: at the top of the cluster in the middle of its points."""
    centre = points[np.abs(points - np.median(points, axis=0)).sum(axis=1).argmin()]
    return float(centre[0]), float(points[np.abs(points - centre).max(axis=1) < 0.08, 1].max())


def _place_names(
    points: Floats, members: Mapping[str, Indices], letter: float, line: float
) -> list[tuple[str, float, float]]:
    """Put each class's name above its main cluster, leaving out names that would overlap.

    `letter` and `line` are the width of a letter and the height of a line, in the map's units.
    """
    placed: list[tuple[str, float, float]] = []
    for name in list(members)[:MOST_NAMED]:
        words, (x, y) = svg.cut(name, _NAME_LETTERS), name_place(points[members[name]])
        if all(
            abs(x - across) > (len(words) + len(other)) * letter / 2 or abs(y - up) > line
            for other, across, up in placed
        ):
            placed.append((words, x, y))
    return placed


def map_svg(points: Floats, labels: Sequence[str], colours: Mapping[str, str]) -> str:
    """Draw the map, with coloured points above grey ones and a legend of the largest classes.

    Parameters
    ----------
    points
        (n, 2) places within the unit circle.
    labels
        Each point's class, or "" for none.
    colours
        Each class's colour.
    """
    scale, members = _SIDE / 2 - 40, members_by_size(labels)
    pixels = np.rint(_SIDE / 2 + scale * np.reshape(points, (-1, 2)) * [1, -1]).astype(int)
    size = np.clip(250 / np.sqrt(len(labels) + 1), 2.5, 7)
    grey = np.flatnonzero([not label for label in labels])
    parts = ['<rect width="100%" height="100%" fill="#ffffff"/>']
    for name, own in {"": grey, **members}.items():
        # A stroke of no length with round ends is the shortest way to write a dot.
        dots = "".join(f"M{x} {y}h0" for x, y in sorted(set(map(tuple, pixels[own].tolist()))))
        paint = f'stroke="{escape(colours.get(name, NO_CLASS))}" opacity="{0.9 if name else 0.4}"'
        parts.append(f'<path d="{dots}" {paint} stroke-width="{size:.1f}" stroke-linecap="round"/>')
    style = 'text-anchor="middle" font-size="11"'
    for name, x, y in _place_names(points, members, 11 * svg.LETTER_WIDTH / scale, 13 / scale):
        parts.append(svg.text(_SIDE / 2 + scale * x, _SIDE / 2 - scale * y - 7, name, style))
    legend = [
        (f"{svg.cut(name, _NAME_LETTERS)} ({len(members[name]):,})", colours.get(name, NO_CLASS))
        for name in list(members)[:MOST_NAMED]
    ]
    if len(members) > MOST_NAMED:
        legend.append((f"and {len(members) - MOST_NAMED:,} smaller classes", "none"))
    if len(grey):
        legend.append((f"no label ({len(grey):,})", NO_CLASS))
    for place, (words, colour) in enumerate(legend, 1):
        parts.append(svg.dot(_SIDE + 30, 15 * place, 4, colour))
        parts.append(svg.text(_SIDE + 40, 15 * place + 4, words))
    widest = max((len(words) for words, _ in legend), default=0)
    width = _SIDE + 50 + 12 * svg.LETTER_WIDTH * widest
    return svg.document(width, max(_SIDE, 15 * len(legend) + 15), "".join(parts))
