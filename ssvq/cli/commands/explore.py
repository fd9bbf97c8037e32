"""Showing groups, exemplars, the map, and the evidence about a record."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from ssvq.cli.flags.common import (
    Commands,
    add_command,
    add_compute,
    add_curator,
    add_output,
    positive,
)
from ssvq.cli.opening import open_project
from ssvq.cli.outputs import writing
from ssvq.cli.terminal import Meter, say
from ssvq.core import InputError

if TYPE_CHECKING:
    import pandas as pd


def register(commands: Commands) -> None:
    """Add this module's commands."""
    groups = add_command(
        commands, "groups", _groups, "cluster the records; needs no labels", project=True
    )
    groups.add_argument(
        "--detail", type=int, default=0, metavar="N", help="-2 (coarsest) to 2 (finest); default: 0"
    )
    groups.add_argument(
        "-o", "--output", type=Path, metavar="OUT.csv", help="also write every record's group"
    )
    groups.add_argument(
        "--name",
        nargs=2,
        metavar=("GROUP", "CLASS"),
        help="label a group's representative, and give its other members the name as a hint",
    )
    add_curator(groups)
    evidence = add_command(
        commands, "evidence", _evidence, "show a record's prediction and hits", project=True
    )
    evidence.add_argument("id", metavar="ID", help="the record's ID, or a unique alias")
    exemplars = add_command(
        commands, "exemplars", _exemplars, "list the prototypes' exemplars", project=True
    )
    drawing = add_command(commands, "map", _map, "draw the map as a figure", project=True)
    add_output(drawing, "OUT.svg", "the figure")
    drawing.add_argument(
        "--level", type=positive, metavar="N", help="colour by this level of a hierarchy"
    )
    for command in groups, evidence, exemplars, drawing:
        add_compute(command)


def _print(table: pd.DataFrame) -> None:
    print(table.to_csv(sep="\t", index=False, float_format="%.4g", lineterminator="\n"), end="")


def _groups(args: Namespace) -> None:
    project = open_project(args)
    grouping = project.grouping(args.detail, Meter())
    if args.name:
        number, name = args.name
        if not number.isdecimal():
            raise InputError(f"A group is named by its number, not by {number!r}.")
        group = grouping.summary(int(number))
        chosen = group.representative.id
        stored = project.name_group(chosen, group.ids, name)
        done = f"Labelled {chosen}. The group's members without a label have the name as a hint."
        say(done if stored else "Nothing was changed.")
    else:
        _print(grouping.table())
        say(f"Groups: {len(grouping.groups):,}. Singletons: {len(grouping.singletons):,}.")
        for split in grouping.splits:
            say(f"Could be split: {split.label}, in groups {', '.join(map(str, split.groups))}.")
    if args.output:
        with writing(args.output) as out:
            out.write(project.groups_csv(args.detail))


def _evidence(args: Namespace) -> None:
    project = open_project(args)
    project.train(Meter())
    found = project.evidence(args.id)
    if found.blind:
        say(f"{found.record.id} waits in an audit, so its evidence is hidden.")
        return
    if given := project.snapshot().state.labels.get(found.record.id):
        say(f"Label: {given.label} ({given.source})")
    elif found.called:
        say(f"Predicted: {found.predicted}")
    else:
        say(f"No call: {found.no_call_reason or found.record.set_aside or 'excluded'}")
    for each in found.candidates:
        facts = [] if each.probability is None else [f"probability {each.probability:.3f}"]
        facts += ["the record's unverified name"] * each.hinted
        facts += ["matches another region"] * (each.label == found.second)
        facts += [f"{h.likeness} to {h.record.id}" for h in each.members[:1] if not h.by_chance]
        say(f"Candidate: {'; '.join([each.label, *facts])}")
    _print(found.table())


def _exemplars(args: Namespace) -> None:
    project = open_project(args)
    project.train(Meter())
    _print(project.exemplars())


def _map(args: Namespace) -> None:
    if args.output.suffix.lower() not in (".svg", ""):
        raise InputError(f"Cannot write {args.output}: the format is .svg.")
    project = open_project(args)
    project.train(meter := Meter())
    figure = project.map_svg(args.level, meter)
    with writing(args.output) as out:
        out.write(figure.encode())
