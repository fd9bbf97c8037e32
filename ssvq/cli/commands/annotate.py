"""Classifying new sequences against a project."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path

import ssvq
from ssvq.cli.flags.common import (
    Commands,
    add_command,
    add_compute,
    add_curator,
    add_output,
    gather,
)
from ssvq.cli.flags.reading import add_columns
from ssvq.cli.opening import open_project
from ssvq.cli.outputs import writing
from ssvq.cli.terminal import Meter, say


def register(commands: Commands) -> None:
    """Add this module's commands."""
    summary = "classify new sequences, without adding them to the project"
    annotate = add_command(commands, "annotate", _annotate, summary, project=True)
    annotate.add_argument("files", nargs="+", type=Path, metavar="FILE", help="the new sequences")
    add_output(annotate, "OUT.csv", ".csv or .xlsx")
    annotate.set_defaults(suffixes=[".csv", ".xlsx"])
    annotate.add_argument("--sequence-column", metavar="NAME", help="in a table of sequences")
    add_columns(annotate)
    annotate.add_argument(
        "--one-per-line", action="store_true", help="without headers, each line is a sequence"
    )
    moving = annotate.add_mutually_exclusive_group()
    moving.add_argument("--add", nargs="+", metavar="ID", help="then add these to the project")
    moving.add_argument(
        "--add-doubtful", action="store_true", help="then add those that need a person's label"
    )
    add_curator(annotate)
    add_compute(annotate)


def _annotate(args: Namespace) -> None:
    project = open_project(args)
    found = project.annotation(args.files, options=gather(ssvq.ReadOptions, args), progress=Meter())
    say(*found.warnings, found.summary)
    data = found.export("xlsx" if args.output.suffix.lower() == ".xlsx" else "csv")
    with writing(args.output) as out:
        out.write(data)
    if chosen := found.doubtful if args.add_doubtful else args.add:
        say(*project.add(args.files, options=found.options, only=chosen).lines())
