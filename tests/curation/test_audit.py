"""Audits and advice."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from ssvq import File
from ssvq.curation.evidence.record import evidence
from ssvq.curation.quality import audit
from ssvq.store.rounds import Round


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
