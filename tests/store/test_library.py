"""The app's folder of projects."""

import pytest

from ssvq import Project, ProjectError
from ssvq.project.folders import Library
from ssvq.store.creating import new_database
from ssvq.store.database import FILE_NAME
from tests.fixtures import invented
from tests.fixtures.make_projects import contents


@pytest.fixture
def library(tmp_path):
    return Library(tmp_path / "a home #1 100% [é]")


def make(library, name):
    return library.make(name, lambda to: Project.create(to, invented.proteins(range(3)), name=name))


def test_deleting_can_be_undone(library):
    key = make(library, "Kinases")
    project = Project.open(library.folder(key))
    project.set_labels({"p0": "Alpha"})
    before = contents(project)
    library.delete(key)
    assert not library.entries()
    assert [entry.name for entry in library.entries(deleted=True)] == ["Kinases"]
    with pytest.raises(ProjectError, match="gone"):
        project.set_labels({"p1": "Beta"})
    assert not project.folder.exists()
    library.restore(key)
    assert not library.entries(deleted=True)
    assert contents(project) == before


def test_neither_deleting_nor_restoring_replaces_a_namesake(library):
    for count in 2, 3:
        Project.create(library.home / "same", invented.proteins(range(count)))
        library.delete("same")
    Project.create(library.home / "same", invented.proteins(range(4)))
    for entry in library.entries(deleted=True):
        library.restore(entry.key)
    assert sorted(entry.about[0] for entry in library.entries()) == ["2", "3", "4"]


@pytest.mark.parametrize("name", ["../out", "/abs", "..\\out", "C:x", "..", "CON", "类", "x" * 999])
def test_no_name_leads_out_of_the_folder(library, tmp_path, name):
    key = make(library, name)
    assert list(tmp_path.rglob(FILE_NAME)) == [library.home / key / FILE_NAME]
    assert [entry.name for entry in library.entries()] == [name]


def test_no_key_leads_out_of_the_folder(library, project):
    binned = make(library, "binned")
    library.delete(binned)
    make(library, "kept")
    outside = ["../project", "../../project", str(project.folder), "..\\project"]
    for key in [*outside, "", ".", "..", "*", "kept*", "\0", ".deleted", f".deleted/{binned}"]:
        for use in library.folder, library.delete, library.restore:
            with pytest.raises(ProjectError, match="no such project"):
                use(key)


def test_a_damaged_project_is_listed_with_the_cause(library):
    make(library, "sound")
    (library.folder(make(library, "broken")) / FILE_NAME).write_bytes(b"x" * 5000)
    sound, broken = library.entries()
    assert (sound.name, sound.about) == ("sound", "3 protein records · 0 labels in 0 classes")
    assert "damaged" in broken.about


def test_a_project_that_is_being_made_is_not_cleared_away(library):
    with new_database(library.home / "slow") as database:
        database.create()
        make(library, "quick")
        assert len(library.entries()) == 1
    assert (library.home / "slow" / FILE_NAME).exists()
