"""Storing decisions and settings, taking them back, and listing them."""

from __future__ import annotations

from argparse import BooleanOptionalAction, Namespace
from dataclasses import fields, replace
from typing import TYPE_CHECKING

import ssvq
from ssvq.cli.flags.common import (
    SETTINGS,
    Commands,
    add_command,
    add_curator,
    add_model,
    gather,
    given,
    positive,
)
from ssvq.cli.flags.reading import add_table
from ssvq.cli.flags.scoring import add_scoring
from ssvq.cli.opening import open_project
from ssvq.cli.terminal import say
from ssvq.core import InputError, Scoring

if TYPE_CHECKING:
    from ssvq.project import Project

_SETTINGS = ("name", *SETTINGS, "levels", "keep_case")


def register(commands: Commands) -> None:
    """Add this module's commands."""
    label = add_command(commands, "label", _label, "store decisions", project=True)
    label.add_argument("pairs", nargs="*", metavar="ID LABEL", help="or ID=LABEL; one or more")
    add_table(label, "--labels", "labels to import instead")

    mark = add_command(commands, "mark", _mark, "put records aside, or restore them", project=True)
    mark.add_argument(
        "verb",
        choices=["skip", "park", "exclude", "restore", "dismiss"],
        help="dismiss turns down the imported labels that conflict with a record's own",
    )
    mark.add_argument("ids", nargs="+", metavar="ID")

    undo = add_command(commands, "undo", _undo, "take back one step", project=True)
    undo.add_argument("revision", nargs="?", type=positive, help="default: your last step")
    redo = add_command(commands, "redo", _redo, "bring back a step that was undone", project=True)
    redo.add_argument("revision", nargs="?", type=positive, help="default: the one you just undid")

    history = add_command(commands, "history", _history, "list the steps", project=True)
    history.add_argument("words", nargs="*", metavar="WORD", help="only steps that mention these")
    history.add_argument("--record", metavar="ID", help="all that happened to one record")

    find = add_command(commands, "find", _find, "list records by ID, text or class", project=True)
    find.add_argument("words", nargs="+", metavar="WORD", help="words to match, or several IDs")

    settings = add_command(commands, "settings", _settings, "show or change settings", project=True)
    settings.add_argument("--name", metavar="TEXT", help="the project's name")
    add_model(settings)
    add_scoring(settings)
    settings.add_argument("--levels", metavar="SEPARATOR", help="of paths; '' for a flat project")
    settings.add_argument(
        "--keep-case", action=BooleanOptionalAction, help="let case tell new classes apart"
    )

    for command in label, mark:
        command.add_argument("--note", default="", help="kept with the decision")
    for command in label, mark, undo, redo, settings:
        add_curator(command)


def report_step(project: Project, revision: int | None) -> None:
    """Print what a step stored, or that there was none."""
    from ssvq.project.deciding import summary

    if revision is None:
        print("Nothing was changed.")
    else:
        step = project.snapshot(model=False).state.log[revision - 1]
        print(f"Stored as step {revision}. {summary(step)}.")


def _label(args: Namespace) -> None:
    project, words = open_project(args), args.pairs
    if args.labels and not (words or args.note):
        say(*project.import_labels(args.labels, gather(ssvq.TableOptions, args)).lines())
        return
    if words and "=" in words[0] and words[0] not in project.snapshot(model=False).records.position:
        words = [part for word in words for part in word.partition("=")[::2]]
    if not words or len(words) % 2 or args.labels:
        raise InputError("Give pairs of an ID and a label, or else only a table (--labels).")
    labels = dict(zip(words[::2], words[1::2], strict=True))
    if 2 * len(labels) < len(words):
        raise InputError("An ID is given twice. Nothing was changed.")
    if naming := given(args, ["levels"]) | ({"keep_case": True} if args.keep_case else {}):
        project.configure(seen=None, **naming)
    if args.unverified:
        report_step(project, project.set_hints(labels))
    else:
        report_step(project, project.set_labels(labels, note=args.note))


def _mark(args: Namespace) -> None:
    project = open_project(args)
    report_step(project, project.mark(args.verb, args.ids, note=args.note))


def _undo(args: Namespace) -> None:
    from ssvq.project.deciding import summary

    project = open_project(args)
    if (revision := project.undo(args.revision)) is None:
        raise InputError("There is nothing to undo.")
    log = project.snapshot(model=False).state.log
    undone = log[revision - 1].undoes or revision
    print(f"Took back step {undone} ({summary(log[undone - 1])}). `ssvq redo` brings it back.")


def _redo(args: Namespace) -> None:
    project = open_project(args)
    if (revision := project.redo(args.revision)) is None:
        raise InputError("There is nothing to redo.")
    report_step(project, revision)


def _history(args: Namespace) -> None:
    project = open_project(args)
    steps = project.story(args.record) if args.record else project.history(" ".join(args.words))
    print(steps.to_csv(sep="\t", index=False, lineterminator="\n"), end="")


def _find(args: Namespace) -> None:
    view = open_project(args).snapshot()
    for record in view.find(" ".join(args.words)):
        call, held = view.calls[view.records.position[record]], view.state.labels.get(record)
        standing = (held.label, held.source) if held else (call, "predicted" if call else "none")
        shown = ("", "in audit") if record in view.blind else standing
        print(record, *shown, view.records[record].description, sep="\t")


def _settings(args: Namespace) -> None:
    project = open_project(args)
    old = project.snapshot(model=False).settings
    flags = given(args, [field.name for field in fields(Scoring)])
    if not args.steps:
        del flags["steps"]
    if "matrix" in flags:  # each matrix has its own usual gap costs
        flags = {"gap_open": None, "gap_extend": None} | flags
    changes = given(args, _SETTINGS) | ({"scoring": replace(old.scoring, **flags)} if flags else {})
    if changes:
        changed = project.configure(seen=old, **changes)
        say(f"Changed: {', '.join(changed)}." if changed else "Nothing was changed.")
    new = project.snapshot(model=False).settings
    for name, value in (
        {name: getattr(new, name) for name in _SETTINGS} | vars(new.scoring)
    ).items():
        print(name, "" if value is None else value, sep="\t")
