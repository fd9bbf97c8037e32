"""Checking and writing a command's output files."""

from __future__ import annotations

import os
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import ssvq
from ssvq.cli.flags.common import given
from ssvq.cli.terminal import Meter, say
from ssvq.core import InputError
from ssvq.core.files import replacing

if TYPE_CHECKING:
    from ssvq.project.exporting import Format

FORMATS: dict[str, Format] = {
    ".xlsx": "xlsx",
    ".zip": "handover",
    ".ssvq": "archive",
    ".html": "report",
}
MISLEADING = {".csv", ".tsv", ".xls", ".json", ".fasta", ".npy", ".npz", ".gz", ".sqlite", *FORMATS}
"""An output with one of these suffixes must really be in that format."""


def is_stream(path: Path) -> bool:
    """Tell whether the path is a pipe or a terminal, which is written to and never replaced."""
    return path.exists() and not path.is_file()


def ids_path(matrix: Path) -> Path:
    """Name the file beside a matrix that lists the ID of each of its rows."""
    return matrix.with_suffix(".ids.txt")


def check_outputs(args: Namespace) -> None:
    """Refuse a bad output path before the long work, so that it costs no time.

    A command whose output is not an export names its formats with `set_defaults(suffixes=[...])`.
    """
    inputs = [*getattr(args, "files", ()), *given(args, ["labels"]).values()]
    usual = {"matrix": [".npy"], "simulate": [".csv"]}.get(args.command, [".csv", *FORMATS])
    formats = {"output": getattr(args, "suffixes", usual), "plot": [".html"]}
    paths = [(path, formats[flag]) for flag, path in given(args, list(formats)).items()]
    if args.command == "matrix" and not is_stream(args.output):
        paths.append((ids_path(args.output), [".txt"]))
    for path, right in paths:
        if path.is_file() and any(file.exists() and path.samefile(file) for file in inputs):
            raise InputError(f"{path} is an input. Choose another name for the output.")
        if path.resolve().suffix.lower() in MISLEADING.difference(right):
            raise InputError(f"Cannot write {path}: the formats are {', '.join(right)}.")
        if path.is_dir() or not (path.exists() or os.access(path.parent, os.W_OK)):
            raise InputError(f"Cannot write {path}. Name a file in a folder that you can write in.")


@contextmanager
def writing(path: Path) -> Iterator[BinaryIO]:
    """Open an output file, which replaces any old one only once it is complete."""
    if is_stream(path):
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
    """Export a project in the format that the path's suffix names."""
    data = project.export(FORMATS.get(path.suffix.lower(), "csv"), progress=Meter())
    with writing(path) as out:
        out.write(data)
        if path.is_file():  # it may be the last backup
            out.flush()
            os.fsync(out.fileno())
