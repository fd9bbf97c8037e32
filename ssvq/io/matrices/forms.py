"""A curator's own proximities: telling the forms apart."""

import re
from dataclasses import replace
from itertools import chain, islice

from ssvq.core import InputError, Records
from ssvq.io.files import File, decode
from ssvq.io.matrices.features import read_features
from ssvq.io.matrices.hits import is_hits, read_hits, spell_out_comments
from ssvq.io.matrices.square import is_square, read_phylip, read_square
from ssvq.io.options import ASK_FOR_VALUES, ReadOptions
from ssvq.io.receipt import Receipt, asking
from ssvq.io.tables.reading import read_table, text_lines, text_table
from ssvq.io.tables.rows import HEAD_ROWS, Row, Table


def read_given(file: File, options: ReadOptions, receipt: Receipt) -> Records:
    """Read a matrix, a list of hits or a table of features."""
    if options.values not in ("similarity", "distance", "features"):
        raise asking("values", f"{file.name}: for a file of numbers, {ASK_FOR_VALUES}.")
    if options.kind not in (None, "matrix"):
        raise asking("kind", f"A file of numbers cannot be of the kind '{options.kind}'.")
    similarity = options.values == "similarity"
    if file.is_zip:
        table = read_table(file, options.sheet)
    else:
        text = decode(file)
        if text.lstrip().startswith(">"):
            raise asking(
                "values", f"{file.name}: holds sequences, so leave out what its numbers are."
            )
        if options.values != "features" and re.match(r"\s*\d{1,9}[ \t]*[\r\n]", text):
            return read_phylip(file.name, text, similarity, receipt)
        table = _text_table(file.name, spell_out_comments(text))

    rows = (row for row in table.rows if not _is_comment(row))
    head = list(islice(rows, HEAD_ROWS))
    while head and _is_title(head):
        del head[0]
    if not head:
        raise InputError(f"{table.name}: holds no table of numbers.")
    table = replace(table, rows=chain(head, rows))
    if options.values == "features":
        return read_features(table, options, receipt)
    if options.score_column or (is_hits(head) and not is_square(head)):
        return read_hits(table, similarity, options.score_column, receipt)
    return read_square(table, similarity, receipt)


def _text_table(name: str, text: str) -> Table:
    table = text_table(name, text)
    content = (line for line in text_lines(text) if line.strip() and not line.startswith("#"))
    if any(table.delimiter in line for line in list(islice(content, HEAD_ROWS))[-2:]):
        return table
    rows = (Row(number, line.split()) for number, line in enumerate(text_lines(text), 1))
    return Table(name, (row for row in rows if row.cells), " ")


def _is_comment(row: Row) -> bool:
    """Tell a comment from the header of Mash or QIIME, which has no space after its #."""
    return row.cells[0].startswith("#") and re.match(r"#+(\s|$)", row.cells[0]) is not None


def _is_title(head: list[Row]) -> bool:
    first = head[0]
    if first.filled == 1 and first.cells[0].strip():
        return len(head) > 1 and head[-1].filled > 1
    widest = max(row.filled for row in head)
    return 2 * first.filled < widest
