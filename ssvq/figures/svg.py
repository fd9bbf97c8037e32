"""The parts that every SVG figure shares."""

import re
from html import escape

INK = "#222222"
LETTER_WIDTH = 0.62
"""A generous mean width of a letter, as a share of the font size."""
_NOT_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


def document(width: float, height: float, body: str, ink: str = INK) -> str:
    """Wrap shapes in an SVG element that works both as a file and inside a web page."""
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height:.0f}" '
        f'viewBox="0 0 {width:.0f} {height:.0f}" font-family="Arial, Helvetica, sans-serif" '
        f'font-size="12" fill="{ink}">{body}</svg>'
    )


def text(x: float, y: float, words: str, attributes: str = "") -> str:
    """Write words at a point. They are escaped, and `attributes` is not."""
    return f'<text x="{x:.1f}" y="{y:.1f}" {attributes}>{escape(_NOT_XML.sub(" ", words))}</text>'


def dot(x: float, y: float, radius: float, colour: str) -> str:
    """Draw a filled circle."""
    return f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{radius:.1f}" fill="{escape(colour)}"/>'


def cut(words: str, width: int) -> str:
    """Shorten a name in the middle, since related names often differ only at their ends."""
    return words if len(words) <= width else f"{words[: width // 2]}…{words[1 - width // 2 :]}"
