"""Users' text stays text. Whatever they wrote passes through one of these on its way to a page."""

import html
import re

from ssvq.core.wording import counted as counted


def literal(text: str) -> str:
    """Wrap text in code spans, so that Markdown and widget labels show it as it is.

    style.css makes code spans look like prose.
    """
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    # Streamlit swaps this prefix for an icon even inside code.
    lines = text.replace(":material/", ":\u2060material/").splitlines()
    return "  \n".join(f"{fence} {line} {fence}" for line in lines if line.strip())


def problem(message: object) -> str:
    """Return an error's text, ready for `st.error`."""
    return literal(str(message))


class Html(str):
    """Markup that `tag` has made, and so need not escape again."""


def tag(name: str, *children: object, **attributes: str) -> Html:
    """Build an element, escaping all but `Html`. `name` may carry classes, as in `div.card`."""
    name, *classes = name.split(".")
    if classes:
        attributes["class"] = " ".join(f"ssvq-{each}" for each in classes)
    inside = "".join(c if isinstance(c, Html) else html.escape(str(c)) for c in children if c != "")
    opening = "".join(
        f' {key.replace("_", "-")}="{html.escape(value)}"' for key, value in attributes.items()
    )
    return Html(f"<{name}{opening}>{inside}</{name}>")


def in_chart(text: str, width: int = 60) -> str:
    """Escape text for Plotly, which reads some HTML tags but would show an escaped quote."""
    return html.escape(shortened(text, width), quote=False)


def shortened(text: str, width: int) -> str:
    """Cut text in the middle, since related names often differ only at their ends."""
    return text if len(text) <= width else f"{text[: width // 2]}…{text[1 - width // 2 :]}"


PROBABILITY = "Probability: the estimated chance that the best guess is right."
CONFIDENCE = "Confidence: how firmly the second-best class is ruled out, from 0 to 1."
CREDIBILITY = (
    "Credibility: how typical the record is of its best class, from 0 to 1. "
    "A low value may mean a class that nobody has named yet."
)
SET_B = "Set B: the unlabelled records whose confidence or credibility is low."
