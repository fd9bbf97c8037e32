"""The command line's grammar. It imports little, so that `--help` answers at once."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from ssvq import __version__
from ssvq.cli.commands import (
    annotate,
    app,
    ask,
    audit,
    classes,
    classify,
    decide,
    explore,
    export,
    load,
    matrix,
    residues,
    review,
    simulate,
)

_MODULES = (
    app,
    classify,
    matrix,
    simulate,
    load,
    decide,
    ask,
    explore,
    review,
    audit,
    classes,
    residues,
    annotate,
    export,
)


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
    for module in _MODULES:
        module.register(commands)
    return top
