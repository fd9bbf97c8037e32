"""Writing a project's results."""

from __future__ import annotations

from argparse import Namespace

from ssvq.cli.flags.common import Commands, add_command, add_compute, add_output
from ssvq.cli.opening import open_project
from ssvq.cli.outputs import save_export
from ssvq.cli.terminal import Meter, say
from ssvq.core import SsvqError


def register(commands: Commands) -> None:
    """Add this module's commands."""
    export = add_command(
        commands, "export", _export, "retrain, and write the results", project=True
    )
    add_output(
        export, "OUT.csv", ".csv, .xlsx, a .zip hand-over, a .html report or a .ssvq archive"
    )
    export.add_argument("--no-train", action="store_true", help="use the model as it stands")
    add_compute(export)


def _export(args: Namespace) -> None:
    project = open_project(args)
    if args.output.suffix.lower() != ".ssvq" and not args.no_train:
        try:
            project.train(Meter())
        except SsvqError as error:
            say(f"ssvq: {error}", "Exporting every label, without newer predictions.")
    save_export(project, args.output)
