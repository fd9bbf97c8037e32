"""How a reader tells what it did, or why it refused."""

from collections.abc import Collection, Iterable
from itertools import islice

from ssvq.core import InputError
from ssvq.core.receipt import Receipt as Receipt

MOST_PROBLEMS = 25
MOST_NAMES = 10


def refuse(problems: list[str]) -> None:
    """Raise all the problems at once, if there are any."""
    if problems:
        raise InputError(*capped(problems))


def capped(lines: list[str]) -> list[str]:
    hidden = len(lines) - MOST_PROBLEMS
    return lines if hidden <= 1 else [*lines[:MOST_PROBLEMS], f"... and {hidden:,} more."]


def some(names: Collection[str], most: int = MOST_NAMES) -> str:
    shown = ", ".join(islice(names, most))
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def choices(names: Iterable[str]) -> str:
    return some([quoted(name) for name in names], most=30)


def quoted(text: str) -> str:
    """Short, and with invisible characters spelled out."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
