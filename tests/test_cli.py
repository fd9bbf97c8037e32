"""The command line, against the facade and independent references."""

import os
import re
import subprocess
import sys
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from Bio import SeqIO
from Bio.Align import PairwiseAligner

from ssvq import InputError, Project, Scoring, pair_matrix
from ssvq.cli import main, terminal
from ssvq.cli.terminal import Meter

ROOT = Path(__file__).parent.parent


@pytest.fixture
def ssvq(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*words, status=0):
        assert main(list(map(str, words))) == status
        printed = capsys.readouterr()
        return printed.err if status else printed.out

    return run


@pytest.fixture
def truth(tmp_path, few_proteins):
    path = tmp_path / "truth.csv"
    pd.Series(few_proteins[1], name="label").to_csv(path, index_label="id")
    return path


def test_classify_writes_what_the_api_exports(ssvq, tmp_path, few_proteins, truth):
    pd.read_csv(truth)[::6].to_csv("some.csv", index=False)
    ssvq("classify", few_proteins[0], "--labels", "some.csv", "-o", "out.csv", "--seed", 3)
    project = Project.create(tmp_path / "p", few_proteins[0], "some.csv", seed=3)
    project.train()
    (tmp_path / "api.csv").write_bytes(project.export())
    out, api = (pd.read_csv(name).drop(columns="time") for name in ("out.csv", "api.csv"))
    pd.testing.assert_frame_equal(out, api)
    answers = pd.read_csv(truth)["label"]
    assert (out["predicted_label"] == answers).mean() > 0.95
    assert (out["label"] == answers).mean() > 0.9


def test_matrix_is_in_input_order_and_matches_biopython(ssvq, tmp_path, few_proteins):
    records = list(SeqIO.parse(few_proteins[0], "fasta"))[:6]
    (tmp_path / "six.fa").write_text("".join(r.format("fasta") for r in records) + ">empty\n")
    ssvq("matrix", "six.fa", "-o", "scores.npy", "--scores", "--threads", 1)
    aligner = PairwiseAligner("blastp", mode="local")
    scores = np.load("scores.npy")
    assert scores[:6, :6].ravel().tolist() == [
        aligner.score(a, b) for a, b in product(records, records)
    ]
    assert np.isnan(scores[6]).all()


def test_matrix_names_its_rows(ssvq, tmp_path):
    (tmp_path / "in.fa").write_text(">a\nMKVLW\n>a\nMKVLW\n>\u03b2\nMEEEW\n", "utf-8")
    ssvq("matrix", "in.fa", "-o", "out.npy")
    assert (tmp_path / "out.ids.txt").read_text("utf-8").split() == ["a", "\u03b2"]
    assert np.load("out.npy").shape == (2, 2)


@pytest.mark.skipif(os.name == "nt", reason="Windows has no permission bits")
@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_replaced_output_keeps_its_permissions(ssvq, tmp_path, mode):
    (tmp_path / "in.fa").write_text(">a\nMKVLW\n")
    (out := tmp_path / "out.npy").touch()
    out.chmod(mode)
    ssvq("matrix", "in.fa", "-o", out)
    assert out.stat().st_mode & 0o777 == mode and out.stat().st_size


def test_redirected_output_is_utf8_under_any_code_page(ssvq, tmp_path):
    (tmp_path / "in.fa").write_text(">a\nMKVLW\n")
    ssvq("new", "p", "in.fa")
    ssvq("label", "p", "a=\u03b2-lactamase")
    (tmp_path / "theirs.csv").write_text("id,label\na,other\n")
    ssvq("add", "p", "--labels", "theirs.csv")
    environment = os.environ | {"PYTHONIOENCODING": "cp1252", "PYTHONPATH": str(ROOT)}
    printed = subprocess.check_output(
        [sys.executable, "-m", "ssvq", "status", "p"], env=environment
    )
    assert "\u03b2-lactamase" in printed.decode()


@pytest.mark.parametrize("module", ["numpy", "ssvq.cli.arguments", "ssvq.project"])
def test_ctrl_c_during_start_up_gives_no_traceback(module):
    code = f"""if True:
        import sys
        def interrupt(event, arguments):
            if event == "import" and arguments[0].startswith({module!r}):
                raise KeyboardInterrupt
        sys.addaudithook(interrupt)
        from ssvq.cli import main
        sys.exit(main(["status", "nowhere"]))
    """
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, cwd=ROOT)
    assert done.returncode == 130 and done.stderr.startswith("ssvq: stopped")


