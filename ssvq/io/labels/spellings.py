"""Bringing the spellings of one class together."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection
from statistics import median

from ssvq.core import class_key
from ssvq.core.errors import Message
from ssvq.core.levels import split
from ssvq.io.labels.placeholders import is_unnamed_level
from ssvq.io.receipt import Receipt, capped, choices, quoted

_NUMBER = r"\d+(?:\.\d+)?(?:e[-+]?\d+)?"
_RANGE = r"\d+ ?(?:[-\u2013:]|\.\.) ?\d+"
# Figures in brackets that end a name, or one level or domain of it.
_BRACKET = re.compile(
    r"(?<=\S) ?[(\[]((?:[a-z][a-z -]{0,12}[=:] ?)?"
    rf"(?:{_RANGE}(?:, ?{_RANGE})*|{_NUMBER} ?%?))[)\]]"
    r"(?= ?(?:$|[;,+|>:(\[]))",
    re.IGNORECASE,
)
_SURELY_A_FIGURE = re.compile(r"[%=]|\de[-+]?\d|^0\.|^1\.0+$|\.\.|[-\u2013:] ?\d{3}|[a-z]:", re.I)
_GENE_STEM = re.compile(r"[A-Za-z][a-z]{2}\(")
_LOWEST_USUAL_SCORE = 20


def without_figures(labels: Collection[str]) -> dict[str, str]:
    """Map the labels that end in bracketed scores or coordinates to their bare names.

    A small whole number or range may be part of a name, as in `tet(32)` or `Angiotensin (1-7)`.
    It is dropped only where a program has put one on most of the column.
    """
    figures = {label: found for label in labels if (found := _BRACKET.findall(label))}
    last = [int(re.findall(r"\d+", found[-1])[-1][:9]) for found in figures.values()]
    bare = {label: _BRACKET.sub("", label) for label in figures}
    concerned = {*bare, *bare.values()}.intersection(labels)
    by_program = (
        2 * len(concerned) > len(labels)
        and median(last) >= _LOWEST_USUAL_SCORE
        and not all(_GENE_STEM.match(label) and figures[label][0].isdigit() for label in figures)
    )
    return {
        label: name
        for label, name in bare.items()
        if by_program or any(map(_SURELY_A_FIGURE.search, figures[label]))
    }


def known_path(label: str, separator: str, keep_placeholders: bool) -> str:
    """Return a path without spaces around its separators, and down to its last named level."""
    levels = split(label, separator)
    while len(levels) > 1 and not keep_placeholders and is_unnamed_level(levels[-1]):
        levels.pop()
    return separator.join(levels)


def one_spelling(counts: Counter[str], keep_case: bool, receipt: Receipt) -> dict[str, str]:
    """Map each spelling to the commonest one of its class; in a tie, to a plain one."""
    groups = defaultdict(list)
    for text in sorted(counts, key=lambda text: (-counts[text], not text.isascii())):
        groups[re.sub(r" ?; ?", ";", class_key(text, keep_case))].append(text)
    by_case, by_type = [], []
    for texts in (texts for texts in groups.values() if len(texts) > 1):
        line = f"Read as one class, {quoted(texts[0])}: {choices(texts)}."
        if len({class_key(text, keep_case=True).replace(" ", "") for text in texts}) > 1:
            by_case.append(Message(f"{line} They can be kept apart by case.", "keep_case"))
        else:
            by_type.append(line)
    receipt.warnings += capped(by_case)
    receipt.facts += capped(by_type)
    return {text: texts[0] for texts in groups.values() for text in texts}
