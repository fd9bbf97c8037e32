"""Lists of hits: BLAST, DIAMOND and MMseqs2 tabular output, or `ID, ID, value`."""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterable
from itertools import chain, islice, pairwise

import numpy as np
from numpy.typing import NDArray

from ssvq.core import GivenProximity, InputError, Record, Records
from ssvq.io import limits
from ssvq.io.ids import OTHER_CASE, IdIndex, visible
from ssvq.io.receipt import Receipt, asking, choices, counted, quoted, refuse
from ssvq.io.tables.columns import column_key, distinct_names, find_column
from ssvq.io.tables.numbers import LARGEST, NumberReader, is_missing, is_number
from ssvq.io.tables.rows import Row, Table

_STANDARD_WIDTH = 12
_JUDGED_ROWS = 1000
_QUERY = re.compile(r"(q|qseq|query)(id|acc|accver|gi)?")
_SUBJECT = re.compile(r"(s|sseq|subject|target)(id|acc|accver|gi)?")
_SCORE = re.compile(r"bitscore|bits")
_NO_HIT = "*"
"""DIAMOND's subject for a query that found nothing."""

_FIELDS = re.compile(r"^# Fields: (.*)", re.MULTILINE)
_LONE_QUERY = re.compile(r"^# Query: (\S+).*\n# Database: .*\n# 0 hits found.*", re.MULTILINE)


def spell_out_comments(text: str) -> str:
    """Make rows of the comments in which BLAST and DIAMOND name columns and queries with no hit.

    Every line keeps its number.
    """
    fields = _FIELDS.search(text) if text.startswith("#") else None
    if not fields:
        return text
    header = fields[1].replace(", ", "\t")
    body = _LONE_QUERY.sub(rf"\1\t{_NO_HIT}\n\n", text)
    return header + body[body.find("\n") :]


def is_hits(head: list[Row]) -> bool:
    """Tell whether rows start with two IDs. A second cell that is a number may still be an ID."""
    if _named(_SCORE, head[0]) is not None:
        return True
    if len(head[0].cells) < 3 or not head[0].cells[0].strip():
        return False
    words = max(
        sum(not (is_number(row.cell(at)) or is_missing(row.cell(at))) for row in head[1:])
        for at in (1, 2)
    )
    repeats = len({row.cells[0] for row in head}) < len(head)
    return 2 * words >= len(head) - 1 or (repeats and _width(head[0]) in (3, _STANDARD_WIDTH))


def read_hits(table: Table, similarity: bool, score: str | None, receipt: Receipt) -> Records:
    """Read the best value of each pair. `score` names the column of values, if it was chosen."""
    head = list(islice(table.rows, _JUDGED_ROWS))
    first, width = head[0], _width(head[0])
    at_query, at_subject, at_value = _columns(table.name, head, similarity, score)
    has_header = not is_number(first.cell(at_value)) and not is_missing(first.cell(at_value))
    # No search writes a bit score to three decimal places.
    numbers = NumberReader(table.name, points_may_group=table.delimiter == ";" or width > 3)
    ids: dict[str, int] = {}
    ends, values, problems = array("q"), array("d"), []
    for row in chain(head, table.rows):
        if has_header and row.cells == first.cells:
            continue
        query, subject = visible(row.cell(at_query)), visible(row.cell(at_subject))
        if row.cells[1:] == [_NO_HIT]:
            query, subject = visible(row.cells[0]), _NO_HIT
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

    names, numbered = _one_id_each(list(ids), np.array(ends, np.int64).reshape(-1, 2), receipt)
    pairs, scores = _best_of_each_pair(numbered, values, len(names), similarity)
    _check_meaning(table.name, pairs, scores, similarity)
    receipt.facts += [
        f"{table.name}: {counted(len(names), 'record')} (a list of hits; values from column "
        f"{at_value + 1}).",
        f"Kept the best hit of each of {counted(len(pairs), 'pair')}; others count as unrelated.",
    ]
    given = GivenProximity("hits", scores, pairs, similarity)
    return Records("matrix", [Record(name) for name in names], given)


def _one_id_each(
    names: list[str], ends: NDArray[np.int64], receipt: Receipt
) -> tuple[list[str], NDArray[np.int64]]:
    """Join a subject to the query that it is another name of, as after `-parse_seqids`.

    A name that occurs on both sides is spelt one way throughout, and so is joined to no other.
    """
    queries, subjects = (set(np.unique(side).tolist()) for side in ends.T)
    number = {name: at for at, name in enumerate(names) if at not in subjects}
    index, own = IdIndex(number), np.arange(len(names))
    claims = defaultdict(list)
    for at in sorted(subjects - queries):
        ids, rule = index.find(names[at])
        if len(ids) == 1 and (rule != OTHER_CASE or ids[0][-1] == names[at][-1]):
            claims[ids[0]].append(at)
    joined = {found[0]: query for query, found in claims.items() if len(found) == 1}
    for at, query in joined.items():
        own[at] = number[query]
    if joined:
        at, query = next(iter(joined.items()))
        receipt.facts.append(
            f"Matched {counted(len(joined), 'subject')} to a query by a field of the ID, such as "
            f"{quoted(names[at])} for {query}."
        )
    kept, renumbered = np.unique(own, return_inverse=True)
    return [names[at] for at in kept], renumbered[ends]


