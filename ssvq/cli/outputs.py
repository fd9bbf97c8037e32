"""Checking and writing a command's output files."""

from __future__ import annotations

import os
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import ssvq
from ssvq.cli.flags.common import (
    given,
)
from ssvq.cli.terminal import say
from ssvq.core import InputError
from ssvq.core.files import replacing

if TYPE_CHECKING:
    from ssvq.project.exporting import Format

FORMATS: dict[str, Format] = {".xlsx": "xlsx", ".zip": "handover", ".ssvq": "archive"}
MISLEADING = {".csv", ".tsv", ".xls", ".json", ".fasta", ".npy", ".npz", ".gz", ".sqlite", *FORMATS}
"""An output with one of these suffixes must really be in that format."""


def check_outputs(args: Namespace) -> None:
    """Before the long work, so that a bad path costs no time."""
    inputs = [*getattr(args, "files", ()), *given(args, ["labels"]).values()]
    right = {"matrix": [".npy"], "simulate": [".csv"]}.get(args.command, [".csv", *FORMATS])
    for path in given(args, ["output", "plot"]).values():
        if path.is_file() and any(file.exists() and path.samefile(file) for file in inputs):
            raise InputError(f"{path} is an input. Choose another name for the output.")
        if path.resolve().suffix.lower() in MISLEADING.difference(right):
            raise InputError(f"Cannot write {path}: the formats are {', '.join(right)}.")
        if path.is_dir() or not (path.exists() or os.access(path.parent, os.W_OK)):
            raise InputError(f"Cannot write {path}. Name a file in a folder that you can write in.")


@contextmanager
def writing(path: Path) -> Iterator[BinaryIO]:
    if path.exists() and not path.is_file():  # a pipe or a terminal
        with path.open("wb") as out:
            yield out
        return
    try:
        with replacing(path.resolve()) as out:
            yield out
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error
    say(f"Wrote {path}.")


def save_export(project: ssvq.Project, path: Path) -> None:
    data = project.export(FORMATS.get(path.suffix.lower(), "csv"))
    with writing(path) as out:
        out.write(data)
        if path.is_file():  # it may be the last backup
            out.flush()
            os.fsync(out.fileno())
