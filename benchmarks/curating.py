"""Projects that are labelled from their queue with known answers, as a curator would."""

import shutil
from contextlib import suppress

import pandas as pd

from benchmarks import draws
from ssvq import File, Project
from ssvq.io import read_records

BATCH = 20
STRANGERS = {"pfam": "proteome.faa", "toxins": "proteome.faa", "scop40": "other_folds.fasta"}


def fasta(records):
    text = "".join(f">{record.id}\n{record.sequence}\n" for record in records)
    return File("records.fasta", text.encode())


def usable(path):
    return [record for record in read_records(path).records.items if not record.set_aside]


def labelled_set(folder):
    """A set's records, and their classes by ID."""
    records = usable(folder / "seqs.fasta")
    labels = pd.read_csv(folder / "labels.csv", index_col="id", dtype=str, na_filter=False)["label"]
    return records, labels[[record.id for record in records]]


def new_project(folder, records, cache_of=None, **settings):
    """Make a project afresh. It keeps the cache of an earlier run, or starts from another's."""
    for file in folder.glob("project.sqlite*"):
        file.unlink()
    kept = folder.with_name(f"{folder.name}.cache")
    with suppress(FileNotFoundError):
        (folder / "cache").rename(kept)
    shutil.rmtree(folder, ignore_errors=True)
    project = Project.create(folder, fasta(records), **settings)
    if kept.exists():
        kept.rename(folder / "cache")
    elif cache_of:
        shutil.copytree(cache_of.folder / "cache", folder / "cache")
    return project


def label_from_queue(project, answers, budget):
    """Give this many labels, park what has no answer, and return how many were parked."""
    parked = 0
    while (left := budget - len(project.snapshot().state.labels)) > 0:
        asked = project.suggest(min(BATCH, left))
        project.set_labels({record: answers[record] for record in asked if record in answers})
        if unknown := [record for record in asked if record not in answers]:
            project.mark("park", unknown)
            parked += len(unknown)
    project.train()
    return parked


def print_row(*cells):
    draws.print_row(*(f"{cell:.1f}" if isinstance(cell, float) else cell for cell in cells))
