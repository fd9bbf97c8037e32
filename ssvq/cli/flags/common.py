"""Flags and helpers that most commands use."""

from __future__ import annotations

from argparse import ArgumentParser, ArgumentTypeError, Namespace, _SubParsersAction
from collections.abc import Callable, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

from ssvq.core import MODELS

T = TypeVar("T")
Commands: TypeAlias = "_SubParsersAction[ArgumentParser]"
SETTINGS = ("model", "seed", "error_rate")


def add_command(
    commands: Commands,
    name: str,
    run: Callable[[Namespace], None],
    summary: str,
    *,
    project: bool = False,
) -> ArgumentParser:
    """Add a command that calls `run`. With `project`, its first argument is a project's folder."""
    new = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
    new.set_defaults(run=run)
    if project:
        new.add_argument("project", type=Path, metavar="PROJECT", help="the project's folder")
    return new


def positive(text: str) -> int:
    """Read a flag's value as a whole number from 1 up."""
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"{text!r} is not a whole number from 1 up")
    return int(text)


def given(args: Namespace, names: Sequence[str]) -> dict[str, Any]:
    """Return those of the named flags that were given."""
    return {name: value for name in names if (value := getattr(args, name, None)) is not None}


def gather(options: type[T], args: Namespace) -> T:
    """Fill a dataclass from the flags that are named as its fields."""
    return options(**given(args, [field.name for field in fields(options)]))  # type: ignore[arg-type]


def add_output(command: ArgumentParser, name: str, what: str) -> None:
    """Add the required `-o`."""
    command.add_argument("-o", "--output", type=Path, metavar=name, required=True, help=what)


def add_curator(command: ArgumentParser) -> None:
    """Add the flag that signs decisions."""
    command.add_argument("--curator", metavar="NAME", help="default: your login name")


def add_model(command: ArgumentParser) -> None:
    """Add the flags that choose the model and its settings."""
    group = command.add_argument_group("learning")
    group.add_argument("--model", choices=MODELS, metavar="NAME", help=", ".join(MODELS))
    group.add_argument("--seed", type=int, metavar="N", help="default: 0")
    group.add_argument(
        "--error-rate",
        type=float,
        metavar="P",
        help="the share of calls that may be wrong, and of prediction sets that may miss the true "
        "class; a higher rate gives more calls (default: 0.1)",
    )


def add_compute(command: ArgumentParser) -> None:
    """Add the flags that fill a `Compute`."""
    group = command.add_argument_group("computing")
    group.add_argument("--threads", type=positive, metavar="N", help="default: all usable cores")
    group.add_argument("--scheduler", metavar="ADDRESS", help="compare on this Dask cluster")
    group.add_argument("--engine", choices=["auto", "numba", "parasail"], help="what aligns")
