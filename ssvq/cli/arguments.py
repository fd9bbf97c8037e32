"""The command line's grammar. It imports little, so that `--help` answers at once."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import get_args

from ssvq import __version__
from ssvq.core import MODELS, Kind


def parse(argv: Sequence[str] | None) -> Namespace:
    """Files and labels may stand before, between or after the options."""
    top = _parser()
    args, rest = top.parse_known_args(argv)
    if rest and (
        any(word.startswith("-") for word in rest) or not {"pairs", "files"} & set(vars(args))
    ):
        top.error(f"unrecognized arguments: {' '.join(rest)}")
    if "pairs" in args:
        args.pairs += rest
    elif "files" in args:
        args.files += map(Path, rest)
    return args


def _parser() -> ArgumentParser:
    top = ArgumentParser("ssvq", description="Label thousands of sequences from a few decisions.")
    top.add_argument("--version", action="version", version=f"ssvq {__version__}")
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, *, project: bool = False) -> ArgumentParser:
        new = commands.add_parser(name, help=summary, description=f"{summary.capitalize()}.")
        if project:
            new.add_argument("project", type=Path, metavar="PROJECT", help="the project's folder")
        return new

    app = command("app", "start the app in a browser")
    app.add_argument("--port", type=_positive, help="default: the first free one from 8501")
    app.add_argument("--projects", type=Path, metavar="FOLDER", help="where projects are kept")
    app.add_argument("--scheduler", metavar="ADDRESS", help="compare on this Dask cluster")
    app.add_argument("--no-browser", action="store_true", help="only print the address")

    classify = command("classify", "load, compare, train and export in one go")
    _files(classify)
    _table(classify, "--labels", "known labels")
    _output(classify, "OUT.csv", "a .csv or .xlsx table, or a .zip hand-over")
    _model(classify)
    _scoring(classify)
    _compute(classify)

    matrix = command("matrix", "write the square matrix of all pairs, in input order")
    _files(matrix)
    _columns(matrix)
    _output(matrix, "OUT.npy", "a NumPy file")
    matrix.add_argument("--scores", action="store_true", help="raw scores or edit distances")
    _scoring(matrix, search=False)
    _compute(matrix)

    simulate = command("simulate", "run the labelling loop against known answers")
    _files(simulate)
    _table(simulate, "--truth", "the known answers", required=True)
    simulate.add_argument("--budget", type=_positive, required=True, help="labels to spend")
    simulate.add_argument("--batch", type=_positive, default=10, help="labels a round (10)")
    simulate.add_argument("-o", "--output", type=Path, metavar="OUT.csv", help="save the curves")
    simulate.add_argument("--plot", type=Path, metavar="OUT.html", help="save them as a chart")
    _model(simulate)
    _scoring(simulate)
    _compute(simulate)

    new = command("new", "make a project from files, or from a .ssvq archive", project=True)
    _files(new)
    _table(new, "--labels", "known labels")
    _model(new)
    _scoring(new)
    _curator(new)

    add = command("add", "add sequences, or a table of labels, to a project", project=True)
    _files(add, count="*")
    _table(add, "--labels", "labels; those that differ from a person's wait as conflicts")
    _curator(add)

    label = command("label", "store decisions", project=True)
    label.add_argument("pairs", nargs="*", metavar="ID LABEL", help="or ID=LABEL; one or more")
    _table(label, "--labels", "labels to import instead")
    label.add_argument("--note", default="", help="kept with the decision")
    _curator(label)

    undo = command("undo", "take back one step", project=True)
    undo.add_argument("revision", nargs="?", type=_positive, help="default: your last step")
    _curator(undo)

    ask = command("next", "retrain, and list the records to label next", project=True)
    ask.add_argument("-n", "--count", type=_positive, default=10, help="how many (10)")
    ask.add_argument("--order", choices=["gain", "credibility"], default="gain")
    _compute(ask)

    export = command("export", "retrain, and write the results", project=True)
    _output(export, "OUT.csv", ".csv, .xlsx, a .zip hand-over or a .ssvq archive")
    export.add_argument("--no-train", action="store_true", help="use the model as it stands")
    _compute(export)

    command("status", "say how far a project has come", project=True)
    return top


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"{text!r} is not a whole number from 1 up")
    return int(text)


def _files(command: ArgumentParser, count: str = "+") -> None:
    command.add_argument("files", nargs=count, type=Path, metavar="FILE", help="the records")
    group = command.add_argument_group("reading records")
    group.add_argument("--kind", choices=get_args(Kind), help="default: judged from the letters")
    group.add_argument(
        "--values",
        choices=["similarity", "distance", "features"],
        help="what the numbers mean, if the file holds your own proximities",
    )
    group.add_argument("--sequence-column", metavar="NAME", help="in a table of sequences")
    group.add_argument("--label-field", metavar="NAME", help="take labels from this header field")


def _columns(command: ArgumentParser) -> None:
    command.add_argument("--id-column", metavar="NAME", help="in a table, by name or number")
    command.add_argument("--sheet", metavar="NAME", help="in a workbook")


def _table(command: ArgumentParser, flag: str, what: str, *, required: bool = False) -> None:
    command.add_argument(
        flag, dest="labels", type=Path, metavar="TABLE", required=required, help=f"table of {what}"
    )
    command.add_argument("--label-column", metavar="NAME", help="in that table, by name or number")
    _columns(command)


def _output(command: ArgumentParser, name: str, what: str) -> None:
    command.add_argument("-o", "--output", type=Path, metavar=name, required=True, help=what)


def _curator(command: ArgumentParser) -> None:
    command.add_argument("--curator", metavar="NAME", help="default: your login name")


def _model(command: ArgumentParser) -> None:
    group = command.add_argument_group("learning")
    group.add_argument("--model", choices=MODELS, metavar="NAME", help=", ".join(MODELS))
    group.add_argument("--seed", type=int, metavar="N", help="default: 0")
    group.add_argument("--error-rate", type=float, metavar="P", help="of prediction sets (0.1)")


def _scoring(command: ArgumentParser, *, search: bool = True) -> None:
    group = command.add_argument_group("scoring")
    group.add_argument("--matrix", metavar="NAME", help="default: BLOSUM62, or BLASTN")
    group.add_argument("--gap-open", type=int, metavar="N", help="a gap's first residue (12)")
    group.add_argument("--gap-extend", type=int, metavar="N", help="each further residue (1)")
    group.add_argument("--both-strands", action="store_true", help="nucleotides of either strand")
    group.add_argument("--steps", action="store_true", help="chromosomes by step, not by profile")
    if search:
        group.add_argument(
            "--search",
            choices=["auto", "exact", "neighbours"],
            help="score all pairs, or likely neighbours only (default: by size)",
        )


def _compute(command: ArgumentParser) -> None:
    group = command.add_argument_group("computing")
    group.add_argument("--threads", type=_positive, metavar="N", help="default: all cores")
    group.add_argument("--scheduler", metavar="ADDRESS", help="compare on this Dask cluster")
    group.add_argument("--engine", choices=["auto", "numba", "parasail"])
