"""Listing, describing and arranging classes."""

from __future__ import annotations

import math
from argparse import ArgumentTypeError, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from ssvq.cli.commands.decide import report_step
from ssvq.cli.flags.common import Commands, add_command, add_compute, add_curator, given, positive
from ssvq.cli.opening import open_project
from ssvq.cli.outputs import writing
from ssvq.cli.terminal import Meter
from ssvq.core import InputError, tidy

if TYPE_CHECKING:
    import pandas as pd

    from ssvq.project import Project
    from ssvq.project.exporting import ClassFormat

_FACTS = ("definition", "references", "cross_references", "accession")
_FILES: dict[str, ClassFormat] = {".fasta": "alignment", ".hmm": "hmm", ".svg": "logo"}


def register(commands: Commands) -> None:
    """Add this module's commands."""
    listing = add_command(commands, "classes", _classes, "list the classes", project=True)
    one = listing.add_mutually_exclusive_group()
    one.add_argument("--level", type=positive, metavar="N", help="only this level; the top is 1")
    one.add_argument("--by-level", action="store_true", help="count the records at each level")
    add_compute(listing)

    show = add_command(
        commands, "class", _class, "show a class, or write its profile files", project=True
    )
    show.add_argument("name", metavar="CLASS")
    one = show.add_mutually_exclusive_group()
    one.add_argument("--members", action="store_true", help="list its members, weakest first")
    files = "write its alignment (.fasta), profile (.hmm) or logo (.svg)"
    one.add_argument("-o", "--output", type=Path, metavar="FILE", help=files)
    show.set_defaults(suffixes=list(_FILES))
    add_compute(show)

    summary = "describe, rename, merge, move, split or delete a class"
    edit = add_command(commands, "edit-class", _edit, summary, project=True)
    edit.add_argument("name", metavar="CLASS")
    facts = edit.add_argument_group("describing (any of these)")
    facts.add_argument("--definition", metavar="TEXT")
    facts.add_argument("--references", nargs="*", metavar="TEXT", help="replace its references")
    facts.add_argument("--cross-references", nargs="*", metavar="ID", help="EC, GO, InterPro...")
    facts.add_argument("--accession", metavar="WORD", help="in place of the one that ssvq gave")
    change = edit.add_argument_group("changing (one of these)").add_mutually_exclusive_group()
    change.add_argument("--threshold", type=_bits, metavar="BITS", help="'none' removes it")
    change.add_argument("--rename", metavar="NAME")
    change.add_argument("--merge-into", metavar="CLASS")
    change.add_argument("--parent", metavar="CLASS", help="'' moves it to the top")
    change.add_argument("--split", nargs="+", metavar=("NAME", "ID"), help="make a new class")
    change.add_argument("--delete", action="store_true", help="clear its labels")
    add_curator(edit)
    add_compute(edit)


def _bits(text: str) -> float:
    """Read a threshold. Infinity stands for none, since None means that the flag is absent."""
    if text.lower() == "none":
        return math.inf
    try:
        if math.isfinite(bits := float(text)):
            return bits
    except ValueError:
        pass
    raise ArgumentTypeError(f"{text!r} is neither a number nor 'none'")


def _trained(args: Namespace) -> Project:
    project = open_project(args)
    project.train(Meter())
    return project


def _print(table: pd.DataFrame) -> None:
    """Print tab-separated lines that are safe to open in a spreadsheet."""
    from ssvq.project.classes import guard

    table = table.map(lambda cell: guard(tidy(cell)) if isinstance(cell, str) else cell)
    print(table.to_csv(sep="\t", index=False, lineterminator="\n"), end="")


def _classes(args: Namespace) -> None:
    project = _trained(args)
    if args.by_level:
        _print(project.level_report())
    else:
        _print(project.classes(args.level).drop(columns=["references", "cross_references"]))


def _class(args: Namespace) -> None:
    if args.output:
        if (form := _FILES.get(args.output.suffix.lower())) is None:
            raise InputError(f"Cannot write {args.output}: the formats are {', '.join(_FILES)}.")
        data = _trained(args).export_class(args.name, form, Meter())
        with writing(args.output) as out:
            out.write(data)
        return
    project = _trained(args)
    scores = project.class_scores(args.name, Meter())
    Meter.clear()
    if args.members:
        _print(scores.members)
        return
    members, facts = project.class_members(args.name), project.snapshot().state.facts(scores.label)
    sources = ", ".join(f"{n:,} {source}" for source, n in members["source"].value_counts().items())
    unit = "(dissimilarity)" if scores.threshold is None else "bits"

    def first(rows: pd.DataFrame) -> str:
        found = rows.dropna(subset="score")
        return f"{found['id'].iloc[0]}, {found['score'].iloc[0]:g} {unit}" if len(found) else "none"

    whose = "proposed" if facts.threshold is None else "set by a curator"
    lines = {
        "Class": scores.label,
        "Accession": facts.accession,
        "Definition": facts.definition,
        "References": "; ".join(facts.references),
        "Cross-references": "; ".join(facts.cross_references),
        "Members": sources,
        "Exemplars": " ".join(members.loc[members["exemplar"], "id"]),
        "Testing": project.how_well_tested(args.name),
        "Weakest member": first(scores.members),
        "Best outsider": first(scores.outsiders),
        "Threshold": "" if scores.threshold is None else f"{scores.threshold:g} bits, {whose}",
    }
    print("\n".join(f"{title + ':':<18}{words}" for title, words in lines.items() if words))


def _edit(args: Namespace) -> None:
    facts = given(args, _FACTS)
    changing = args.delete or given(args, ["threshold", "rename", "merge_into", "parent", "split"])
    if not (facts or changing):
        raise InputError("Say what to change. `ssvq edit-class --help` lists the choices.")
    # A profile and a split take in the predicted members, so those must be today's.
    project = (_trained if args.split or args.threshold is not None else open_project)(args)
    if facts:
        report_step(project, project.describe_class(args.name, **facts))
    if changing:
        report_step(project, _change(project, args))


def _change(project: Project, args: Namespace) -> int | None:
    name, state = args.name, project.snapshot().state
    if args.threshold is not None:
        return project.set_threshold(name, None if math.isinf(args.threshold) else args.threshold)
    if args.rename is not None:
        if (other := state.spelling(args.rename)) not in (None, state.spelling(name)):
            raise InputError(f"{other} is another class's name. To join the two, use --merge-into.")
        return project.rename_class(name, args.rename, seen=state.revision)
    if args.merge_into is not None:
        if (other := state.spelling(args.merge_into)) is None:
            raise InputError(f"There is no class named {args.merge_into!r}.")
        return project.rename_class(name, other, seen=state.revision)
    if args.parent is not None:
        return project.set_parent(name, args.parent or None)
    if args.split:
        return project.split_class(name, args.split[1:], args.split[0])
    return project.delete_class(name)
