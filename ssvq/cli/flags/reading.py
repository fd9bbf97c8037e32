"""Flags that say how to read records and label tables."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, get_args

import ssvq
from ssvq.cli.flags.common import (
    gather,
)
from ssvq.core import Kind
from ssvq.core.errors import option_of

if TYPE_CHECKING:
    pass


def add_files(command: ArgumentParser, count: str = "+") -> None:
    command.add_argument("files", nargs=count, type=Path, metavar="FILE", help="the records")
    group = command.add_argument_group("reading records")
    group.add_argument("--kind", choices=get_args(Kind), help="default: judged from the letters")
    group.add_argument(
        "--values",
        choices=["similarity", "distance", "features"],
        help="what the numbers mean, if the file holds your own proximities",
    )
    group.add_argument("--sequence-column", metavar="NAME", help="in a table of sequences")
    group.add_argument("--label-field", metavar="NAME", help="take labels from this header field")


def add_columns(command: ArgumentParser) -> None:
    command.add_argument("--id-column", metavar="NAME", help="in a table, by name or number")
    command.add_argument("--sheet", metavar="NAME", help="in a workbook")


def add_table(command: ArgumentParser, flag: str, what: str, *, required: bool = False) -> None:
    command.add_argument(
        flag, dest="labels", type=Path, metavar="TABLE", required=required, help=f"table of {what}"
    )
    command.add_argument("--label-column", metavar="NAME", help="in that table, by name or number")
    add_columns(command)


def read_options(args: Namespace) -> ssvq.ReadOptions:
    """Where there is a label table, --id-column and --sheet speak of it."""
    options = gather(ssvq.ReadOptions, args)
    return replace(options, id_column=None, sheet=None) if args.labels else options


def with_flag(message: str) -> str:
    """Return a message with the flag of the option that it names, if it names one."""
    if option := option_of(message):
        return f"{message.removesuffix('.')} (--{option.replace('_', '-')})."
    return message
