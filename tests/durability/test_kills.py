"""SIGKILL at random moments. SSVQ_KILLS sets how many; they are shared among five kinds of work."""

import os
import random
import shutil
import time

import pytest

from ssvq import File, Project, Scoring
from ssvq.project.folders import Library
from ssvq.store.database import FILE_NAME
from tests.durability import children
from tests.fixtures import invented
from tests.fixtures.make_projects import contents

KILLS_EACH = -(-int(os.environ.get("SSVQ_KILLS", "10")) // 5)


@pytest.fixture
def kills(start):
    """Yields all that a child said before it was killed, again and again."""

    def kills(function, *args, within=0.3, count=KILLS_EACH):
        rng = random.Random(function.__name__)
        for _ in range(count):
            child = start(function, *args)
            first = child.hear()
            time.sleep(rng.uniform(0, within))
            yield [first, *child.kill()]

    return kills


def litter(folder):
    return [path for path in folder.rglob(".*") if path.name != ".deleted"]


def assert_whole_log(project, acknowledged):
    log = project.snapshot().state.log
    assert len(log) in (acknowledged, acknowledged + 1)  # one may be stored but not yet told of
    for action in log[1:]:
        assert {e.record: e.label for e in action.events} == children.decision(action.revision)


def test_labelling(project, kills):
    for said in kills(children.label, project.folder):
        assert_whole_log(Project.open(project.folder), said[-1])
        assert_whole_log(project, said[-1])
    assert project.export("archive")  # which checks the whole file


def test_training(project, kills, tmp_path):
    for said in kills(children.label_and_train, project.folder):
        resumed = Project.open(project.folder)
        assert_whole_log(resumed, said[-1])
        resumed.train()
        afresh = Project.from_archive(tmp_path / "afresh", File("a", resumed.export("archive")))
        afresh.train()
        assert resumed.export() == afresh.export()
        assert not litter(project.folder)
        shutil.rmtree(afresh.folder)


def test_importing(tmp_path, kills):
    folder = Project.create(tmp_path, *children.batch(0)).folder
    for said in kills(children.add, folder):
        project = Project.open(folder)
        view = project.snapshot()
        count = len(view.records.items)
        assert count in (said[-1], said[-1] + children.BATCH)
        assert view.state.evidence == invented.answers(range(count))
        assert all(record.extra["site"] == "north" for record in view.records.items)
        assert len(project.receipts()) == count / children.BATCH
    assert project.export("archive")


def test_creating(tmp_path, kills):
    archive = File("a", Project.create(tmp_path / "one", *children.batch(0)).export("archive"))
    library = Library(tmp_path / "home")
    for said in kills(children.create, library.home, archive):
        keys = {entry.key for entry in library.entries()}
        assert keys >= set(said[1:])
        for key in keys:
            view = Project.open(library.folder(key)).snapshot()
            assert view.state.evidence == invented.answers(range(children.BATCH))
            shutil.rmtree(library.folder(key))
        assert len(litter(library.home)) <= 1  # the next project clears away the last one's


@pytest.mark.parametrize("search", ["exact", "neighbours"])
def test_comparing(tmp_path, kills, search):
    records, labels = invented.proteins(range(240), 300), invented.table(invented.answers(range(6)))
    project = Project.create(tmp_path, records, labels, scoring=Scoring(search=search))
    project.train()
    expected = project.export()
    count = (KILLS_EACH + (search == "exact")) // 2
    for _ in kills(children.compare, tmp_path, count=count):
        (tmp_path / "cache" / "result.npz").unlink(missing_ok=True)
        resumed = Project.open(tmp_path)
        resumed.train()
        assert resumed.export() == expected
        assert not litter(tmp_path)
        shutil.rmtree(tmp_path / "cache")


# The moments that chance would seldom hit


def test_a_kill_in_mid_write_is_rolled_back(project, start):
    before = (project.folder / FILE_NAME).read_bytes()
    child = start(children.stall_in_a_transaction, project.folder)
    child.hear()
    child.kill()
    assert (project.folder / FILE_NAME).read_bytes() != before
    assert Project.open(project.folder).snapshot().state.evidence == invented.answers(range(6))
    assert (project.folder / FILE_NAME).read_bytes() == before


def test_an_import_killed_at_its_last_step_leaves_no_trace(project, start):
    before = contents(project)
    child = start(children.stall_at_the_end_of_an_import, project.folder)
    child.hear()
    child.kill()
    assert contents(Project.open(project.folder)) == before


def test_a_lost_projects_journal_does_not_harm_the_next(project, start):
    child = start(children.stall_in_a_transaction, project.folder)
    child.hear()
    child.kill()
    (project.folder / FILE_NAME).unlink()
    view = Project.create(project.folder, *children.batch(0)).snapshot()
    assert view.state.evidence == invented.answers(range(children.BATCH))


def test_partial_files_are_cleared_away(project, start, tmp_path):
    library = Library(tmp_path)
    for folder, create in (project.folder, False), (tmp_path / "unborn", True):
        child = start(children.stall_in_a_write, folder, create)
        child.hear()
        child.kill()
        assert litter(folder)
    assert [entry.key for entry in library.entries()] == ["project"]
    project.train()
    library.make("next", lambda to: Project.create(to, invented.proteins(range(3))))
    assert not litter(tmp_path)
    assert not (tmp_path / "unborn").exists()
