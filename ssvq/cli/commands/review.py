"""Checking existing labels and unverified names."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from ssvq.cli.flags.common import Commands, add_command, add_compute, positive
from ssvq.cli.opening import open_project
from ssvq.cli.outputs import writing
from ssvq.cli.terminal import Meter, say
from ssvq.core import InputError, tidy

if TYPE_CHECKING:
    import pandas as pd


def register(commands: Commands) -> None:
    """Add this module's commands."""
    review = add_command(
        commands, "review", _review, "set imported names against proposed ones", project=True
    )
    instead = review.add_mutually_exclusive_group()
    instead.add_argument(
        "-o", "--output", type=Path, metavar="OUT.csv", help="write every row, as .csv or .xlsx"
    )
    instead.add_argument("--suspects", action="store_true", help="list the most doubtful labels")
    instead.add_argument("--synonyms", action="store_true", help="list names that cover one group")
    review.add_argument("-n", type=positive, default=20, metavar="N", help="rows to print (20)")
    add_compute(review)


def _review(args: Namespace) -> None:
    if args.output and args.output.suffix.lower() in (".zip", ".ssvq"):
        raise InputError(f"Cannot write {args.output}: the formats are .csv, .xlsx.")
    project = open_project(args)
    project.train(Meter())
    if args.suspects:
        _print(project.suspects().drop(columns="description").head(args.n))
    elif args.synonyms:
        _print(project.synonyms().head(args.n))
    elif args.output:
        data = project.export_review("xlsx" if args.output.suffix.lower() == ".xlsx" else "csv")
        with writing(args.output) as out:
            out.write(data)
    else:
        table = project.review(alignments=False)
        counts = table["verdict"].value_counts(sort=False)
        summary = "; ".join(f"{verdict}: {count:,}" for verdict, count in counts.items())
        say(summary or "No record came with a name, and the model proposes none.")
        _print(table[["id", "old_name", "proposed_name", "verdict", "evidence"]].head(args.n))


def _print(table: pd.DataFrame) -> None:
    for row in [table.columns, *table.itertuples(index=False)]:
        print(*(tidy(str(cell)) for cell in row), sep="\t")
