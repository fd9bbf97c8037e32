"""The same facade, from a shell. Results go to standard output, all else to standard error."""

from __future__ import annotations

import atexit
import gc
import os
import runpy
import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, BinaryIO, TypeVar

import numpy as np

import ssvq
from ssvq.cli.arguments import parse
from ssvq.cli.terminal import Meter, curves, say, status_lines
from ssvq.core import InputError, SsvqError
from ssvq.core.files import replacing
from ssvq.core.places import APP_FOLDER, HOME_VARIABLE, SCHEDULER_VARIABLE

if TYPE_CHECKING:
    from ssvq.project import Format

T = TypeVar("T")
FORMATS: dict[str, Format] = {".xlsx": "xlsx", ".zip": "handover", ".ssvq": "archive"}
SETTINGS = ("model", "seed", "error_rate")
MISLEADING = {".csv", ".tsv", ".xls", ".json", ".fasta", ".npy", ".npz", ".gz", ".sqlite", *FORMATS}
"""An output with one of these suffixes must really be in that format."""


def main(argv: Sequence[str] | None = None) -> int:
    args = parse(argv)
    if args.command != "app":
        # Imports make many objects and no garbage. Searching them costs 0.2 s a command.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
    try:
        _check_outputs(args)
        COMMANDS[args.command](args)
    except SsvqError as error:
        say(f"ssvq: {error}")
        return 1
    except BrokenPipeError:
        return 0
    except OSError as error:
        say(f"ssvq: {error.filename or 'a file'}: {error.strerror or error}.")
        return 1
    except MemoryError:
        say("ssvq: there is not enough memory for this many records.")
        return 1
    except KeyboardInterrupt:
        say("ssvq: stopped. A project keeps its decisions and the work already done.")
        return 130
    return 0


def _app(args: Namespace) -> None:
    if args.port and args.port > 65_535:
        raise InputError("The highest port is 65535.")
    for variable, value in (HOME_VARIABLE, args.projects), (SCHEDULER_VARIABLE, args.scheduler):
        if value:
            os.environ[variable] = str(value)
    sys.argv = ["streamlit", "run", str(APP_FOLDER / "app.py")]
    sys.argv += [f"--server.port={args.port}"] if args.port else []
    sys.argv += ["--server.headless=true"] if args.no_browser else []
    runpy.run_module("streamlit", run_name="__main__")


def _classify(args: Namespace) -> None:
    with TemporaryDirectory() as scratch:
        project = _create(args, Path(scratch, "project"), args.labels)
        project.train(Meter())
        _save(project, args.output)


def _matrix(args: Namespace) -> None:
    _, matrix, receipt = ssvq.pair_matrix(
        args.files,
        scores=args.scores,
        options=_gather(ssvq.ReadOptions, args),
        scoring=_gather(ssvq.Scoring, args),
        compute=_gather(ssvq.Compute, args),
        progress=Meter(),
    )
    say(*receipt.lines())
    with _writing(args.output) as out:
        np.save(out, matrix)


def _simulate(args: Namespace) -> None:
    from ssvq.figures.curves import learning_curves

    with TemporaryDirectory() as scratch:
        table = _create(args, Path(scratch, "project"), None).simulate(
            args.labels,
            args.budget,
            batch=args.batch,
            table=_gather(ssvq.TableOptions, args),
            progress=Meter(),
        )
    print(curves(table))
    if args.output:
        with _writing(args.output) as out:
            table.to_csv(out, index=False)
    if args.plot:
        with _writing(args.plot) as out:
            out.write(learning_curves(table).to_html().encode())


def _new(args: Namespace) -> None:
    if [file.suffix.lower() for file in args.files] == [".ssvq"]:
        if _given(args, ["labels", *SETTINGS]) or _gather(ssvq.Scoring, args) != ssvq.Scoring():
            raise InputError("An archive opens as it was saved. Leave out labels and settings.")
        project = ssvq.Project.from_archive(args.project, args.files[0])
    else:
        project = _create(args, args.project, args.labels)
    say(f"Made the project {project.folder}.")


def _add(args: Namespace) -> None:
    project, table = _open(args), _gather(ssvq.TableOptions, args)
    if args.files:
        receipt = project.add(args.files, args.labels, options=_read_options(args), table=table)
    elif args.labels:
        receipt = project.import_labels(args.labels, table)
    else:
        raise InputError("Name the files to add, or a table of labels (--labels).")
    say(*receipt.lines())


