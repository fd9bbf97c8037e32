"""Flags that say how to compare sequences."""

from argparse import ArgumentParser


def add_scoring(command: ArgumentParser, *, search: bool = True) -> None:
    """Add a flag for each field of `Scoring`; for `search`, only if it applies."""
    group = command.add_argument_group("scoring")
    group.add_argument("--matrix", metavar="NAME", help="default: BLOSUM62, or BLASTN")
    group.add_argument("--gap-open", type=float, metavar="N", help="a gap's first residue (12)")
    group.add_argument("--gap-extend", type=float, metavar="N", help="each further residue (1)")
    strands = group.add_mutually_exclusive_group()
    strands.add_argument(
        "--both-strands",
        action="store_const",
        const=True,
        help="the default for nucleotides, except for raw scores",
    )
    strands.add_argument(
        "--one-strand",
        dest="both_strands",
        action="store_const",
        const=False,
        help="compare nucleotides only as they are written",
    )
    group.add_argument("--steps", action="store_true", help="chromosomes by step, not by profile")
    group.add_argument(
        "--language-model",
        metavar="NAME_OR_FOLDER",
        help="find remote homologues of proteins with esm2-35m or esm2-150m (downloaded once)",
    )
    if search:
        group.add_argument(
            "--search",
            choices=["auto", "exact", "neighbours"],
            help="score all pairs, or likely neighbours only (default: by size)",
        )
