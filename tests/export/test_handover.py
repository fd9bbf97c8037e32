import io
import re
import shutil
import subprocess
from base64 import b64decode
from collections import Counter
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pytest
from Bio import AlignIO, Phylo, SeqIO
from hypothesis import given
from hypothesis import strategies as st

from ssvq import Project, ReadOptions
from ssvq.curation.export import tree
from ssvq.io.export.names import safe_names
from ssvq.io.tables.formulas import unguard
from tests.export.conftest import FAMILIES, make_project, rows_of, unzipped

NAMES = {"A": "<script>alert(1)</script> & {{ 7 * 7 }}", "B": "../激酶 a/b", "C": "=CON, #2"}
AWKWARD = ["sp|P1|X_HUMAN", "sp_P1_X_HUMAN", "#1", "a(b):c;d,e'", "é/1-9", "1abc_A", "1abc_a"]
needs_hmmer = pytest.mark.skipif(not shutil.which("hmmpress"), reason="HMMER is not installed")


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    """The files of a hand-over with awkward names, and each record's sequence and family."""
    truth = {
        f"{name}{n}": (text, name) for name, own in FAMILIES.items() for n, text in enumerate(own)
    }
    truth |= {name: truth.pop(f"A{n}") for n, name in enumerate(AWKWARD)}
    labels = {
        record: NAMES[truth[record][1]] for record in [*AWKWARD, "B0", "B1", "B2", "C0", "C1"]
    }
    sequences = {record: text for record, (text, _) in truth.items()}
    project = make_project(tmp_path_factory.mktemp("release"), sequences, labels, name="<i>x</i>")
    project.describe_class(
        NAMES["A"],
        definition="<img src=x>\nTwo lines",
        cross_references=["EC:2.7.11.1", "javascript:alert(1)"],
    )
    project.mark("exclude", ["B2"])
    project.train()
    del truth["B2"]
    return unzipped(project.export("handover")), truth


def originals(files):
    return {row["safe_id"]: unguard(row["id"]) for row in rows_of(files["ids.csv"])}


def classes(files):
    return {unguard(row["label"]): row for row in rows_of(files["classes.csv"])}


@given(st.lists(st.text("aA_2|# é激-", max_size=4), unique=True))
def test_safe_names_are_distinct_and_keep_what_was_safe(names):
    safe = safe_names(names, "record")
    assert len({name.lower() for name in safe.values()}) == len(names)
    assert all(re.fullmatch(r"[A-Za-z0-9][\w.-]*", name, re.ASCII) for name in safe.values())
    assert (
        safe == safe_names(names[::-1], "record") and safe_names(["a|2", "a_2"], "")["a_2"] == "a_2"
    )


def test_each_class_has_its_sequences_and_their_alignment(release):
    files, truth = release
    for key, name in NAMES.items():
        row, back = classes(files)[name], originals(files)
        assert re.fullmatch(r"classes/\d{3}\w{0,61}\.fasta", row["file"], re.ASCII)
        expected = {record: text for record, (text, own) in truth.items() if own == key}
        plain = SeqIO.parse(io.StringIO(files[row["file"]]), "fasta")
        assert {back[each.id]: str(each.seq) for each in plain} == expected
        aligned = AlignIO.read(io.StringIO(files[row["alignment"]]), "fasta")
        assert {back[each.id]: str(each.seq).upper() for each in aligned} == expected
    assert "B0 a protein [label_source=curator]\n" in files[classes(files)[NAMES["B"]]["file"]]


def test_the_tree_strip_and_fasta_files_share_ids(release):
    files, truth = release
    found, back = Phylo.read(io.StringIO(files["tree.nwk"]), "newick"), originals(files)
    leaves = {leaf.name for leaf in found.get_terminals()}
    exemplars = {each.id for each in SeqIO.parse(io.StringIO(files["exemplars.fasta"]), "fasta")}
    labelled = {*AWKWARD, "B0", "B1", "C0", "C1"}
    assert exemplars and {back[leaf] for leaf in leaves} == labelled | {back[e] for e in exemplars}
    assert found.is_monophyletic(
        [t for t in found.get_terminals() if truth[back[t.name]][1] == "B"]
    )
    settings, data = files["itol_colour_strip.txt"].split("\nDATA\n")
    kind, separator, *lines = settings.split("\n")
    assert (kind, separator) == ("DATASET_COLORSTRIP", "SEPARATOR TAB")
    fields = {key: values for key, *values in (line.split("\t") for line in lines)}
    legend = dict(zip(fields["LEGEND_LABELS"], fields["LEGEND_COLORS"], strict=True))
    rows = [line.split("\t") for line in data.splitlines()]
    assert {back[row[0]] for row in rows} == set(truth) and len(set(legend.values())) == 3
    assert all(colour == legend[label] and "<" not in label for _, colour, label in rows)


