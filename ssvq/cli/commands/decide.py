"""Storing decisions and taking them back."""

from __future__ import annotations

from argparse import Namespace
from typing import TYPE_CHECKING

import ssvq
from ssvq.cli.flags.common import (
    Commands,
    add_command,
    add_curator,
    gather,
    positive,
)
from ssvq.cli.flags.reading import add_table
from ssvq.cli.opening import open_project
from ssvq.cli.terminal import say
from ssvq.core import InputError

if TYPE_CHECKING:
    pass


def register(commands: Commands) -> None:
    """Add this module's commands."""
    label = add_command(commands, "label", _label, "store decisions", project=True)
    label.add_argument("pairs", nargs="*", metavar="ID LABEL", help="or ID=LABEL; one or more")
    add_table(label, "--labels", "labels to import instead")
    label.add_argument("--note", default="", help="kept with the decision")
    add_curator(label)

    undo = add_command(commands, "undo", _undo, "take back one step", project=True)
    undo.add_argument("revision", nargs="?", type=positive, help="default: your last step")
    add_curator(undo)


def _label(args: Namespace) -> None:
    project, words = open_project(args), args.pairs
    if args.labels and not (words or args.note):
        say(*project.import_labels(args.labels, gather(ssvq.TableOptions, args)).lines())
        return
    if words and "=" in words[0] and words[0] not in project.snapshot().records.position:
        words = [part for word in words for part in word.partition("=")[::2]]
    if not words or len(words) % 2 or args.labels:
        raise InputError("Give pairs of an ID and a label, or else only a table (--labels).")
    labels = dict(zip(words[::2], words[1::2], strict=True))
    if 2 * len(labels) < len(words):
        raise InputError("An ID is given twice. Nothing was changed.")
    print(f"Stored as step {project.set_labels(labels, note=args.note)}.")


def _undo(args: Namespace) -> None:
    project = open_project(args)
    if (revision := project.undo(args.revision)) is None:
        raise InputError("There is nothing to undo.")
    state = project.snapshot().state
    undone = state.log[revision - 1].undoes
    print(f"Took back step {undone}. To bring it back, undo step {revision}.")
