"""Projects of every released format open; others, and damaged ones, are refused."""

import json
import random
import sqlite3
import zipfile
from contextlib import closing
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pytest

from ssvq import File, Project, ProjectError, Scoring
from ssvq.cli import main
from ssvq.core import GivenProximity, Record
from ssvq.core.receipt import Receipt
from ssvq.io.export import archive
from ssvq.store import audits, content, log, rows
from ssvq.store.database import FILE_NAME, FORMAT, Database
from tests.fixtures import invented
from tests.fixtures.make_projects import contents, later_contents

FIXTURES = Path(__file__).parent.parent / "fixtures"


def unzipped(folder, name="sequences", version=FORMAT):
    with zipfile.ZipFile(FIXTURES / f"format-{version}" / f"{name}.ssvq") as fixture:
        return Path(fixture.extract(FILE_NAME, folder))


def tamper(database, script):
    with closing(sqlite3.connect(database)) as db:
        db.executescript(script)


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("as_archive", [False, True])
@pytest.mark.parametrize("name", ["sequences", "matrix"])
@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_every_format_opens_and_can_be_carried_on(tmp_path, version, name, as_archive):
    fixture = FIXTURES / f"format-{version}" / f"{name}.ssvq"
    if as_archive:
        project = Project.from_archive(tmp_path, fixture)
    else:
        project = Project.open(unzipped(tmp_path, name, version).parent)
    expected = json.loads(fixture.with_suffix(".json").read_text())
    if version == 1:
        scoring = expected["settings"]["scoring"]
        renamed = {"matrix": "BLOSUM80_3"} if name == "sequences" else {}
        expected["settings"]["scoring"] = asdict(Scoring(**scoring | renamed))
    assert contents(project) | (later_contents(project) if version > 1 else {}) == expected
    project.set_labels({"p4": (beta := project.snapshot().state.labels["p1"].label)})
    project.train()
    assert project.table().set_index("id").loc["p7", "predicted_label"] == beta


def test_format_1_means_what_its_curators_did(tmp_path):
    project = Project.open(unzipped(tmp_path, version=1).parent)
    view = project.snapshot()
    state = view.state
    assert {record: event.label for record, event in state.labels.items()} == {
        **dict.fromkeys(["p0", "p3", "p15"], "Älpha"),
        **dict.fromkeys(["p1", "p4", "p13"], "Beta"),
        **dict.fromkeys(["p2", "p5", "p8"], "Gamma"),
    }
    assert [*state.skipped, *state.parked, *state.excluded] == ["p9", "p10", "p11"]
    assert list(state.conflicts) == ["p3"]
    assert view.records["p0"].extra == {"site": "north"}
    assert len(view.audit.sample) == 3
    assert project.set_labels({"p6": "Beta"}, token="showing-1") is None


@pytest.mark.parametrize("journal", ["DELETE", "WAL"])
def test_a_newer_format_is_refused_and_untouched(tmp_path, capsys, journal):
    folder = tmp_path / "project"
    database = unzipped(folder)
    already_open = Project.open(folder)
    tamper(database, f"PRAGMA user_version = {FORMAT + 1}; PRAGMA journal_mode = {journal}")
    before = files(tmp_path)
    for attempt in (
        lambda: Project.open(folder),
        lambda: already_open.set_labels({"p0": "Beta"}),
        already_open.train,
        lambda: already_open.export("archive"),
        lambda: Project.from_archive(tmp_path / "new", File("a.ssvq", archive.pack(database))),
    ):
        with pytest.raises(ProjectError, match="newer ssvq"):
            attempt()
    assert main(["label", str(folder), "p0", "Beta"]) == 1
    assert "Upgrade ssvq" in capsys.readouterr().err
    assert files(tmp_path) == before