def _label(args: Namespace) -> None:
    project, words = _open(args), args.pairs
    if args.labels and not (words or args.note):
        say(*project.import_labels(args.labels, _gather(ssvq.TableOptions, args)).lines())
        return
    if words and "=" in words[0] and words[0] not in project.snapshot().records.position:
        words = [part for word in words for part in word.partition("=")[::2]]
    if not words or len(words) % 2 or args.labels:
        raise InputError("Give pairs of an ID and a label, or else only a table (--labels).")
    labels = dict(zip(words[::2], words[1::2], strict=True))
    if 2 * len(labels) < len(words):
        raise InputError("An ID is given twice. Nothing was changed.")
    print(f"Stored as step {project.set_labels(labels, note=args.note)}.")


def _undo(args: Namespace) -> None:
    project = _open(args)
    if (revision := project.undo(args.revision)) is None:
        raise InputError("There is nothing to undo.")
    state = project.snapshot().state
    undone = state.log[revision - 1].undoes
    print(f"Took back step {undone}. To bring it back, undo step {revision}.")


def _next(args: Namespace) -> None:
    project = _open(args)
    project.train(Meter())
    ids = project.suggest(args.count, args.order)
    view = project.snapshot()
    for record in ids:
        fit, row = view.model.fit, view.row(record)
        guess = view.names[fit.predicted[row]] if fit.called[row] else ""
        print(record, guess, view.reason(record), view.records[record].description, sep="\t")
    if not ids:
        say("Nothing is left to ask.")


def _export(args: Namespace) -> None:
    project = _open(args)
    if args.output.suffix.lower() != ".ssvq" and not args.no_train:
        try:
            project.train(Meter())
        except SsvqError as error:
            say(f"ssvq: {error}", "Exporting every label, without newer predictions.")
    _save(project, args.output)


def _status(args: Namespace) -> None:
    print(*status_lines(_open(args)), sep="\n")


COMMANDS = {
    "app": _app,
    "classify": _classify,
    "matrix": _matrix,
    "simulate": _simulate,
    "new": _new,
    "add": _add,
    "label": _label,
    "undo": _undo,
    "next": _next,
    "export": _export,
    "status": _status,
}


def _given(args: Namespace, names: Sequence[str]) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(args, name, None)) is not None}


def _gather(options: type[T], args: Namespace) -> T:
    """Flags are named as the fields of the dataclass that they fill."""
    return options(**_given(args, [field.name for field in fields(options)]))  # type: ignore[arg-type]


def _read_options(args: Namespace) -> ssvq.ReadOptions:
    """Where there is a label table, --id-column and --sheet speak of it."""
    options = _gather(ssvq.ReadOptions, args)
    return replace(options, id_column=None, sheet=None) if args.labels else options


def _create(args: Namespace, folder: Path, labels: Path | None) -> ssvq.Project:
    project = ssvq.Project.create(
        folder,
        args.files,
        labels,
        options=_read_options(args),
        table=_gather(ssvq.TableOptions, args),
        scoring=_gather(ssvq.Scoring, args),
        **_given(args, ["curator", *SETTINGS]),
    )
    project.compute = _gather(ssvq.Compute, args)
    say(*project.receipts()[-1].lines, project.snapshot().plan.words)
    return project


def _open(args: Namespace) -> ssvq.Project:
    project = ssvq.Project.open(args.project, getattr(args, "curator", None))
    project.compute = _gather(ssvq.Compute, args)
    return project


def _check_outputs(args: Namespace) -> None:
    """Before the long work, so that a bad path costs no time."""
    inputs = [*getattr(args, "files", ()), *_given(args, ["labels"]).values()]
    right = {"matrix": [".npy"], "simulate": [".csv"]}.get(args.command, [".csv", *FORMATS])
    for path in _given(args, ["output", "plot"]).values():
        if path.is_file() and any(file.exists() and path.samefile(file) for file in inputs):
            raise InputError(f"{path} is an input. Choose another name for the output.")
        if path.resolve().suffix.lower() in MISLEADING.difference(right):
            raise InputError(f"Cannot write {path}: the formats are {', '.join(right)}.")
        if path.is_dir() or not (path.exists() or os.access(path.parent, os.W_OK)):
            raise InputError(f"Cannot write {path}. Name a file in a folder that you can write in.")


@contextmanager
def _writing(path: Path) -> Iterator[BinaryIO]:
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


def _save(project: ssvq.Project, path: Path) -> None:
    data = project.export(FORMATS.get(path.suffix.lower(), "csv"))
    with _writing(path) as out:
        out.write(data)
        if path.is_file():  # it may be the last backup
            out.flush()
            os.fsync(out.fileno())