def search(files, folder, sequences):
    """Return each profile's accession, and its hits above the threshold with their scores."""
    (folder / "p.hmm").write_text(files["profiles.hmm"], "utf-8")
    (folder / "s.fa").write_text(sequences, "utf-8")
    for command in "hmmpress p.hmm", "hmmsearch --cpu 0 --cut_ga --noali --tblout hits p.hmm s.fa":
        subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    lines = (folder / "hits").read_text("utf-8").splitlines()
    rows = [line.split() for line in lines if line[0] != "#"]
    return {(row[2], row[3], row[0]): float(row[5]) for row in rows}


@needs_hmmer
def test_hmmer_reads_the_profiles_and_finds_what_the_table_says(release, tmp_path):
    files, truth = release
    found = search(files, tmp_path, "".join(files[row["file"]] for row in classes(files).values()))
    accessions = {row["profile"]: row["accession"] for row in classes(files).values()}
    listed = {
        (row["profile"], accessions[row["profile"]], row["safe_id"]): float(row["score"])
        for row in rows_of(files["profile_members.csv"])
        if row["reaches_threshold"] == row["in_profile"] == "true"
    }
    assert len(found) == len(truth) and found == pytest.approx(listed, abs=0.11)


@needs_hmmer
def test_a_curators_threshold_is_the_gathering_threshold(project, tmp_path):
    project.set_threshold("A", round(project.class_scores("A").weakest_member + 1, 1))
    files = unzipped(project.export("handover"))
    found = search(files, tmp_path, (tmp_path / "records.fasta").read_text())
    assert {record for name, _, record in found if name == "A"} == {f"A{n}" for n in range(12)}
    assert classes(files)["A"]["threshold_source"] == "curator"