@pytest.mark.parametrize(
    "script",
    [
        "DELETE FROM settings",
        "UPDATE settings SET json = '[]'",
        "UPDATE settings SET json = replace(json, 'guided', 'other')",
        "DELETE FROM records",
        "DELETE FROM records WHERE id = 'p5'",
        "DELETE FROM records WHERE id = 'p91'",
        "UPDATE records SET extra = '{'",
        "UPDATE records SET sequence = x'00ff'",
        "UPDATE records SET description = CAST(x'ff' AS TEXT)",
        "DELETE FROM actions WHERE revision = 3",
        "DELETE FROM actions WHERE revision = (SELECT max(revision) FROM actions)",
        "UPDATE actions SET undoes = revision",
        "DELETE FROM events WHERE record = 'p4'",
        "UPDATE events SET record = 'nobody'",
        "UPDATE events SET label = x'41'",
        "INSERT INTO events VALUES (99, 0, 'p1', 'label', 'x', 'curator', '', '', '')",
        "UPDATE audits SET sample = '{\"nobody\": 1}'",
        "DELETE FROM audits",
        "DELETE FROM audit_facts",
        "UPDATE audit_facts SET cancelled = 0",
        "DELETE FROM additions WHERE id = 'p25'",
        "UPDATE additions SET revision = 1",
        "DELETE FROM details",
        "UPDATE details SET json = '{'",
        "UPDATE details SET json = replace(json, 'FAM1', 'FAM2')",
        "PRAGMA user_version = 1",
        "UPDATE sizes SET size = 'many'",
        "UPDATE rounds SET labels = 'many'",
        "UPDATE receipts SET lines = 'null'",
        "DROP TABLE events",
        "PRAGMA user_version = 0",
        "PRAGMA application_id = 1",
    ],
)
def test_senseless_contents_are_refused(tmp_path, script):
    database = unzipped(tmp_path / "project")
    tamper(database, script)
    with pytest.raises(ProjectError, match="damaged"):
        contents(Project.open(database.parent))
    with pytest.raises(ProjectError, match=r"this archive.*damaged"):
        Project.from_archive(tmp_path / "new", File("a.ssvq", archive.pack(database)))
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize(
    "script",
    [
        "DELETE FROM given",
        "UPDATE given SET bytes = 5",
        "CREATE TRIGGER t AFTER INSERT ON events BEGIN DELETE FROM events; END",
    ],
)
def test_an_unsound_project_is_neither_archived_nor_taken_from_an_archive(tmp_path, script):
    database = unzipped(tmp_path / "project", "matrix")
    tamper(database, script)
    with pytest.raises(ProjectError, match="damaged"):
        Project.open(database.parent).export("archive")
    with pytest.raises(ProjectError, match="damaged"):
        Project.from_archive(tmp_path / "new", File("a.ssvq", archive.pack(database)))


def setting(**changes):
    return lambda db: content.save_settings(db, replace(content.settings(db), **changes))


def event(*fields):
    return lambda db: log.append(db, log.Action("label", events=[log.Event(*fields)]))


def own_proximities(*fields):
    def write(db):
        setting(kind="matrix")(db)
        content.save_given(db, GivenProximity(*fields))

    return write


@pytest.mark.parametrize(
    "write",
    [
        lambda db: rows.put(db, "settings", [(1, "[]")]),
        setting(kind="mineral"),
        setting(kind="matrix"),
        setting(model="oracle"),
        setting(error_rate="low"),
        setting(seed=-1),
        lambda db: content.add_records(db, [Record("new")]),
        lambda db: content.add_records(db, [Record("new", sequence="not é protein")]),
        lambda db: content.set_columns(db, {"p0": {"site": [1]}}),
        own_proximities("square", np.zeros((2, 2))),
        own_proximities("hits", np.ones(1), np.array([[0, 999]])),
        event("nobody", "label", "Alpha", "curator"),
        event("p0", "shout"),
        event("p0", "label", " ", "curator"),
        event("p0", "label", "Alpha", "predicted"),
        lambda db: log.append(db, log.Action("undo", undoes=rows.count(db, "actions") + 1)),
        lambda db: audits.add_audit(db, audits.AuditSample(1, "", 1, {"nobody": "Alpha"}, ""), {}),
        lambda db: log.append(
            db, log.Action("describe", details={"class": "A", "facts": {"x": 1}})
        ),
        lambda db: log.append(db, log.Action("describe", details={"class": "A"})),
        lambda db: log.append(db, log.Action("redo", undoes=1)),
        lambda db: log.append(db, log.Action("shout", details={"class": "A"})),
        lambda db: log.append(db, log.Action("add", events=[log.Event("p21", "add")])),
        lambda db: log.append(db, log.Action("label", events=[log.Event("p0", "remove")])),
        lambda db: content.add_receipt(db, [("no checksum",)], Receipt()),
    ],
)
def test_a_senseless_archive_is_refused_though_its_checksums_hold(tmp_path, write):
    database = unzipped(tmp_path / "project")
    with Database(database).write() as db:
        write(db)
    with pytest.raises(ProjectError, match=r"this archive.*damaged"):
        Project.from_archive(tmp_path / "new", File("a.ssvq", archive.pack(database)))


def test_a_damaged_file_is_refused_or_reads_as_before(tmp_path):
    database, rng, refused = unzipped(tmp_path), random.Random(0), 0
    whole, expected = database.read_bytes(), contents(Project.open(tmp_path))
    used = [at for at, byte in enumerate(whole) if byte]
    for trial in range(300):
        data, at = bytearray(whole), rng.choice(used)
        if trial % 10:
            data[at] ^= 1 << rng.randrange(8)
        else:
            del data[at:]
        database.write_bytes(data)
        try:
            assert contents(Project.open(tmp_path)) == expected
        except ProjectError:
            refused += 1
    assert refused > 150


def test_a_project_is_never_replaced(project):
    before = files(project.folder)
    with pytest.raises(ProjectError, match="already a project"):
        Project.create(project.folder, invented.proteins(range(3)))
    with pytest.raises(ProjectError, match="already a project"):
        Project.from_archive(project.folder, FIXTURES / "format-1" / "matrix.ssvq")
    assert files(project.folder) == before
