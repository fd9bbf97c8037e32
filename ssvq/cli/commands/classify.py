"""From files to a labelled table in one go."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from ssvq.cli.flags.common import (
    Commands,
    add_command,
    add_compute,
    add_model,
    add_output,
)
from ssvq.cli.flags.reading import add_files, add_table
from ssvq.cli.flags.scoring import add_scoring
from ssvq.cli.opening import create_project
from ssvq.cli.outputs import save_export
from ssvq.cli.terminal import Meter, say

if TYPE_CHECKING:
    pass


def register(commands: Commands) -> None:
    """Add this module's commands."""
    classify = add_command(
        commands, "classify", _classify, "load, compare, train and export in one go"
    )
    add_files(classify)
    add_table(classify, "--labels", "known labels")
    add_output(classify, "OUT.csv", "a .csv or .xlsx table, or a .zip hand-over")
    add_model(classify)
    add_scoring(classify)
    add_compute(classify)


def _classify(args: Namespace) -> None:
    with TemporaryDirectory() as scratch:
        project = create_project(args, Path(scratch, "project"), args.labels)
        project.train(Meter())
        if offer := project.language_offer():
            say(offer.text, f"Add --language-model {offer.model} to use it.")
        save_export(project, args.output)
