"""What the app's lists and its class box hold."""

from dataclasses import replace

import pytest

from ssvq import Project
from ssvq.project.listing import found_rows, header_name


@pytest.fixture
def project(tmp_path, few_proteins):
    fasta, answers = few_proteins
    made = Project.create(tmp_path / "project", fasta)
    made.set_labels(dict(list(answers.items())[::4]))
    made.train()
    return made


def test_rows_hide_every_trace_of_a_prediction_under_audit(project):
    before = found_rows(project.snapshot(), "").set_index("id")
    sample = project.start_audit(5)
    rows = found_rows(project.snapshot(), "").set_index("id")
    assert (before.loc[sample, "predicted_label"] != "").all()
    assert (rows.loc[sample, ["label", "predicted_label", "no_call_reason"]] == "").all(axis=None)
    assert rows.loc[sample, ["probability", "confidence", "credibility"]].isna().all(axis=None)
    assert rows.drop(sample).equals(before.drop(sample))
    assert found_rows(project.snapshot(), sample[0])["id"].tolist() == sample[:1]


def test_a_header_that_knows_nothing_offers_no_class(project):
    record = project.snapshot().records.items[0]
    assert header_name(record) == record.extra["name"]
    assert header_name(replace(record, extra={"name": "hypothetical protein"})) == ""