def _best_of_each_pair(
    ends: NDArray[np.int64], values: Iterable[float], size: int, similarity: bool
) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    pairs, scores = np.sort(ends, axis=1), np.array(values)
    order = np.argsort(-scores if similarity else scores, kind="stable")
    order = order[~np.isnan(scores[order])]
    _, best = np.unique(pairs[order] @ [size, 1], return_index=True)
    return pairs[order[best]], scores[order[best]]


def _check_meaning(
    name: str, pairs: NDArray[np.int64], scores: NDArray[np.float64], similarity: bool
) -> None:
    """Refuse values whose self hits show that they run the other way."""
    if not len(scores):
        raise InputError(f"{name}: the list has no hits.")
    itself = pairs[:, 0] == pairs[:, 1]
    own, others = scores[itself], scores[~itself]
    if not similarity and own.max(initial=0) > 1e-3 * scores.max():
        raise asking(
            "values", f"{name}: a record's distance to itself is not 0. Are these similarities?"
        )
    if similarity and len(own) and len(others) and 0 <= np.median(own) < 1e-3 * others.max():
        raise asking(
            "values",
            f"{name}: records score next to nothing against themselves, as with distances "
            "or E-values. From a search, give bit scores.",
        )


def _width(row: Row) -> int:
    """Count the cells up to the last filled one."""
    width = len(row.cells)
    while not row.cells[width - 1].strip():
        width -= 1
    return width


def _named(pattern: re.Pattern[str], row: Row) -> int | None:
    keys = map(column_key, row.cells)
    return next((at for at, key in enumerate(keys) if pattern.fullmatch(key)), None)


def _columns(
    name: str, head: list[Row], similarity: bool, score: str | None
) -> tuple[int, int, int]:
    """Return the columns of the two IDs and of the value, or ask for the value's."""
    first, last = head[0], next((row for row in head[::-1] if _NO_HIT not in row.cells), head[0])
    at_query, at_subject, at_score = (_named(names, first) for names in (_QUERY, _SUBJECT, _SCORE))
    if score:
        at_score = find_column(name, distinct_names(first.cells), score, "score_column")
    elif at_score is None and _width(first) <= 3:
        return 0, 1, 2
    elif at_score is None and _is_standard(head):
        at_score = _STANDARD_WIDTH - 1
    if at_score is None:
        raise asking(
            "score_column",
            f"{name}, line {first.line}: cannot tell which column holds the score. Choose it, by "
            f"name or by number from 1, among {choices(first.cells)}.",
        )
    if not similarity and not score:
        raise asking("values", f"{name}: bit scores are similarities, not distances.")
    if at_query is None or at_subject is None:
        words = [at for at, cell in enumerate(last.cells) if not is_number(cell)]
        numbered = is_number(last.cell(0)) or len(words) < 2
        at_query, at_subject = (0, 1) if numbered else words[:2]
    if at_score in (at_query, at_subject):
        raise asking("score_column", f"{name}: the column of scores cannot be one of the IDs.")
    return at_query, at_subject, at_score


def _is_standard(head: list[Row]) -> bool:
    """Confirm BLAST's standard columns: seven whole numbers, an E-value, and a score to match."""
    rows = [row for row in head if row.cell(1) != _NO_HIT]
    rows = [row for row in rows if is_number(row.cell(10)) and is_number(row.cell(11))]
    whole = re.compile(r"(\d+|-1)(\.0)?")
    if not rows or not all(whole.fullmatch(rows[0].cell(at).strip()) for at in range(3, 10)):
        return False
    numbers = NumberReader("")
    hits = [(row.cells[0], numbers.read(row.line, row.cells[10:12])) for row in rows]
    agree = [
        (e - other_e) * (bits - other_bits) < 0
        for (query, (e, bits)), (other, (other_e, other_bits)) in pairwise(hits)
        if query == other and max(e, other_e) > 100 * min(e, other_e)
    ]
    has_evalues = min(e for _, (e, _) in hits) < 1 <= max(bits for _, (_, bits) in hits)
    return has_evalues and sum(agree) >= 0.9 * len(agree)
