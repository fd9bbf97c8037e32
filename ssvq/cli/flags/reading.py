"""Flags that say how to read records and label tables."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path
from typing import get_args

import ssvq
from ssvq.cli.flags.common import gather
from ssvq.core import Kind
from ssvq.core.errors import option_of

_SWITCHES = {
    "--unverified": "store the names as hints, which no person has checked",
    "--keep-placeholders": "read words such as 'unknown' and 'NA' as classes",
    "--keep-brackets": "keep bracketed scores and coordinates in class names",
    "--keep-case": "keep classes that differ only in case apart, from now on",
    "--metadata": "take no labels from the table, and keep its columns",
    "--restore-accepted": "from your own export, restore the predictions that you accepted",
}


def add_files(command: ArgumentParser, count: str = "+") -> None:
    """Add the files of records, and the flags that say how to read them."""
    command.add_argument("files", nargs=count, type=Path, metavar="FILE", help="the records")
    group = command.add_argument_group("reading records")
    group.add_argument("--kind", choices=get_args(Kind), help="default: judged from the letters")
    group.add_argument(
        "--values",
        choices=["similarity", "distance", "features"],
        help="what the numbers mean, if the file holds your own proximities",
    )
    group.add_argument("--sequence-column", metavar="NAME", help="in a table of sequences")
    group.add_argument("--score-column", metavar="NAME", help="in a table of hits")
    group.add_argument(
        "--one-per-line", action="store_true", help="without headers, each line is a sequence"
    )
    group.add_argument(
        "--label-field", metavar="NAME", help="take labels from a field such as name or lineage"
    )


def add_columns(command: ArgumentParser) -> None:
    """Add the flags that find the IDs in a table."""
    command.add_argument("--id-column", metavar="NAME", help="in a table, by name or number")
    command.add_argument("--sheet", metavar="NAME", help="in a workbook")


def add_table(command: ArgumentParser, flag: str, what: str, *, required: bool = False) -> None:
    """Add a table of labels under the name `flag`, and the flags that say how to read it."""
    command.add_argument(
        flag, dest="labels", type=Path, metavar="TABLE", required=required, help=f"table of {what}"
    )
    command.add_argument("--label-column", metavar="NAME", help="in that table, by name or number")
    add_columns(command)
    group = command.add_argument_group("reading labels")
    group.add_argument("--levels", metavar="SEPARATOR", help="labels are paths in a hierarchy")
    for name, meaning in _SWITCHES.items():
        if not required or name.startswith("--keep"):
            group.add_argument(name, action="store_true", help=meaning)


def read_options(args: Namespace) -> ssvq.ReadOptions:
    """Gather the options for records. Given a label table, --id-column and --sheet are its."""
    options = gather(ssvq.ReadOptions, args)
    return replace(options, id_column=None, sheet=None) if args.labels else options


def with_flag(message: str) -> str:
    """Return a message with the flag of the option that it names, if it names one."""
    if option := option_of(message):
        return f"{message.removesuffix('.')} (--{option.replace('_', '-')})."
    return message
