"""Running the labelling loop against known answers."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import ssvq
from ssvq.cli.flags.common import (
    Commands,
    add_command,
    add_compute,
    add_model,
    gather,
    positive,
)
from ssvq.cli.flags.reading import add_files, add_table
from ssvq.cli.flags.scoring import add_scoring
from ssvq.cli.opening import create_project
from ssvq.cli.outputs import writing
from ssvq.cli.terminal import Meter, curves

if TYPE_CHECKING:
    pass


def register(commands: Commands) -> None:
    """Add this module's commands."""
    simulate = add_command(
        commands, "simulate", _simulate, "run the labelling loop against known answers"
    )
    add_files(simulate)
    add_table(simulate, "--truth", "the known answers", required=True)
    simulate.add_argument("--budget", type=positive, required=True, help="labels to spend")
    simulate.add_argument("--batch", type=positive, default=10, help="labels a round (10)")
    simulate.add_argument("-o", "--output", type=Path, metavar="OUT.csv", help="save the curves")
    simulate.add_argument("--plot", type=Path, metavar="OUT.html", help="save them as a chart")
    add_model(simulate)
    add_scoring(simulate)
    add_compute(simulate)


def _simulate(args: Namespace) -> None:
    from ssvq.figures.curves import learning_curves

    with TemporaryDirectory() as scratch:
        table = create_project(args, Path(scratch, "project"), None).simulate(
            args.labels,
            args.budget,
            batch=args.batch,
            table=gather(ssvq.TableOptions, args),
            progress=Meter(),
        )
    print(curves(table))
    if args.output:
        with writing(args.output) as out:
            table.to_csv(out, index=False)
    if args.plot:
        with writing(args.plot) as out:
            out.write(learning_curves(table).to_html().encode())
