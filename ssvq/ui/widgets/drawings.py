"""Alignments, coverage and chromosomes as light HTML and SVG, quick enough for every key press."""

from __future__ import annotations

import re
from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate, groupby
from typing import TYPE_CHECKING

import numpy as np
import streamlit as st

from ssvq.core import Floats
from ssvq.project.exploring import banding, percent
from ssvq.ui.widgets.text import Html, tag

if TYPE_CHECKING:
    from ssvq.proximity import PairAlignment

_MARK_COLOURS = {"|": "#30a05066", "+": "#f8b84866", " ": "#d0082830"}
ALIGNMENT_KEY = "Green: identical. Amber: similar. Red: a gap."
PATH_KEY = "Darker bands are denser. Green joins equal bands, amber unequal; red marks a gap."
_BLOCK = 90
_BAND_PIXELS = 2

Patch = tuple[int, int, int, str]
"""A row, a first column, a number of columns and their colour."""


def ink() -> str:
    """Return the colour of text in the page's theme, which an image cannot inherit."""
    return "#f0f0f0" if st.context.theme.type == "dark" else "#222222"


def _address(svg: str) -> str:
    """Return SVG as an image's address, since Streamlit strips inline SVG."""
    return f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"


def image(svg: str, words: str) -> Html:
    """Return a whole SVG document as an image that `words` describe."""
    return tag("img", src=_address(svg), alt=words, title=words)


def _stretched(width: float, height: float, body: str) -> str:
    return _address(
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" '
        f'preserveAspectRatio="none">{body}</svg>'
    )


def painted(rows: Sequence[str], patches: Iterable[Patch]) -> Html:
    """Return rows of letters over coloured patches. One image is far cheaper than many spans."""
    shapes = defaultdict(list)
    for row, start, size, colour in patches:
        shapes[colour].append(f"M{start} {row}h{size}v1h-{size}z")
    body = "".join(f'<path fill="{fill}" d="{"".join(parts)}"/>' for fill, parts in shapes.items())
    background = f"background-image: url({_stretched(len(rows[0]), len(rows), body)})"
    return tag("div.letters.painted", "\n".join(rows), style=background)


def ruler(length: int) -> str:
    """Return a line of text with every tenth position's number ending at that position."""
    return "".join(str(at).rjust(10) for at in range(10, length + 1, 10)).ljust(length)


def _painted(pair: PairAlignment, columns: slice) -> Html:
    patches = [
        (row, run.start(), len(run[0]), colour)
        for mark, colour in _MARK_COLOURS.items()
        for run in re.finditer(f"[{mark}]+", pair.marks[columns])
        for row in (0, 1)
    ]
    return painted([pair.top[columns], pair.bottom[columns]], patches)


def alignment(pair: PairAlignment) -> Html:
    """Return a pair's alignment on one line that scrolls."""
    return tag("div.scroll", _painted(pair, slice(None)), title=ALIGNMENT_KEY)


def alignment_in_blocks(pair: PairAlignment) -> Html:
    """Return a pair's alignment in blocks, each after the positions of its first letters."""
    blocks = []
    a, b = pair.a_span[0] + 1, pair.b_span[1] if pair.reverse else pair.b_span[0] + 1
    for start in range(0, len(pair.marks), _BLOCK):
        columns = slice(start, start + _BLOCK)
        blocks.append(tag("div.block", tag("div.letters", f"{a}\n{b}"), _painted(pair, columns)))
        a += len(pair.top[columns].replace("-", ""))
        b += len(pair.bottom[columns].replace("-", "")) * (-1 if pair.reverse else 1)
    return tag("div.scroll", *blocks)


def coverage(pair: PairAlignment, a_length: int, b_length: int) -> Html:
    """Draw both sequences to one scale, so that a match over one domain looks like one."""
    cells = []
    for name, length, (start, stop) in (
        ("this", a_length, pair.a_span),
        ("hit", b_length, pair.b_span),
    ):
        share = (stop - start) / length
        matched = tag("span", style=f"left: {start / length:.1%}; width: {share:.1%}")
        width = f"width: {length / max(a_length, b_length):.1%}"
        track = tag("span.track", matched, style=width, title=f"{start + 1} to {stop}")
        words = f"{percent(share)} of {length:,}"
        cells += [tag("span", name), tag("span", track), tag("span", words)]
    return tag("div.coverage", *cells)


def _bands(string: str, top: int, left: float = 0) -> str:
    density = banding(string)
    greys = 235 - 180 * (density - density.min()) // max(np.ptp(density), 1)
    shapes, at = defaultdict(list), left
    for grey, run in groupby(greys.tolist()):
        size = len(list(run))
        shapes[grey].append(f"M{at} {top}h{size + 0.1}v10H{at}z")
        at += size
    return "".join(
        f'<path d="{"".join(parts)}" fill="rgb({grey},{grey},{grey})"/>'
        for grey, parts in shapes.items()
    )


def _picture(width: float, height: float, body: str, size: str, words: str) -> Html:
    source = _stretched(width, height, body)
    return tag("img.picture", src=source, style=size, alt=words, title=words)


def chromosome(string: str, *, to_scale: bool = False) -> Html:
    """Draw a chromosome's bands, across the page or with every band the same width."""
    size = f"height: 14px; width: {_BAND_PIXELS * len(string)}px" if to_scale else "height: 22px"
    return _picture(len(string), 10, _bands(string, 0), size, "The banding profile")


def edit_path(pair: PairAlignment, a: str, b: str) -> Html:
    """Draw this chromosome above and the other below, each band joined to its partner."""
    width = max(len(a), len(b))
    a_left, b_left = (width - len(a)) / 2, (width - len(b)) / 2
    above = accumulate((letter != "-" for letter in pair.top), initial=a_left)
    below = accumulate((letter != "-" for letter in pair.bottom), initial=b_left)
    edges = list(zip(above, below, strict=True))
    colours = {"|": "#30a050a0", " ": "#d00828c0"}
    joins = "".join(
        f'<path d="M{x0} 10H{x1}L{y1} 22H{y0}z" fill="{colours.get(mark, "#f8b848a0")}"/>'
        for (x0, y0), (x1, y1), mark in zip(edges[:-1], edges[1:], pair.marks, strict=True)
    )
    body = _bands(a, 0, a_left) + joins + _bands(b, 22, b_left)
    return _picture(width, 32, body, "height: 60px", PATH_KEY)


def conservation(shares: Floats, letters: str, colour: str) -> Html:
    """Draw a bar from 0 to 100% above each letter of a sequence, with positions below."""
    steps = "".join(f"V{1 - share:.2f}h1" for share in shares.tolist())
    body = f'<path d="M0 0H{len(shares)}V1H0z" fill="#8882"/>'
    body += f'<path d="M0 1{steps}V1z" fill="{colour}"/>'
    words = "The share of members with the exemplar's letter, at each position"
    bars = _picture(len(shares), 1, body, f"height: 42px; width: {len(shares)}ch; margin: 0", words)
    strip = tag("div.letters", bars, f"{letters}\n", tag("span.faint", ruler(len(letters))))
    return tag("div.stack", tag("div.letters.faint", "100%\n\n  0%"), tag("div.scroll", strip))
