"""Audits: what they draw, what they count, and for how long they hold."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from ssvq import InputError, Project
from ssvq.cli import main
from ssvq.curation.quality import audit
from ssvq.curation.quality.wording import methods_sentences
from tests.fixtures import invented


@pytest.fixture
def project(tmp_path):
    """Three clear families of 60, each with 8 labels."""
    made = Project.create(tmp_path / "project", invented.proteins(range(180)))
    made.set_labels(invented.answers(range(24)))
    made.train()
    return made


def answer(project, ids, wrong=0):
    labels = invented.answers(int(record[1:]) for record in ids)
    return project.set_labels(labels | dict.fromkeys(ids[:wrong], "Surprise"))


def counts(report):
    return report.answered, report.wrong, report.undecided, report.finished


def test_an_audit_is_blind_and_judges_the_model_as_it_stood(project):
    table = project.table().set_index("id")
    sample = project.start_audit(20)
    assert set(table.loc[sample, "source"]) == {"predicted"}
    assert not set(sample) & set(project.suggest(200))
    assert not set(sample) & set(project.snapshot().find("Alpha"))
    assert not set(sample) & set(project.acceptable(0.0)["id"])
    answer(project, sample, wrong=3)
    project.train()
    project.rename_class("Alpha", "Renamed")
    assert counts(project.audits()[0]) == (20, 3, 0, True)


def test_only_the_answers_before_the_first_open_record_count(project):
    sample = project.start_audit(10)
    answer(project, sample[:3] + sample[4:])
    assert counts(project.audits()[0]) == (3, 0, 0, False)
    project.mark("park", [sample[3]])
    assert counts(project.audits()[0]) == (10, 0, 1, True)
    assert project.audits()[0].interval == (0, pytest.approx(binomtest(1, 10).proportion_ci().high))


@pytest.mark.parametrize("name", ["Alpha", "Surprise"])
def test_deleting_a_class_leaves_a_finished_audit_as_it_was(project, name):
    sample = project.start_audit(20)
    answered = answer(project, sample, wrong=2)
    before = project.audits()
    deleted = project.delete_class(name)
    assert project.audits() == before
    assert not project.snapshot().audit_pending
    relabelled = project.set_labels(
        {r: "New" for r in sample if r not in project.snapshot().state.labels}
    )
    assert project.audits() == before
    project.undo(relabelled)
    project.undo(deleted)
    project.undo(answered)
    assert project.snapshot().audit_pending == sample


def test_every_audit_is_kept_and_one_can_be_cancelled(project):
    assert not project.cancel_audit()
    answer(project, project.start_audit(10), wrong=1)
    second = project.start_audit(10)
    answer(project, second[:2])
    assert project.cancel_audit()
    view = project.snapshot()
    assert not view.blind
    assert counts(audit.last_finished(view)) == (10, 1, 0, True)
    project.start_audit(5)
    project.start_audit(6)
    kept = Project.open(project.folder).audits()
    assert [(each.size, each.cancelled) for each in kept] == [
        (10, False),
        (10, True),
        (5, True),
        (6, False),
    ]


def test_a_call_at_an_inner_level_is_right_if_the_answer_lies_below_it(project):
    project.configure(levels=";")
    project.set_parent("Beta", "Top")
    project.start_audit(60)
    drawn = project.snapshot().audit.sample
    answers = {"Alpha": "Alpha;Deeper", "Top;Beta": "Top", "Gamma": "Gammas"}
    project.set_labels({record: answers[name] for record, name in drawn.items()})
    sizes = Counter(drawn.values())
    assert counts(project.audits()[0]) == (60, sizes["Gamma"], sizes["Top;Beta"], True)


def test_an_audit_by_class_draws_equally_and_weighs_by_size(project):
    project.mark("exclude", [f"p{n}" for n in range(48, 180, 3)])
    sample = project.start_audit(18, by_class=True)
    drawn = project.snapshot().audit
    assert Counter(drawn.sample.values()) == dict.fromkeys(invented.CLASSES, 6)
    small = [record for record in sample if drawn.sample[record] == "Alpha"]
    answer(project, sorted(sample, key=lambda record: record not in small), wrong=3)
    (report,) = project.audits()
    assert (report.strata["Alpha"].wrong, report.strata["Beta"].wrong) == (3, 0)
    assert report.error == pytest.approx(drawn.strata["Alpha"] / 2 / drawn.population)
    assert report.error < 3 / 18


def test_an_audit_by_class_pools_the_classes_that_it_has_no_room_for():
    labels = {f"r{n}": f"c{n % 50 if n < 500 else 0}" for n in range(900)}
    chosen, strata = audit._by_class(labels, 20)
    assert len(set(chosen)) == 20
    assert (len(strata), strata["c0"], sum(strata.values())) == (11, 410, 900)


@given(st.integers(1, 300), st.floats(0, 1))
def test_the_interval_is_the_exact_binomial_one(size, share):
    wrong = round(size * share)
    report = audit.AuditReport(0, 1000, size, size, wrong, 0)
    assert report.interval == pytest.approx(binomtest(wrong, size).proportion_ci(), abs=1e-8)


@pytest.mark.parametrize("rates", [(0.2, 0, 0), (0.02, 0.5, 0.9), (0.1, 0.1, 0.1)])
def test_the_interval_of_an_audit_by_class_covers_the_true_rate(rates):
    rng, sizes, covered = np.random.default_rng(0), (2000, 300, 40), 0
    for _ in range(400):
        wrong = rng.binomial(20, rates).tolist()
        strata = {str(n): audit.Stratum(n, 20, w) for n, w in zip(sizes, wrong, strict=True)}
        low, high = audit.AuditReport(0, 2340, 60, 60, sum(wrong), 0, strata=strata).interval
        covered += low <= np.average(rates, weights=sizes) <= high
    assert covered >= 0.93 * 400  # 95%, less two standard errors


def test_the_methods_say_what_an_audit_covers(project):
    assert methods_sentences(project.snapshot()) == ["The error rate was not measured by an audit."]
    answer(project, project.start_audit(40))
    project.rename_class("Alpha", "First")
    project.train()
    found, covers = methods_sentences(project.snapshot())
    assert "0 of 40 predictions wrong (exact 95% interval" in found
    assert covers == "The predictions have not changed since."
    project.rename_class("Beta", "First")
    project.undo()
    project.add(invented.proteins(range(180, 240)))
    project.train()
    assert "does not describe the present predictions" in methods_sentences(project.snapshot())[1]


@pytest.mark.parametrize("size", [0, 2.5, "many"])
def test_a_bad_size_is_refused(project, size):
    with pytest.raises(InputError, match="whole number"):
        project.start_audit(size)


def test_the_command_draws_an_audit_and_then_reports_on_it(project, capsys):
    def run(*words):
        code = main(["audit", str(project.folder), *words])
        return code, capsys.readouterr().out.splitlines()

    code, lines = run()
    ids = [line.split("\t")[0] for line in lines]
    assert (code, len(ids)) == (0, 60)
    assert not any(name in line for line in lines for name in invented.CLASSES)
    answer(project, ids[:10])
    assert run() == (0, lines[10:])
    assert run("--size", "5")[0] == 1
    answer(project, ids[10:])
    result, advice = run()[1]
    assert "0 of 60 predictions wrong" in result
    assert advice.startswith("Advice: You can stop")
    assert len(run("--by-class", "-n", "6")[1]) == 6
    assert run("--cancel")[0] == 0
    assert "cancelled" in run()[1][1]
