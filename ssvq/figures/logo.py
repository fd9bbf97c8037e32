"""Sequence logos as SVG."""

from collections.abc import Collection, Sequence
from html import escape

import numpy as np

from ssvq.core import Floats, Kind
from ssvq.figures import svg

LETTERS = {"protein": "ACDEFGHIKLMNPQRSTVWY", "nucleotide": "ACGT"}
_CHEMISTRY = {"GSTYC": "#109648", "QN": "#a040b8", "KRH": "#2878c8", "DE": "#d62839"}
_BASES = {"A": "#109648", "C": "#2878c8", "G": "#e09a10", "T": "#d62839"}
_INK = "#777c85"  # Shows on a light and on a dark page.
_LEFT, _TOP, _COLUMN, _STACK, _LINE = 30, 6, 14, 64, 94
_SMALLEST = 0.8  # Pixels; a lower letter cannot be seen.


def letter_heights(rows: Sequence[str], kind: Kind) -> Floats:
    """Return (columns, letters): each letter's share of its column's information, in bits.

    A column's information is log2(letters) less its entropy, times the share of rows that have
    a residue there. No correction is made for small samples.
    """
    letters = np.frombuffer(LETTERS[kind].encode(), np.uint8)
    text = "".join(rows).upper()
    text = text.replace("U", "T") if kind == "nucleotide" else text
    cells = np.frombuffer(text.encode(), np.uint8).reshape(len(rows), -1)
    counts = np.stack([(cells == letter).sum(axis=0) for letter in letters], axis=1)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    entropy = -(shares * np.log2(np.where(shares > 0, shares, 1))).sum(axis=1, keepdims=True)
    return (np.log2(len(letters)) - entropy) * counts / len(rows)


def logo(
    rows: Sequence[str],
    kind: Kind,
    *,
    numbers: Sequence[object] | None = None,
    marked: Collection[int] = (),
    wrap: int = 60,
    title: str = "Sequence logo",
) -> str:
    """Draw aligned sequences as a logo, and return a whole SVG document.

    Parameters
    ----------
    rows
        At least one row, all of one length, with `-` for gaps.
    kind
        "protein" or "nucleotide".
    numbers
        What to write under each column. By default every tenth column is numbered, from 1.
    marked
        The 0-based columns to shade.
    wrap
        The columns in a line.
    title
        The text for screen readers and tooltips.
    """
    heights, letters = letter_heights(rows, kind), LETTERS[kind]
    top, count = float(np.log2(len(letters))), len(heights)
    if numbers is None:
        numbers = [n if n % 10 == 0 or (n - 1) % wrap == 0 else "" for n in range(1, count + 1)]
    # Numbers under neighbouring columns need wider columns.
    dense = all(str(number) for number in numbers)
    step = max([_COLUMN, *(6 * len(str(number)) + 4 for number in numbers if dense)])
    parts = []
    for column, stack in enumerate(heights * _STACK / top):
        line, place = divmod(column, wrap)
        x, y = _LEFT + place * step, _TOP + line * _LINE + _STACK
        if place == 0:
            parts.append(_axis(y, top, min(wrap, count - column) * step))
        if column in marked:
            parts.append(f'<path d="M{x} {y}h{step}v-{_STACK}h-{step}z" fill="#f8b84855"/>')
        if text := str(numbers[column]):
            parts.append(svg.text(x + step / 2, y + 12, text))
        parts.append(_stack(stack, letters, kind, x, y, step))
    width, height = _LEFT + min(wrap, count) * step + 10, _LINE * max(1, -(-count // wrap))
    glyphs = "".join(_glyph(letter, kind) for letter in letters)
    words = escape("".join(filter(str.isprintable, title)))
    body = f'<g text-anchor="middle" font-size="10">{"".join(parts)}</g>'
    return svg.document(width, height, f"<title>{words}</title><defs>{glyphs}</defs>{body}", _INK)


def _axis(y: int, top: float, width: int) -> str:
    whole = y - _STACK * int(top) / top
    return (
        f'<path d="M{_LEFT - 5} {whole:.1f}h3V{y}h{width + 2}" fill="none" stroke="{_INK}"/>'
        f'<text x="{_LEFT - 11}" y="{whole + 4:.1f}">{int(top)}</text>'
        f'<text x="{_LEFT - 11}" y="{y + 3}">0</text>'
        f'<text transform="translate(10 {y - _STACK / 2:g})rotate(-90)">bits</text>'
    )


def _stack(heights: Floats, letters: str, kind: Kind, x: int, y: float, step: int) -> str:
    parts = []
    for number in np.argsort(heights, kind="stable"):
        if (height := heights[number]) >= _SMALLEST:
            place = f"matrix({step / 100:g} 0 0 {height / 100:.3f} {x} {y:.1f})"
            parts.append(f'<use href="#{kind[0]}{letters[number]}" transform="{place}"/>')
        y -= height
    return "".join(parts)


def _glyph(letter: str, kind: Kind) -> str:
    """Define a capital that fills a box of 100 by 100 above its origin."""
    palette = _CHEMISTRY if kind == "protein" else _BASES
    colour = next((colour for group, colour in palette.items() if letter in group), "#606670")
    stretch = "" if letter == "I" else ' textLength="100" lengthAdjust="spacingAndGlyphs"'
    if letter == "Q":  # Its tail hangs below the line.
        stretch += ' transform="matrix(1 0 0 .8 0 -20)"'
    return (
        f'<text id="{kind[0]}{letter}" x="50" text-anchor="middle" font-size="137" '
        f'font-weight="bold" fill="{colour}"{stretch}>{letter}</text>'
    )