def test_the_meter_is_silent_for_quick_work_and_starts_where_the_work_stands(capsys, monkeypatch):
    Meter()("Quick", 0.5)
    assert not capsys.readouterr().err
    monkeypatch.setattr(terminal, "LOG_SECONDS", 0)
    Meter()("Comparing", 0.4)
    Meter()("Comparing", 0.7)
    Meter.clear()
    assert set(re.findall(r"Comparing: +(\d+)%", capsys.readouterr().err)) == {"40", "70"}


@pytest.mark.parametrize(
    "call",
    [
        lambda: Scoring(62),
        lambda: Scoring(gap_open="12"),
        lambda: Scoring(both_strands="no"),
        lambda: pair_matrix(None),
        lambda: pair_matrix("in.fa", scoring="PAM30"),
        lambda: pair_matrix("in.fa", compute=2),
        lambda: pair_matrix("in.fa", options={"kind": "protein"}),
        lambda: pair_matrix("in.fa", progress=True),
    ],
)
def test_wrong_argument_types_are_input_errors(call, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.fa").write_text(">a\nMKVLW\n")
    with pytest.raises(InputError):
        call()


def test_loop_step_by_step(ssvq, few_proteins):
    fasta, answers = few_proteins
    ssvq("new", "p", fasta)
    asked = [line.split("\t")[0] for line in ssvq("next", "p", "-n", 3).splitlines()]
    assert asked == Project.open("p").suggest(3)
    ssvq("label", "p", asked[0], answers[asked[0]], asked[1], "a = b", "--curator", "curator-a")
    ssvq("label", "p", "--note", "unsure", f"{asked[2]}=Mistake")
    ssvq("undo", "p")
    pd.DataFrame({"id": asked[1:2], "label": "Other"}).to_csv("theirs.csv", index=False)
    ssvq("add", "p", "--labels", "theirs.csv")
    status = ssvq("status", "p")
    assert "Labels: 2 in 2 classes" in status
    assert f"Conflict: {asked[1]} has 'a = b'; imported: 'Other'" in status

    ssvq("export", "p", "-o", "p.ssvq")
    ssvq("new", "copy", "p.ssvq")
    ssvq("export", "copy", "-o", "out.xlsx")
    table = pd.read_excel("out.xlsx").set_index("id")
    assert table.loc[asked[1], ["label", "curator"]].tolist() == ["a = b", "curator-a"]
    assert (table["source"] == "predicted").any()


def test_simulate_reports_and_plots(ssvq, tmp_path, few_proteins, truth):
    options = ["--budget", 20, "-o", "curves.csv", "--plot", "curves.html"]
    assert "best hit" in ssvq("simulate", few_proteins[0], "--truth", truth, *options)
    assert set(pd.read_csv("curves.csv")["labels"]) == {10, 20}
    assert "best hit" in (tmp_path / "curves.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("classify missing.fa -o out.csv", "missing.fa"),
        ("classify bad.fa -o out.csv", "different sequence"),
        ("classify good.fa -o good.fa", "is an input"),
        ("classify good.fa -o nowhere/out.csv", "Cannot write nowhere"),
        ("matrix good.fa -o out.npy --matrix BLOSUM99", "BLOSUM99"),
        ("classify good.fa -o out.csv --seed -1", "seed"),
        ("matrix good.fa -o out.csv", "formats are .npy"),
        ("classify good.fa -o project.sqlite", "formats are .csv"),
        ("status nothing", "no project"),
    ],
)
def test_bad_input_is_explained_and_overwrites_nothing(ssvq, tmp_path, words, cause):
    files = {"good.fa": ">a\nMKVLW\n", "bad.fa": ">a\nMKVLW\n>a\nMEEEW\n", "out.csv": "precious"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert cause in ssvq(*words.split(), status=1)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == files


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "ssvq", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "classify" in done.stdout
    assert not loaded & {"numba", "pandas", "scipy", "sklearn", "streamlit"}
