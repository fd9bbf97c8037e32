"""Writing the matrix of all pairs."""

from __future__ import annotations

from argparse import Namespace

import numpy as np

import ssvq
from ssvq.cli.flags.common import (
    Commands,
    add_command,
    add_compute,
    add_output,
    gather,
)
from ssvq.cli.flags.reading import add_columns, add_files
from ssvq.cli.flags.scoring import add_scoring
from ssvq.cli.outputs import ids_path, is_stream, writing
from ssvq.cli.terminal import Meter, say


def register(commands: Commands) -> None:
    """Add this module's commands."""
    matrix = add_command(
        commands, "matrix", _matrix, "write the square matrix of all pairs, in input order"
    )
    add_files(matrix)
    add_columns(matrix)
    add_output(matrix, "OUT.npy", "a NumPy file; the ID of each row goes to OUT.ids.txt")
    matrix.add_argument(
        "--scores",
        action="store_true",
        help="raw scores or edit distances; nucleotides as they stand, unless --both-strands",
    )
    add_scoring(matrix, search=False)
    add_compute(matrix)


def _matrix(args: Namespace) -> None:
    ids, matrix, receipt = ssvq.pair_matrix(
        args.files,
        scores=args.scores,
        options=gather(ssvq.ReadOptions, args),
        scoring=gather(ssvq.Scoring, args),
        compute=gather(ssvq.Compute, args),
        progress=Meter(),
    )
    say(*receipt.lines())
    with writing(args.output) as out:
        np.save(out, matrix)
        # Written before the matrix takes its place, so that a failure leaves the old pair whole.
        if not is_stream(args.output):
            out.flush()
            with writing(ids_path(args.output)) as listed:
                listed.write("".join(f"{record}\n" for record in ids).encode())
