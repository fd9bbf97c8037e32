"""Everything that the manual of 0.1.0 shows still works, under the names that it shows."""

import shlex

import pytest

import ssvq
from ssvq.cli.arguments import parse
from tests import test_docs
from tests.fixtures import invented
from tests.store.test_format import FIXTURES

PAGES = sorted((FIXTURES / "manual-0.1.0").glob("*.md"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_its_examples_run(page, samples, tmp_path, monkeypatch):
    test_docs.test_examples_run(page, samples, tmp_path, monkeypatch)


@pytest.mark.parametrize(
    "line",
    [
        "matrix sample_data/proteins.fasta -o matrix.npy --scheduler tcp://127.0.0.1:8786",
        "app --scheduler tcp://127.0.0.1:8786",
        "next my-project --scheduler tcp://127.0.0.1:8786",
        "app --no-browser --port 8501 --projects /srv/ssvq",
    ],
)
def test_its_commands_that_need_a_server_are_understood(line):
    assert parse(shlex.split(line)).command == line.split()[0]


def test_its_table_of_methods_holds(project, tmp_path):
    project = ssvq.Project.open(project.folder, curator="curator-b")
    added = project.add([invented.proteins([30])], labels=None, options=None, table=None)
    imported = project.import_labels(invented.table({"p6": "Alpha"}), table=None)
    assert added.facts and imported.facts and not imported.warnings
    project.configure(name="New", scoring=ssvq.Scoring(), model="guided", seed=1, error_rate=0.2)
    steps = [
        project.set_labels({"p7": "Beta", "p8": "Gamma"}, note=""),
        project.mark("park", ["p9"], note=""),
        project.accept({"p10": "Beta"}),
        project.rename_class("Gamma", "Third"),
        project.delete_class("Third"),
        project.undo(),
    ]
    assert steps == list(range(steps[0], steps[0] + 6))
    project.train(lambda stage, done: None)
    assert len(project.suggest(count=2, order="credibility")) == 2
    assert len(project.start_audit(size=2)) == 2
    curves = project.simulate(invented.table(invented.answers(range(31))), 6, batch=3)
    assert {"labels", "method", "error"} <= set(curves)
    archive = ssvq.File("saved.ssvq", project.export(form="archive"))
    assert ssvq.Project.from_archive(tmp_path / "copy", archive).table()["id"].size == 31
