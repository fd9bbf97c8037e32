"""Sequences without headers: one a line, or each wrapped over several lines."""

import re
from itertools import groupby

from ssvq.core import InputError
from ssvq.core.errors import Message
from ssvq.io import limits
from ssvq.io.options import ReadOptions
from ssvq.io.receipt import Receipt, asking, counted, quoted
from ssvq.io.sequences.entries import Entry, made_up_ids
from ssvq.io.sequences.fasta import COMMENT_MARKS

_NAMED = re.compile(r"(?![A-Z]{10}\s|[a-z]{10}\s|\d+\s)\S+\s+[A-Za-z=*-]{8,}")
_IN_TENS = re.compile(r"(?:\d+\s+)?[A-Za-z]{10}\s+[A-Za-z]{10}(?:\s|$)|\d+\s+[A-Za-z]{10}\s")
_USUAL_WIDTHS = (50, 60, 70, 80, 100, 120)
_NARROWEST, _WIDEST = 30, 132
"""The widths at which programs and editors wrap. Lines outside them are peptides or amplicons."""

_Block = list[tuple[int, str]]


def read_headerless(name: str, text: str, options: ReadOptions, receipt: Receipt) -> list[Entry]:
    """Read a line as a sequence, unless the lines are wrapped. Refuse them if that is in doubt."""
    blocks = _blocks(name, text)
    lines = [line for block in blocks for line in block]
    named = [(number, line) for number, line in lines if _NAMED.fullmatch(line)]
    if options.kind != "string" and 2 * len(named) > len(lines):
        raise InputError(
            f"{name}, line {named[0][0]}: {quoted(named[0][1])} looks like a name and a sequence. "
            "Save the file as FASTA, or as a table with the columns 'id' and 'sequence'."
        )
    if len(blocks) == len(lines):  # Double spacing parts nothing.
        blocks = [lines]
    unwrapped = options.one_per_line or options.kind in ("string", "chromosome") or "=" in text
    if unwrapped or len(lines) < 2 or not _may_be_wrapped(blocks):
        blocks = [[line] for line in lines]
    elif _are_wrapped(blocks):
        joined = (
            f"joined {counted(len(lines), 'wrapped line')} into {counted(len(blocks), 'sequence')}"
        )
        text = f"{name}: {joined}. They can be read as one sequence a line."
        receipt.warnings.append(Message(text, "one_per_line"))
    else:
        raise asking(
            "one_per_line",
            f"{name}: these may be sequences wrapped over several lines. If so, put a line such as "
            "'>name' above each. If not, say that each line is a sequence.",
        )
    texts = ["\n".join(line for _, line in block) for block in blocks]
    return [
        Entry(name, block[0][0], record_id, "", letters, {})
        for record_id, block, letters in zip(made_up_ids(texts), blocks, texts, strict=True)
    ]


def _blocks(name: str, text: str) -> list[_Block]:
    """Return the runs of numbered lines that empty lines part."""
    lines = enumerate(map(str.strip, text.split("\n")), 1)
    content = (line for line in lines if not line[1].startswith(COMMENT_MARKS))
    blocks = [list(run) for filled, run in groupby(content, lambda line: bool(line[1])) if filled]
    limits.check_count(name, sum(map(len, blocks)), limits.RECORDS, "records")
    return blocks


def _widths(block: _Block) -> list[int]:
    return [len(re.sub(r"[\s\d]", "", line)) for _, line in block]


def _may_be_wrapped(blocks: list[_Block]) -> bool:
    if _IN_TENS.match(blocks[0][0][1]):
        return True
    each = list(map(_widths, blocks))
    widths = [width for block in each for width in block]
    full = max(widths)
    if full < _NARROWEST:
        return False
    if len(blocks) > 1 and all(min(block[:-1], default=full) >= 0.85 * full for block in each):
        return any(block[-1] < min(block[:-1], default=0) for block in each) or _is_usual(widths)
    if widths.count(full) == len(widths) - 1 > 1 and widths[-1] < full:
        return True
    ragged = 1 < widths.count(full) < len(widths) <= 2 * widths.count(full) and full <= _WIDEST
    return ragged or _is_usual(widths)


def _is_usual(widths: list[int]) -> bool:
    """Tell whether many lines end exactly where programs wrap."""
    full = max(widths)
    return full in _USUAL_WIDTHS and full in widths[:-1] and 3 * widths.count(full) >= len(widths)


def _are_wrapped(blocks: list[_Block]) -> bool:
    """Tell whether each block is surely one sequence: lines of one width, then a shorter one."""
    each = list(map(_widths, blocks))
    full = max(map(max, each))
    in_step = all(width == full for block in each for width in block[:-1])
    ends = any(len(block) > 1 and block[-1] < full for block in each)
    by_program = len(blocks) > 1 or full in _USUAL_WIDTHS or _IN_TENS.match(blocks[0][0][1])
    return in_step and ends and full <= _WIDEST and bool(by_program)
