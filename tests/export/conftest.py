"""Small projects of invented protein families, whose right answers are known."""

import csv
import io
import zipfile

import pytest

from ssvq import Project
from tests.profiles.invented import drawn, family

FAMILIES = {name: family(drawn(90, seed=seed), 12) for seed, name in enumerate("ABC")}


def make_project(folder, sequences, labels, **settings):
    fasta = folder / "records.fasta"
    fasta.write_text("".join(f">{name} a protein\n{text}\n" for name, text in sequences.items()))
    project = Project.create(folder / "project", fasta, **settings)
    project.set_labels(labels)
    project.train()
    return project


@pytest.fixture
def project(tmp_path):
    """Families A, B and C of 12 records, the first four of each labelled, and a piece of an A."""
    sequences = {f"{name}{n}": text for name, own in FAMILIES.items() for n, text in enumerate(own)}
    labels = {f"{name}{n}": name for name in FAMILIES for n in range(4)}
    return make_project(tmp_path, sequences | {"piece": FAMILIES["A"][0][:65]}, labels)


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        assert len(set(archive.namelist())) == len(archive.namelist())
        return {name: archive.read(name).decode() for name in archive.namelist()}


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))
