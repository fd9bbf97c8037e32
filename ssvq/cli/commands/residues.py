"""Listing the positions that tell classes apart."""

from argparse import Namespace
from pathlib import Path

from ssvq.cli.flags.common import Commands, add_command, add_compute, positive
from ssvq.cli.opening import open_project
from ssvq.cli.outputs import writing
from ssvq.cli.terminal import Meter, say
from ssvq.core import InputError


def register(commands: Commands) -> None:
    """Add this module's commands."""
    residues = add_command(
        commands, "residues", _residues, "list the positions that tell classes apart", project=True
    )
    residues.add_argument(
        "classes",
        nargs="*",
        metavar="CLASS",
        help="two classes; with none and no --record, the columns that the model has learnt",
    )
    residues.add_argument("--record", metavar="ID", help="set it against these, or its candidates")
    residues.add_argument(
        "--reference", metavar="ID_OR_SEQUENCE", help="number the positions on this"
    )
    residues.add_argument(
        "--start", type=int, default=1, metavar="N", help="the number of its first residue (1)"
    )
    residues.add_argument("--predicted", action="store_true", help="count called records too")
    residues.add_argument(
        "--top", type=positive, default=20, metavar="N", help="positions to print and draw (20)"
    )
    residues.add_argument("-o", "--output", type=Path, metavar="OUT.csv", help="the whole table")
    residues.add_argument("--plot", type=Path, metavar="OUT.svg", help="the two classes' logos")
    add_compute(residues)


def _residues(args: Namespace) -> None:
    from ssvq.project.residues import table_csv

    if len(args.classes) > 2:
        raise InputError("Name two classes. Put a name that has spaces in quotes.")
    comparing = args.classes or args.record
    if args.plot and not (comparing and args.plot.suffix.lower() in (".svg", "")):
        raise InputError("--plot draws two classes, or a record's candidates, in an .svg file.")
    project = open_project(args)
    project.train(Meter())
    if comparing:
        found = project.residues(
            *args.classes,
            record=args.record,
            reference=args.reference,
            start=args.start,
            predicted=args.predicted,
        )
        table, data = found.table.head(args.top), found.csv()
        say(found.summary())
        if args.plot:
            with writing(args.plot) as out:
                out.write(found.logos(args.top).encode())
    else:
        table = project.learnt_columns(args.reference, start=args.start)
        table, data = table.groupby("family").head(args.top), table_csv(table)
        if table.empty:
            say("The model uses no learnt columns. Name two classes to see where they differ.")
    print(table.to_csv(sep="\t", index=False, lineterminator="\n"), end="")
    if args.output:
        with writing(args.output) as out:
            out.write(data)
