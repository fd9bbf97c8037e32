"""Wording for receipts and refusals."""

from collections.abc import Collection, Iterable, Sequence
from itertools import islice

from ssvq.core import InputError
from ssvq.core.errors import Message
from ssvq.core.receipt import Receipt as Receipt
from ssvq.core.wording import counted as counted

MOST_PROBLEMS = 25
MOST_NAMES = 10


def refuse(problems: Sequence[str]) -> None:
    """Raise all the problems at once, if there are any."""
    if problems:
        raise InputError(*capped(problems))


def asking(option: str, text: str) -> InputError:
    """Return a refusal that the named option would answer."""
    return InputError(Message(text, option))


def capped(lines: Sequence[str]) -> list[str]:
    """Cut a long list of messages, and say how many are left out."""
    hidden = len(lines) - MOST_PROBLEMS
    return list(lines) if hidden <= 1 else [*lines[:MOST_PROBLEMS], f"... and {hidden:,} more."]


def some(names: Collection[str], most: int = MOST_NAMES) -> str:
    """Join the first few names, and count the rest."""
    shown = ", ".join(islice(names, most))
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def choices(names: Iterable[str]) -> str:
    """Quote and join names that the curator may choose from."""
    return some([quoted(name) for name in names], most=30)


def quoted(text: str) -> str:
    """Quote the start of a text, with invisible characters spelled out."""
    return repr(text if len(text) <= 60 else text[:57] + "...")
