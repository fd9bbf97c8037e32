"""A full disk and a read-only folder, met from the command line."""

import io
import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import pytest

from ssvq import Project
from ssvq.store.database import FILE_NAME
from tests.durability import children
from tests.fixtures import invented
from tests.store.test_format import files, unzipped

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX limits and permissions")


def run(child, *words):
    child.pipe.send(words)
    return child.hear()


def refusal(child, *words):
    status, said = run(child, *words)
    assert status == 1, said
    return said


def exported_labels(path):
    table = pd.read_csv(io.BytesIO(path.read_bytes()))
    return table[table["source"] == "curator"].set_index("id")["label"].to_dict()


def test_with_no_room_at_all_labels_can_be_read_and_none_is_taken(project, start, tmp_path):
    folder, full = project.folder, start(children.commands_on_a_full_disk, 0)
    before = (folder / FILE_NAME).read_bytes()
    (more := tmp_path / "more.fasta").write_bytes(invented.proteins(range(60, 70)).data)
    assert "full" in refusal(full, "label", folder, "p6", "Alpha")
    assert "full" in refusal(full, "add", folder, more)
    assert "full" in refusal(full, "new", tmp_path / "new", more)
    assert "No label is lost" in refusal(full, "next", folder)
    assert "Cannot write" in refusal(full, "export", folder, "-o", tmp_path / "out.csv")
    assert "Labels: 6 in 3 classes" in run(full, "status", folder)[1]
    assert (folder / FILE_NAME).read_bytes() == before
    assert sorted(path.name for path in tmp_path.iterdir()) == ["more.fasta", "project"]
    assert not list(tmp_path.rglob(".*"))
    project.set_labels({"p6": "Alpha"})
    assert project.suggest(1)


def test_with_no_room_at_all_labels_can_be_downloaded(project, start):
    project.train()

    def download(form):
        return start(children.download_on_a_full_disk, project.folder, form).finish()[0]

    assert download("csv") == project.export()
    assert download("handover").startswith(b"PK")
    assert "CSV" in download("xlsx")
    assert "CSV" in download("archive")


def test_a_disk_that_fills_in_mid_write_loses_nothing(project, start, tmp_path):
    folder, out = project.folder, tmp_path / "out.csv"
    full = start(children.commands_on_a_full_disk, (folder / FILE_NAME).stat().st_size + 8192)
    (more := tmp_path / "more.fasta").write_bytes(invented.proteins(range(60, 900)).data)
    assert "full" in refusal(full, "add", folder, more)
    stored = 6
    while not run(
        full, "label", folder, *invented.answers([stored]).popitem(), "--note", "x" * 900
    )[0]:
        stored += 1
    assert 6 < stored < 60
    assert run(full, "export", folder, "-o", out)[0] == 0
    assert exported_labels(out) == invented.answers(range(stored))
    assert len(project.snapshot().records.items) == 60
    assert project.export("archive")


@pytest.fixture
def shared():
    """pytest's own folders are closed to other users."""
    with TemporaryDirectory() as scratch:
        Path(scratch).chmod(0o777)
        yield Path(scratch)


@pytest.mark.parametrize("file_mode", [0o444, 0o666])
def test_a_read_only_project_can_be_exported(project, start, shared, file_mode):
    project.train()
    project.set_labels({"p6": "Alpha"})
    folder = shutil.copytree(project.folder, shared / "project")
    for path in [folder, *folder.rglob("*")]:
        path.chmod(0o555 if path.is_dir() else file_mode)
    (more := shared / "more.fasta").write_bytes(invented.proteins(range(60, 70)).data)
    more.chmod(0o444)
    guest = start(children.commands_without_rights)
    assert "read-only" in refusal(guest, "label", folder, "p7", "Beta")
    assert "read-only" in refusal(guest, "add", folder, more)
    assert "somewhere you can write" in refusal(guest, "next", folder)
    assert "Permission denied" in refusal(guest, "new", folder / "inner", more)
    for name in "out.csv", "out.xlsx", "out.zip", "out.ssvq":
        status, said = run(guest, "export", folder, "-o", shared / name)
        assert status == 0, said
    assert exported_labels(shared / "out.csv") == invented.answers(range(7))
    copy = Project.from_archive(shared / "copy", shared / "out.ssvq")
    assert copy.snapshot().state == project.snapshot().state
    folder.chmod(0)
    assert "Cannot use" in refusal(guest, "status", folder)


@pytest.mark.parametrize("file_mode", [0o444, 0o666])
def test_a_read_only_project_of_an_older_format_is_read_and_left_as_it_is(start, shared, file_mode):
    database = unzipped(shared / "old", version=1)
    database.chmod(file_mode)
    database.parent.chmod(0o555)
    before, guest = files(database.parent), start(children.commands_without_rights)
    assert run(guest, "status", database.parent)[0] == 0
    assert "read-only" in refusal(guest, "label", database.parent, "p7", "Beta")
    status, said = run(guest, "export", database.parent, "-o", shared / "out.csv")
    assert status == 0, said
    assert exported_labels(shared / "out.csv")["p15"] == "Älpha"
    assert files(database.parent) == before
