import re
import shutil

import pytest

from ssvq import InputError, Project
from ssvq.cli import main
from ssvq.curation.classes import families
from ssvq.curation.classes.thresholds import below_threshold
from ssvq.io import File
from ssvq.profiles import cache
from tests.export.conftest import FAMILIES, make_project
from tests.profiles.invented import drawn, family


def counts(project):
    table = project.classes().set_index("label")
    return {
        name: tuple(row) for name, row in table[["labelled", "accepted", "predicted"]].iterrows()
    }


def test_members_are_counted_by_source_and_level(project):
    project.accept({"A5": "A"})
    project.mark("exclude", ["B0", "B9"])
    project.set_parent("A", "Top")
    project.set_parent("B", "Top")
    project.set_labels({"B8": "Top"})
    expected = {"C": (4, 0, 8), "Top": (8, 1, 14), "Top;A": (4, 1, 8), "Top;B": (3, 0, 6)}
    assert counts(project) == expected
    assert project.classes(level=2)["label"].tolist() == ["Top;A", "Top;B"]
    report = project.level_report()[["classes", "records", "share", "ending_here"]]
    assert report.to_numpy().tolist() == [[2, 35, 1, 13], [2, 22, round(22 / 35, 4), 22]]
    assert "B8" not in project.class_scores("Top;B").outsiders["id"].tolist()


@pytest.mark.parametrize("cells", [0, 1e12])
def test_the_weakest_member_and_best_outsider_are_found(tmp_path, monkeypatch, cells):
    monkeypatch.setattr(families, "_WHOLE_SEARCH_CELLS", cells)
    ancestor = drawn(120)
    sequences = {f"m{n}": text for n, text in enumerate(family(ancestor, 25, change=0.03))}
    labels = dict.fromkeys([*sequences, "weak"], "near") | {"cousin": "far", "other": "far"}
    sequences |= {"weak": ancestor[:100], "cousin": family(ancestor, 1, change=0.5)[0]}
    project = make_project(tmp_path, sequences | {"other": drawn(120, seed=5)}, labels)
    scores = project.class_scores("near")
    assert (scores.members["id"][0], scores.outsiders["id"].tolist()) == ("weak", ["cousin"])
    assert scores.threshold == pytest.approx(
        (scores.weakest_member + scores.best_outsider) / 2, abs=0.2
    )
    assert scores.all_searched == bool(cells)
    assert project.class_scores("far").members["in_profile"].sum() == 1


def test_a_threshold_keeps_its_profile_and_acts_on_the_classes_below(project):
    project.set_parent("A", "Top")
    before = project.class_scores("Top")
    project.set_threshold("Top", before.weakest_member + 1)
    project.set_labels({"B11": "Top;A"})
    project.rename_class("Top", "Upper")
    after = project.class_scores("Upper")
    assert after.logo.replace("Upper", "Top") == before.logo and after.seed == before.seed
    piece, whole = FAMILIES["A"][0][:65], FAMILIES["A"][7]
    sequences, labels = [piece, whole, drawn(90, seed=8), piece], [*["Upper;A"] * 3, "B"]
    assert below_threshold(project.snapshot(), sequences, labels).tolist() == [1, 0, 1, 0]
    project.set_labels({"A7": "C"})
    assert set(before.seed) - set(project.class_scores("Upper").seed) == {"A7"}
    project.set_threshold("Upper", None)
    assert not below_threshold(project.snapshot(), sequences, labels).any()


def test_a_threshold_takes_away_a_call_and_leaves_peoples_labels(project):
    def row(record):
        project.train()
        return project.table().set_index("id").loc[record]

    weakest = project.class_scores("A").weakest_member
    project.set_threshold("A", weakest)
    assert row("piece")["label"] == "A"
    project.set_threshold("A", weakest + 0.1)
    assert (row("piece")["label"], row("piece")["predicted_label"], row("A9")["label"]) == (
        "",
        "A",
        "A",
    )
    assert "threshold" in row("piece")["no_call_reason"]
    assert project.class_scores("A").outsiders["id"][0] == "piece"
    new = File("new.fasta", f">piece\n{FAMILIES['A'][1][:60]}\n>whole\n{FAMILIES['A'][1]}".encode())
    assert project.annotate([new])["label"].tolist() == ["", "A"]
    project.set_threshold("A", 9_999)
    assert (row("A0")["label"], row("A9")["label"], row("B9")["label"]) == ("A", "", "B")
    project.set_threshold("A", None)
    assert row("piece")["label"] == "A"


