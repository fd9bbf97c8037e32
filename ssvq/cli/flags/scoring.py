"""Flags that say how to compare sequences."""

from __future__ import annotations

from argparse import ArgumentParser
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    pass


def add_scoring(command: ArgumentParser, *, search: bool = True) -> None:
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
