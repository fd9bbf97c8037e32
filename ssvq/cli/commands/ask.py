"""Listing the records to label next."""

from __future__ import annotations

from argparse import Namespace
from typing import TYPE_CHECKING

from ssvq.cli.flags.common import (
    Commands,
    add_command,
    add_compute,
    positive,
)
from ssvq.cli.opening import open_project
from ssvq.cli.terminal import Meter, say

if TYPE_CHECKING:
    pass


def register(commands: Commands) -> None:
    """Add this module's commands."""
    ask = add_command(
        commands, "next", _next, "retrain, and list the records to label next", project=True
    )
    ask.add_argument("-n", "--count", type=positive, default=10, help="how many (10)")
    ask.add_argument("--order", choices=["gain", "credibility"], default="gain")
    add_compute(ask)


def _next(args: Namespace) -> None:
    project = open_project(args)
    project.train(Meter())
    ids = project.suggest(args.count, args.order)
    view = project.snapshot()
    for record in ids:
        fit, row = view.model.fit, view.row(record)
        guess = view.names[fit.call[row]]
        print(record, guess, view.reason(record), view.records[record].description, sep="\t")
    if not ids:
        say("Nothing is left to ask.")
