"""A project of an older format is upgraded whole or not at all, after a copy is saved."""

import json
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from ssvq import Project
from ssvq.project.folders import Library
from ssvq.store import rows, schema
from tests.fixtures.make_projects import contents
from tests.store.test_format import files, unzipped

KILLED = """
import os, sqlite3, sys
from ssvq import Project

connect = sqlite3.connect

def count(statement):
    global left
    if (left := left - 1) < 0:
        os._exit(9)

def traced(*args, **options):
    db = connect(*args, **options)
    db.execute("PRAGMA cache_size = 1")  # so that changes reach the file before the commit
    db.set_trace_callback(count)
    return db

sqlite3.connect = traced
for left in range(0, 200, 3):
    if not (child := os.fork()):
        Project.open(f"{sys.argv[1]}/{left}")
        os._exit(0)
    if not os.waitpid(child, 0)[1]:
        print(left)
        break
"""


def dump(database):
    with closing(sqlite3.connect(database)) as db:
        return schema.version(db), list(db.iterdump())


def test_the_saved_copy_is_the_old_project(tmp_path):
    database = unzipped(tmp_path, version=1)
    database.chmod(0o600)
    before = dump(database)
    with ThreadPoolExecutor(4) as pool:
        opened = list(pool.map(Project.open, [tmp_path] * 4))
    assert len({project.snapshot().state.revision for project in opened}) == 1
    assert dump(database)[0] == schema.FORMAT
    assert sorted(path.name for path in tmp_path.iterdir()) == [
        "project.format-1.sqlite",
        "project.sqlite",
    ]
    saved = tmp_path / "project.format-1.sqlite"
    assert dump(saved) == before
    assert saved.stat().st_mode == database.stat().st_mode


@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
def test_a_kill_at_any_point_leaves_the_old_project_or_the_new(tmp_path):
    databases = {left: unzipped(tmp_path / str(left), version=1) for left in range(0, 200, 3)}
    old = dump(databases[0])
    done = subprocess.run([sys.executable, "-c", KILLED, tmp_path], capture_output=True)
    survived = databases[int(done.stdout)]
    new, expected = dump(survived), contents(Project.open(survived.parent))
    midway = 0
    for database in (each for left, each in databases.items() if left < int(done.stdout)):
        saved = database.with_suffix(".format-1.sqlite")
        assert dump(database) in (old, new)
        midway += dump(database) == old and saved.exists()
        assert contents(Project.open(database.parent)) == expected
        assert dump(saved) == old
    assert midway >= 3


def test_listing_old_projects_does_not_upgrade_them(tmp_path):
    unzipped(tmp_path / "old", version=1)
    before = files(tmp_path)
    (entry,) = Library(tmp_path).entries()
    assert (entry.name, entry.labels) == ("Invented proteins", 9)
    assert files(tmp_path) == before


@pytest.mark.parametrize("matrix", ["BLASTN", "MEGABLAST"])
def test_nucleotides_gain_both_strands_and_keep_their_scoring(tmp_path, matrix):
    with closing(sqlite3.connect(unzipped(tmp_path, version=1))) as db, db:
        ((text,),) = rows.read(db, "settings")
        settings = json.loads(text) | {"kind": "nucleotide"}
        settings["scoring"] |= {"matrix": matrix, "gap_open": 7, "gap_extend": 2}
        assert settings["scoring"]["both_strands"] is False
        rows.put(db, "settings", [(1, json.dumps(settings))])
    project = Project.open(tmp_path)
    assert project.configure(name="Renamed") == ["name"]
    scoring = project.snapshot().settings.scoring
    assert (scoring.matrix, scoring.gap_open, scoring.gap_extend) == (matrix, 7, 2)
    assert scoring.both_strands


def test_an_old_audit_is_kept_but_vouches_for_nothing(tmp_path):
    project = Project.open(unzipped(tmp_path, version=1).parent)
    project.configure(error_rate=0.9)
    project.set_labels(project.snapshot().audit.sample)
    assert project.audits()[0].finished
    assert not project.advice().may_stop
    assert "earlier version's predictions" in project.advice().text
