"""What the pages show, checked without a browser."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from ssvq import File, Project
from ssvq.curation.evidence.links import database_link
from ssvq.curation.evidence.record import conservation, evidence, exemplars
from ssvq.curation.quality import audit, checks
from ssvq.curation.training.subset import Subset
from ssvq.figures.colours import colour
from ssvq.learn.memory import ArrayProximity
from ssvq.store.rounds import Round


@pytest.fixture
def project(tmp_path, few_proteins):
    made = Project.create(tmp_path / "project", few_proteins[0])
    made.set_labels(dict(sorted(few_proteins[1].items())[::4]))
    made.train()
    return made


def test_evidence_agrees_with_the_table(project):
    view = project.snapshot()
    for row in project.table().itertuples():
        found = evidence(view, row.id)
        assert found.predicted == found.candidates[0].label == row.predicted_label
        assert found.credibility == pytest.approx(row.credibility, abs=1e-6)
        for candidate in found.candidates:
            for hit in candidate.hits:
                assert hit.record.id != row.id
                if "labelled" in hit.role:
                    assert view.state.evidence[hit.record.id] == candidate.label


def test_exemplars_belong_to_their_class_and_stand_for_it(project):
    view, table = project.snapshot(), project.table().set_index("id")
    for name in view.state.classes:
        found = exemplars(view, name)
        members = {member.id for each in found for member in each.members}
        assert members >= set(table.index[table["label"] == name])
        for each in found:
            assert table.loc[each.record.id, "label"] == name
            assert sum(weight for _, weight in each.mixture) == pytest.approx(1)


def test_conservation_dips_where_members_differ(tmp_path):
    common = "MKWVTFISLLFLFSSAYSRGVFRRDAHKSEVAHRFKDLGEENFKALVLIAFAQYLQQCPFEDHVK"
    fasta = "".join(f">{letter}\n{common[:30]}{letter}{common[31:]}\n" for letter in "ACDEFG")
    project = Project.create(tmp_path / "p", File("f", fasta.encode()))
    project.set_labels(dict.fromkeys("ACDEFG", "One"))
    project.train()
    view = project.snapshot()
    kept = conservation(view, exemplars(view, "One")[0])
    assert kept.tolist() == [1] * 30 + [0] + [1] * (len(common) - 31)


def test_renaming_keeps_colour_and_predictions_before_any_retrain(project):
    before = project.snapshot()
    old, table = before.state.classes[0], project.table()
    project.rename_class(old, "zzz")
    assert colour(project.snapshot().state, "zzz") == colour(before.state, old)
    assert project.table()["label"].tolist() == table["label"].replace(old, "zzz").tolist()


def test_swapped_label_is_the_first_suspect(project):
    state = project.snapshot().state
    record, name = next(iter(state.evidence.items()))
    project.set_labels({record: next(other for other in state.classes if other != name)})
    project.train()
    first = checks.suspects(project.snapshot()).iloc[0]
    assert (first["id"], first["others_say"]) == (record, name)


def test_audit_judges_the_model_as_it_stood(project):
    table = project.table().set_index("id")
    sample = project.start_audit(20)
    assert set(table.loc[sample, "source"]) == {"predicted"}
    assert not set(sample) & set(project.suggest(100))
    assert not evidence(project.snapshot(), sample[0]).candidates
    for number, record in enumerate(sample):
        project.set_labels({record: "Surprise" if number < 3 else table.loc[record, "label"]})
    project.train()
    project.rename_class(table.loc[sample[-1], "label"], "Renamed")
    report = audit.report(project.snapshot())
    assert (report.wrong, report.answered, report.finished) == (3, 20, True)


@given(st.integers(1, 300), st.floats(0, 1))
def test_interval_is_the_exact_binomial_one(size, share):
    wrong = round(size * share)
    report = audit.AuditReport(0, 1000, size, size, wrong, 0)
    assert report.interval == pytest.approx(binomtest(wrong, size).proportion_ci(), abs=1e-8)


def test_advice_follows_changes_then_the_audit(project):
    def advice(changed, classes=4):
        today = project.snapshot().settings.fingerprint
        rounds = [
            Round(1, "", 20, 4, 80, 10, 0, today),
            Round(2, "", 40, classes, 60, 10, changed, today),
        ]
        return audit.advice(project.snapshot(), rounds)

    assert advice(30).startswith("Keep labelling")
    assert "new class" in advice(0, classes=5)
    assert "Run an audit" in advice(0)
    table = project.table().set_index("id")
    project.set_labels(table.loc[project.start_audit(40), "label"].to_dict())
    assert advice(0).startswith("You can stop")
    project.add(File("more", b">new\nMKWVTFISLLFLFSSAYSRGVFRRDAHKSEVAHRF"))
    assert "stop" not in advice(0)


def test_subset_is_the_proximity_of_its_records():
    rng = np.random.default_rng(0)
    points = rng.random((60, 2))
    matrix = np.linalg.norm(points[:, None] - points, axis=2)
    kept = rng.permutation(60)[:50]
    part, own = Subset(ArrayProximity(matrix), kept), ArrayProximity(matrix[np.ix_(kept, kept)])
    assert np.array_equal(part.neighbours(8).indices, own.neighbours(8).indices)
    assert np.array_equal(part.block(kept[:5] % 50, [3]), own.block(kept[:5] % 50, [3]))


@pytest.mark.parametrize(
    ("record", "address"),
    [
        ("sp|P69905|HBA_HUMAN", "uniprot.org/uniprotkb/P69905"),
        ("A0A087F761/12-90", "uniprot.org/uniprotkb/A0A087F761"),
        ("NP_000549.1", "protein/NP_000549.1"),
        ("gi|4504347|ref|NM_000558.5|", "nuccore/NM_000558.5"),
        ("sim00001", None),
        ("P69905?x=1", None),
    ],
)
def test_links(record, address):
    link = database_link(record)
    assert "".join(link[1:]).endswith(address) if address else link is None


def test_withdrawn_label_does_not_return_as_a_prediction(project):
    record = project.suggest(1)[0]
    project.set_labels({record: project.snapshot().state.classes[0]})
    project.train()
    project.undo()
    assert project.table().set_index("id").loc[record, "source"] == "none"
    assert not evidence(project.snapshot(), record).called