def test_a_profile_is_kept_between_runs_and_may_be_damaged(project, monkeypatch):
    first = project.export_class("A", "hmm")
    cache._build.cache_clear()
    with monkeypatch.context() as patch:
        patch.setattr(cache, "build_profile", None)
        assert Project.open(project.folder).export_class("A", "hmm") == first
    (kept,) = (project.folder / "cache" / "profiles").iterdir()
    kept.write_bytes(b"damaged")
    assert project.export_class("A", "hmm") == first
    project.mark("exclude", ["A0"])
    assert project.export_class("A", "hmm") != first
    shutil.rmtree(project.folder / "cache")
    assert b"NSEQ  3\n" in project.export_class("A", "hmm")


def test_a_split_moves_labels_and_vouches_for_no_prediction(project):
    project.accept({"A5": "A"})
    project.split_class("A", ["A6", "A5", "A0"], "New")
    state = project.snapshot().state
    moved = {record: event.source for record, event in state.labels.items() if event.label == "New"}
    assert moved == {"A0": "curator", "A5": "accepted"} and state.hints == {"A6": "New"}
    project.undo()
    project.split_class("A", ["A7", "A8"], "New")
    state = project.snapshot().state
    assert (state.evidence["A7"], state.sizes["New"], state.hints) == ("New", 1, {"A8": "New"})


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda p: p.split_class("A", ["A0"], "b"), "already a class B"),
        (lambda p: p.split_class("A", ["B7"], "New"), "B7 is not in A"),
        (lambda p: p.split_class("A", ["A0", "A1", "A2", "A3"], "New"), "no person's label"),
        (lambda p: p.split_class("A", "A0", "New"), "list of IDs"),
        (lambda p: p.set_threshold("A", "high"), "must be a number"),
        (lambda p: p.class_scores(None), "no class named"),
        (lambda p: p.classes("top"), "whole number"),
        (lambda p: p.export_class("A", "png"), "alignment, hmm or logo"),
    ],
)
def test_a_bad_request_is_refused_with_its_cause(project, call, cause):
    revision = project.snapshot().state.revision
    with pytest.raises(InputError, match=cause):
        call(project)
    assert project.snapshot().state.revision == revision


def test_a_class_does_not_give_away_an_audit(project):
    sample = set(project.start_audit(20))
    scores = project.class_scores("A")
    shown = {*project.class_members("A")["id"], *scores.members["id"], *scores.alignment}
    assert "A0" in shown and not shown & sample


def test_the_commands_change_and_show_a_class(project, capsys, tmp_path):
    def run(command, *words):
        return main([command, str(project.folder), *map(str, words)])

    accession = project.snapshot().state.facts("A").accession
    assert run("edit-class", "A", "--rename", "b") != 0
    assert run("edit-class", "A", "--merge-into", "nothing") != 0
    assert run("edit-class", "A", "--definition", "The first", "--rename", "Z") == 0
    assert run("edit-class", "Z", "--threshold", 30) == run("edit-class", "B", "--parent", "Z") == 0
    assert run("edit-class", "C", "--split", "D", "C0") == run("edit-class", "D", "--delete") == 0
    assert run("class", "z", "-o", tmp_path / "z.svg") == 0
    assert (tmp_path / "z.svg").read_text().startswith("<svg")
    capsys.readouterr()
    assert run("class", "Z") == run("classes", "--level", 2) == 0
    shown = capsys.readouterr().out
    assert all(part in shown for part in (accession, "The first", "30 bits, set by", "\nZ;B\t"))
    assert run("edit-class", "Z", "--threshold", "none") == 0
    assert project.snapshot().state.classes == ["C", "Z", "Z;B"]
    assert not project.snapshot().state.thresholds


def test_a_whole_search_finds_an_outsider_that_is_on_no_shortlist(project, monkeypatch):
    monkeypatch.setattr(families, "CANDIDATES", 0)
    project.set_labels({"A11": "B"})
    assert project.class_scores("A").outsiders["id"].tolist() == ["A11"]


def test_a_member_that_reaches_the_threshold_in_pieces_keeps_its_domains(tmp_path):
    ancestor = drawn(160)
    sequences = {f"m{n}": text for n, text in enumerate(family(ancestor, 8))}
    sequences["swapped"] = ancestor[80:] + ancestor[:80]
    project = make_project(tmp_path, sequences, dict.fromkeys(sequences, "A"))
    bits = project.class_scores("A").weakest_member
    project.set_threshold("A", bits)
    line = re.search(r"^GA +(\S+) (\S+)", project.export_class("A", "hmm").decode(), re.MULTILINE)
    assert float(line[1]) == bits and 0.3 * bits < float(line[2]) < 0.7 * bits
