"""Making a project, and adding or removing records."""

from __future__ import annotations

from argparse import Namespace

import ssvq
from ssvq.cli.flags.common import (
    SETTINGS,
    Commands,
    add_command,
    add_curator,
    add_model,
    gather,
    given,
)
from ssvq.cli.flags.reading import add_files, add_table, read_options
from ssvq.cli.flags.scoring import add_scoring
from ssvq.cli.opening import create_project, open_project
from ssvq.cli.terminal import say
from ssvq.core import InputError


def register(commands: Commands) -> None:
    """Add this module's commands."""
    new = add_command(
        commands, "new", _new, "make a project from files, or from a .ssvq archive", project=True
    )
    add_files(new)
    add_table(new, "--labels", "known labels")
    add_model(new)
    add_scoring(new)
    add_curator(new)

    add = add_command(
        commands, "add", _add, "add sequences, or a table of labels, to a project", project=True
    )
    add_files(add, count="*")
    add_table(add, "--labels", "labels; those that differ from a person's wait as conflicts")
    add.add_argument(
        "--replace", action="store_true", help="let a sequence replace the record with its ID"
    )
    add_curator(add)

    remove = add_command(commands, "remove", _remove, "take records out of a project", project=True)
    remove.add_argument("ids", nargs="+", metavar="ID", help="an ID, or a unique alias")
    remove.add_argument("--note", default="", metavar="TEXT", help="why, for the history")
    add_curator(remove)


def _new(args: Namespace) -> None:
    if [file.suffix.lower() for file in args.files] == [".ssvq"]:
        if given(args, ["labels", *SETTINGS]) or gather(ssvq.Scoring, args) != ssvq.Scoring():
            raise InputError("An archive opens as it was saved. Leave out labels and settings.")
        project = ssvq.Project.from_archive(args.project, args.files[0])
    else:
        project = create_project(args, args.project, args.labels)
    say(f"Made the project {project.folder}.")


def _add(args: Namespace) -> None:
    project, table = open_project(args), gather(ssvq.TableOptions, args)
    if args.files:
        receipt = project.add(
            args.files, args.labels, options=read_options(args), table=table, replace=args.replace
        )
    elif args.labels:
        receipt = project.import_labels(args.labels, table)
    else:
        raise InputError("Name the files to add, or a table of labels (--labels).")
    say(*receipt.lines())


def _remove(args: Namespace) -> None:
    step = open_project(args).remove(args.ids, note=args.note)
    say(f"Removed the records in step {step}. `ssvq undo` brings them back.")