@needs_hmmer
def test_the_profiles_recover_the_kinases(real_data, tmp_path):
    folder = real_data / "kinases"
    project = Project.create(tmp_path / "p", folder / "seqs.fasta")
    answers = {row["id"]: row["label"] for row in rows_of((folder / "labels.csv").read_text())}
    chosen = sorted(set(answers.values()))[::8]
    project.set_labels({record: name for record, name in answers.items() if name in chosen})
    files = {"profiles.hmm": "".join(project.export_class(c, "hmm").decode() for c in chosen)}
    members = "".join(
        f">{each.id}\n{each.seq}\n"
        for each in SeqIO.parse(folder / "seqs.fasta", "fasta")
        if answers[each.id] in chosen
    )
    found = search(files, tmp_path, members)
    right = [record for name, _, record in found if name == answers[record].replace(":", "_")]
    assert len(right) >= 0.97 * members.count(">")


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.addresses, self.text = Counter(), [], ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags[tag] += 1
        self.addresses += [value for key, value in attributes if key in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def test_the_report_stands_alone_and_keeps_text_as_text(release):
    files, _ = release
    page = Page(files["report.html"])
    assert not page.tags.keys() & {"script", "i", "link"}
    assert all(text in page.text for text in [*NAMES.values(), "<i>x</i>", "<img src=x>"])
    outside = [each for each in page.addresses if not each.startswith(("data:", "#"))]
    assert outside == ["https://enzyme.expasy.org/EC/2.7.11.1"]
    images = [b64decode(each.split(",")[1]) for each in page.addresses if each.startswith("data:")]
    figures = [text for name, text in files.items() if name.endswith(".svg")]
    assert len(images) == len(figures) == 5
    for svg in images + figures:
        assert ElementTree.fromstring(svg).find(".//{*}script") is None


def test_cytoscapes_edges_name_the_key_column_of_its_nodes(release):
    files, _ = release
    nodes = {row["id"]: row for row in rows_of(files["cytoscape_nodes.csv"])}
    edges = rows_of(files["cytoscape_edges.csv"])
    assert files["cytoscape_nodes.csv"].startswith("id,") and len(nodes) == 36
    assert {edge[end] for edge in edges for end in ("source", "target")} == nodes.keys() - {"B2"}
    assert sum(row["exemplar"] == "true" for row in nodes.values()) >= 3


def test_the_readme_names_the_files_that_are_there(release):
    files, _ = release
    named = set(re.findall(r"^[\w.]+", files["README.txt"], re.MULTILINE))
    assert named == {name.split("/")[0] for name in files} - {"README.txt"}


def test_the_methods_cite_only_what_ran(release, samples, tmp_path):
    assert all(word in release[0]["methods.txt"] for word in ("Eddy SR", "Waterman MS", "Zhu X"))
    assert "Huang" not in release[0]["methods.txt"]
    entries = (samples / "simulated_chromosomes.fasta").read_text().split(">")[1:31]
    (tmp_path / "c.fasta").write_text("".join(f">{entry}" for entry in entries))
    project = Project.create(tmp_path / "p", tmp_path / "c.fasta")
    project.set_labels({entry.split()[0]: "xy"[n % 2] for n, entry in enumerate(entries[:6])})
    files = unzipped(project.export("handover"))
    assert {"tree.nwk", "report.html", "classes/001_x.fasta"} <= files.keys()
    assert not any(name.startswith(("alignments", "profile")) for name in files)
    assert "No model was trained" in files["methods.txt"]
    assert not any(word in files["methods.txt"] for word in ("HMM", "Waterman", "t-SNE", "SC-RPC"))


def test_own_proximities_get_a_tree_whose_paths_are_their_distances(tmp_path):
    places = {"a b": 0, "#c": 1, "d": 3, "e": 10, "f": 14}
    rows = [[name, *(abs(x - y) for y in places.values())] for name, x in places.items()]
    lines = [",".join(map(str, row)) for row in [["id", *places], *rows]]
    (tmp_path / "m.csv").write_text("\n".join(lines))
    options = ReadOptions(values="distance")
    project = Project.create(tmp_path / "p", tmp_path / "m.csv", options=options)
    project.set_labels({name: "xy"[x > 5] for name, x in places.items()})
    project.train()
    files = unzipped(project.export("handover"))
    found = Phylo.read(io.StringIO(files["tree.nwk"]), "newick")
    paths = np.array([found.distance("a_b", other) for other in ("c", "d", "e", "f")])
    assert paths / paths[0] == pytest.approx([1, 3, 10, 14], rel=1e-3)
    assert "figures/map.svg" in files and not any(name.endswith(".fasta") for name in files)
    scores = project.class_scores("x")
    assert (scores.members["id"][0], scores.outsiders["id"][0]) == ("d", "e")
    assert scores.best_outsider / scores.weakest_member == pytest.approx(7 / 2)


def test_the_methods_never_describe_a_model_that_has_not_run(project):
    project.configure(model="harmonic")
    text = project.export("report").decode()
    assert "harmonic" not in text and "has not seen the latest changes" in text


def test_a_hit_table_with_missing_pairs_gets_a_tree(tmp_path):
    (tmp_path / "hits.tsv").write_text("a\tb\t90\nb\tc\t80\nd\te\t70\ne\tf\t95\n")
    options = ReadOptions(values="similarity")
    project = Project.create(tmp_path / "p", tmp_path / "hits.tsv", options=options)
    project.set_labels(dict(zip("abcdef", "xxxyyy", strict=True)))
    found = Phylo.read(io.StringIO(unzipped(project.export("handover"))["tree.nwk"]), "newick")
    assert found.distance("a", "b") < found.distance("a", "e")


def test_a_tree_at_its_limit_takes_from_every_class(project, monkeypatch):
    monkeypatch.setattr(tree, "MOST_LEAVES", 3)
    project.set_parent("A", "Top")
    project.set_parent("B", "Top")
    files = unzipped(project.export("handover"))
    assert sorted(re.findall(r"([ABCp])\w+:", files["tree.nwk"].replace("piece", "A0"))) == [*"ABC"]
    assert "A distance tree of 3 of the" in files["methods.txt"]
    assert "LEGEND_LABELS\tC\tTop\n" in files["itol_levels/level_1.txt"]
    assert [row["records"] for row in rows_of(files["levels.csv"])] == ["37", "25"]


def test_a_project_with_no_label_has_a_handover(tmp_path, few_proteins):
    files = unzipped(Project.create(tmp_path / "p", few_proteins[0]).export("handover"))
    assert "No class has been named" in files["report.html"] and "tree.nwk" not in files
