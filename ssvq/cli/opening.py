"""Making or opening the project that a command works on."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path

import ssvq
from ssvq.cli.flags.common import SETTINGS, gather, given
from ssvq.cli.flags.reading import read_options
from ssvq.cli.terminal import say


def create_project(args: Namespace, folder: Path, labels: Path | None) -> ssvq.Project:
    """Create a project as the flags say, and print its receipt."""
    project = ssvq.Project.create(
        folder,
        args.files,
        labels,
        options=read_options(args),
        table=gather(ssvq.TableOptions, args),
        scoring=gather(ssvq.Scoring, args),
        **given(args, ["curator", *SETTINGS]),
    )
    project.compute = gather(ssvq.Compute, args)
    say(*project.receipts()[-1].lines, project.snapshot().plan.words)
    return project


def open_project(args: Namespace) -> ssvq.Project:
    """Open the project that the command names."""
    project = ssvq.Project.open(args.project, getattr(args, "curator", None))
    project.compute = gather(ssvq.Compute, args)
    return project
