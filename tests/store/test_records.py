"""Adding, replacing and removing records are steps like any other."""

import numpy as np
import pytest

from ssvq import File, InputError, Project, ReadOptions
from ssvq.core import GivenProximity
from ssvq.store import content
from ssvq.store.database import FILE_NAME, Database
from tests.fixtures import invented


def ids(project):
    return project.table()["id"].tolist()


def test_undoing_an_addition_takes_its_records_and_keeps_earlier_labels(project):
    project.train()
    before = project.table()
    project.add(invented.proteins(range(30, 36)), invented.table(invented.answers([30, 9])))
    assert project.history()["action"][0] == "Added 6 records, imported 2 labels"
    added = project.snapshot().state.revision
    project.as_curator("curator-b").set_labels({"p31": "Beta"})
    project.train()
    assert project.undo() and added in project.snapshot().state.undone
    project.train()
    assert project.table().equals(before)
    project.redo()
    assert ids(project)[30:] == [f"p{number}" for number in range(30, 36)]
    assert {"p9", "p30", "p31"} <= project.snapshot().state.labels.keys()


def test_a_removed_record_leaves_with_its_label_and_returns_with_it(project):
    project.train()
    before = project.table()
    project.remove(["p0", "p20"])
    assert project.snapshot().result is None  # its rows no longer fit
    project.train()
    table = project.table()
    assert table["id"].tolist() == [r for r in before["id"] if r not in ("p0", "p20")]
    assert table["predicted_label"].tolist() == [invented.family(int(r[1:])) for r in table["id"]]
    assert project.story("p0")["action"].tolist() == ["Labelled p0 as Alpha", "Removed p0"]
    project.undo()
    project.train()
    assert project.table().equals(before)


def test_an_id_that_is_used_again_starts_afresh(project, tmp_path):
    removed = project.remove(["p0"])
    project.add(File("new.fasta", f">p0\n{invented.sequence(1000)}\n".encode()))
    copy = Project.from_archive(tmp_path / "copy", File("a.ssvq", project.export("archive")))
    assert copy.snapshot().records["p0"].sequence == invented.sequence(1000)
    assert "p0" not in copy.snapshot().state.labels
    with pytest.raises(InputError, match="would be in the project twice"):
        project.undo(removed)
    project.undo()
    project.undo()
    assert project.snapshot().records["p0"].sequence == invented.sequence(0)
    assert project.snapshot().state.labels["p0"].label == "Alpha"


def test_a_record_that_was_set_aside_is_replaced_in_its_place(project):
    project.add([File("bad.fasta", b">p30\n\n"), invented.proteins([31])])
    project.mark("park", ["p30"], note="no sequence")
    project.add(invented.proteins([30]), replace=True)
    project.train()
    assert ids(project)[30:] == ["p30", "p31"]
    assert project.table()["predicted_label"][30] == "Alpha"
    assert "p30" in project.snapshot().state.parked
    project.undo()
    assert project.snapshot().records["p30"].set_aside


def test_the_last_record_stays(project):
    everything = ids(project)
    with pytest.raises(InputError, match="no record to compare"):
        project.remove(everything)
    project.add(invented.proteins([30]))
    added = project.snapshot().state.revision
    project.remove(everything)
    with pytest.raises(InputError, match="no record to compare"):
        project.undo(added)


def test_own_proximities_follow_a_removal(tmp_path):
    project = Project.create(
        tmp_path, invented.distances(12), options=ReadOptions(values="distance")
    )
    project.set_labels(invented.answers(range(6)))
    project.remove(["p1", "p8"])
    project.train()
    table = project.table()
    assert table["predicted_label"].tolist() == [invented.family(int(r[1:])) for r in table["id"]]

    kept = project.snapshot().records.items
    with Database(tmp_path / FILE_NAME).write() as db:
        db.execute("DELETE FROM given")
        pairs = np.array([[0, 1], [0, 2], [8, 9], [7, 11]])
        content.save_given(db, GivenProximity("hits", np.arange(4.0), pairs))
        hits = content.given(db, kept)
    assert [[kept[at].id for at in pair] for pair in hits.pairs] == [["p0", "p2"], ["p7", "p11"]]
    assert hits.values.tolist() == [1, 3]
