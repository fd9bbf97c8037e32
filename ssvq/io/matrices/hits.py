"""Lists of hits: BLAST, DIAMOND and MMseqs2 tabular output, or `ID, ID, value`."""

import re
from array import array
from collections.abc import Iterable
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from ssvq.core import GivenProximity, InputError, Record, Records
from ssvq.io import limits
from ssvq.io.ids import visible
from ssvq.io.receipt import Receipt, counted, refuse
from ssvq.io.tables.columns import column_key
from ssvq.io.tables.numbers import LARGEST, NumberReader, is_missing, is_number
from ssvq.io.tables.reading import Row, Table

_STANDARD_WIDTH = 12
_QUERY = re.compile(r"(q|qseq|query)(id|acc|accver|gi)?")
_SUBJECT = re.compile(r"(s|sseq|subject|target)(id|acc|accver|gi)?")
_SCORE = re.compile(r"bitscore|bits")
_NO_HIT = "*"
"""DIAMOND's subject for a query that found nothing."""

_FIELDS = re.compile(r"^# Fields: (.*)", re.MULTILINE)
_LONE_QUERY = re.compile(r"^# Query: (\S+).*\n# Database: .*\n# 0 hits found.*", re.MULTILINE)


def spell_out_comments(text: str) -> str:
    """BLAST and DIAMOND put column names, and queries with no hit, in comments: make them rows.

    Every line keeps its number.
    """
    fields = _FIELDS.search(text) if text.startswith("#") else None
    if not fields:
        return text
    header = fields[1].replace(", ", "\t")
    body = _LONE_QUERY.sub(rf"\1\t{_NO_HIT}\n\n", text)
    return header + body[body.find("\n") :]


def is_hits(head: list[Row]) -> bool:
    """Whether rows start with two IDs. A second cell that is a number may still be an ID."""
    if _named(_SCORE, head[0]) is not None:
        return True
    if len(head[0].cells) < 3 or not head[0].cells[0].strip():
        return False
    words = sum(not (is_number(row.cell(1)) or is_missing(row.cell(1))) for row in head[1:])
    repeats = len({row.cells[0] for row in head}) < len(head)
    return 2 * words >= len(head) - 1 or (repeats and _width(head[0]) in (3, _STANDARD_WIDTH))


def read_hits(table: Table, similarity: bool, receipt: Receipt) -> Records:
    first = next(table.rows)
    width = _width(first)
    at_query, at_subject, at_value = _columns(table.name, first, similarity)
    has_header = not is_number(first.cell(at_value)) and not is_missing(first.cell(at_value))
    # No search writes a bit score to three decimal places.
    numbers = NumberReader(table.name, points_may_group=table.delimiter == ";" or width > 3)
    ids: dict[str, int] = {}
    ends, values, problems = array("q"), array("d"), []
    for row in chain([first], table.rows):
        if has_header and row.cells == first.cells:
            continue
        query, subject = visible(row.cell(at_query)), visible(row.cell(at_subject))
        if query and subject == _NO_HIT:
            ids.setdefault(query, len(ids))
        elif len(row.cells) <= at_value or _width(row) > width or not (query and subject):
            problems.append(f"{table.name}, line {row.line}: expected {width} filled columns.")
        else:
            value = numbers.read(row.line, [row.cells[at_value]])[0]
            if abs(value) > LARGEST or (value < 0 and not similarity):
                problems.append(f"{table.name}, line {row.line}: {value:g} is out of range.")
            ends.extend((ids.setdefault(query, len(ids)), ids.setdefault(subject, len(ids))))
            values.append(value)
        limits.check_count(table.name, len(ids), limits.RECORDS, "records")
    refuse(problems + numbers.problems())

    pairs, scores = _best_of_each_pair(ends, values, len(ids), similarity)
    _check_meaning(table.name, pairs, scores, similarity)
    receipt.facts += [
        f"{table.name}: {counted(len(ids), 'record')} (a list of hits; values from column "
        f"{at_value + 1}).",
        f"Kept the best hit of each of {counted(len(pairs), 'pair')}; others count as unrelated.",
    ]
    given = GivenProximity("hits", scores, pairs, similarity)
    return Records("matrix", [Record(name) for name in ids], given)


def _best_of_each_pair(
    ends: Iterable[int], values: Iterable[float], size: int, similarity: bool
) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    pairs, scores = np.sort(np.array(ends, np.int64).reshape(-1, 2), axis=1), np.array(values)
    order = np.argsort(-scores if similarity else scores, kind="stable")
    order = order[~np.isnan(scores[order])]
    _, best = np.unique(pairs[order] @ [size, 1], return_index=True)
    return pairs[order[best]], scores[order[best]]


def _check_meaning(
    name: str, pairs: NDArray[np.int64], scores: NDArray[np.float64], similarity: bool
) -> None:
    """Self hits show which way the values run."""
    if not len(scores):
        raise InputError(f"{name}: the list has no hits.")
    itself = pairs[:, 0] == pairs[:, 1]
    own, others = scores[itself], scores[~itself]
    if not similarity and own.max(initial=0) > 1e-3 * scores.max():
        raise InputError(
            f"{name}: a record's distance to itself is not 0. Are these similarities (--values)?"
        )
    if similarity and len(own) and len(others) and 0 <= np.median(own) < 1e-3 * others.max():
        raise InputError(
            f"{name}: records score next to nothing against themselves, as with distances "
            "(--values) or E-values. From a search, give bit scores."
        )


def _width(row: Row) -> int:
    """Not counting empty cells at the end."""
    width = len(row.cells)
    while not row.cells[width - 1].strip():
        width -= 1
    return width


def _named(pattern: re.Pattern[str], row: Row) -> int | None:
    keys = map(column_key, row.cells)
    return next((at for at, key in enumerate(keys) if pattern.fullmatch(key)), None)


def _columns(name: str, first: Row, similarity: bool) -> tuple[int, int, int]:
    """The columns of the two IDs and of the value."""
    at_query, at_subject, at_score = (_named(names, first) for names in (_QUERY, _SUBJECT, _SCORE))
    if at_score is None and _width(first) <= 3:
        return 0, 1, 2
    # Length, mismatches, gaps and the four coordinates are whole numbers.
    whole = all(re.fullmatch(r"(\d+|-1)(\.0)?", first.cell(at).strip()) for at in range(3, 10))
    if at_score is None and whole and is_number(first.cell(10)) and is_number(first.cell(11)):
        at_score = _STANDARD_WIDTH - 1
    if at_query is None and at_subject is None and at_score not in (0, 1):
        at_query, at_subject = 0, 1
    if at_query is None or at_subject is None or at_score is None:
        raise InputError(
            f"{name}, line {first.line}: cannot tell which columns hold the two IDs and the "
            "score. Give BLAST's 12 standard columns, a header with 'query', 'target' and "
            "'bitscore', or three columns: ID, ID, value."
        )
    if not similarity:
        raise InputError(f"{name}: bit scores are similarities, not distances (--values).")
    return at_query, at_subject, at_score
