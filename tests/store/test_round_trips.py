"""What leaves a project comes back the same."""

from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ssvq import File, Project, ReadOptions, TableOptions
from tests.fixtures import invented
from tests.fixtures.make_projects import contents

PROTEINS = invented.proteins(range(9))
ids = st.sampled_from([f"p{number}" for number in range(9)])
awkward = ["=1+1", "'quoted", "NA", "None", "007", "1e5", "-", 'a,"b";c', "@x", "类", "TRUE"]
text = st.sampled_from(awkward) | st.text(
    st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=8
)
decisions = st.lists(st.tuples(ids, text, text, text), min_size=1, max_size=6)


def curated(folder, steps):
    project = Project.create(folder, PROTEINS, invented.table({"p0": "Alpha"}, site="north"))
    for record, label, curator, note in steps:
        project.as_curator(curator).set_labels({record: label}, note=note)
    project.accept({"p1": project.snapshot().state.classes[0]})
    project.train()
    return project


@settings(max_examples=12)
@given(decisions, st.sampled_from(["csv", "xlsx"]))
def test_an_export_gives_a_new_project_the_same_labels_and_predictions(steps, form):
    with TemporaryDirectory() as scratch:
        first = curated(Path(scratch, "first"), steps)
        export = File(f"export.{form}", first.export(form))
        own = TableOptions(restore_accepted=True)
        second = Project.create(Path(scratch, "second"), PROTEINS, export, table=own)
        assert second.snapshot().state.labels == first.snapshot().state.labels
        second.train()
        pd.testing.assert_frame_equal(second.table(), first.table())


@settings(max_examples=6)
@given(decisions, ids)
def test_an_archive_gives_the_same_project(steps, aside):
    with TemporaryDirectory() as scratch:
        first = curated(Path(scratch, "first"), steps)
        first.mark("exclude", [aside])
        first.undo(2)
        first.train()
        second = Project.from_archive(Path(scratch, "second"), File("a", first.export("archive")))
        second.train()
        assert contents(second) == contents(first)
        assert second.export("csv") == first.export("csv")


HITS = "".join(f"p{a}\tp{b}\t90\t60\t6\t0\t1\t60\t1\t60\t1e-9\t80\n" for a, b in ["01", "12"])


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (">p0\nacgtnacgu\n>p1\nAC-GTRY\n>p2\n", ReadOptions(kind="nucleotide")),
        (">p0\nA=a=Bb\n>p1\nAa==Bb\n", ReadOptions(kind="chromosome")),
        (">p0\nany text, é\n>p1\nother\n", ReadOptions(kind="string")),
        ("id,x,y,z\np0,1,2,3\np1,4,5,6\n", ReadOptions(values="features")),
        (HITS, ReadOptions(values="similarity")),
    ],
)
def test_every_kind_of_project_can_be_archived(tmp_path, text, options):
    first = Project.create(tmp_path / "first", File("in.txt", text.encode()), options=options)
    first.set_labels({"p0": "Alpha"})
    second = Project.from_archive(tmp_path / "second", File("a", first.export("archive")))
    assert contents(second) == contents(first)
