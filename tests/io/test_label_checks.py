"""The checks that labels pass, by each of their three routes."""

import csv
import io

import pytest

from ssvq.core import Record
from ssvq.io import File, TableOptions, read_labels


@pytest.fixture(params=["table", "header", "table of sequences"])
def labels(request, read):
    """Gives the label that each cell becomes, or None."""

    def labels(cells, **options):
        ids = [f"r{n}" for n in range(len(cells))]
        rows = [(id_, cell, "MKV" + "LE" * n) for n, (id_, cell) in enumerate(zip(ids, cells))]  # noqa: B905
        csv.writer(out := io.StringIO()).writerows([("id", "family", "sequence"), *rows])
        if request.param == "table":
            file, records = File("t", out.getvalue().encode()), list(map(Record, ids))
            found = read_labels(file, records, TableOptions(**options))
        else:
            fasta = "".join(">{} [family={}]\n{}\n".format(*row) for row in rows)
            text = fasta if request.param == "header" else out.getvalue()
            found = read(text, label_field="family", **options)
        named = {x.id: x.label + "~" * (x.source == "hint") for x in found.labels}
        return [named.get(id_) for id_ in ids]

    return labels


NOT_KNOWN = [
    *"NA n/a #N/A #REF! <NA> nan NULL None n.d. TBD ? ?? - \u2014 . ---NA--- 0 g__ k__;p__".split(),  # noqa: SIM905
    "Unknown",
    "not assigned",
    "No hits found",
    "hypothetical_protein",
    "conserved hypothetical protein",
    "Hypothetical protein ECO_0012",
    "Putative uncharacterised protein (Fragment)",
    "uncharacterized protein LOC100 isoform X1",
    "protein of unknown function",
    "unnamed protein product",
    "Predicted protein",
    "uncultured bacterium",
    "Bacteria_unclassified",
]
CLASSES = [
    *"NAT NAD TBC ND1 Nanog other DUF1234 tet(32) tet(39) aac(3)-IIa Kv(1.1)".split(),  # noqa: SIM905
    "Unknown 2",
    "Uncharacterized protein family UPF0016",
    "Protein of unknown function DUF72",
    "Uncharacterized ABC transporter",
    "Membrane protein",
    "Angiotensin (1-7)",
    "Angiotensin (1-9)",
]


def test_placeholders_are_no_labels_unless_kept(labels):
    assert labels(["x", *NOT_KNOWN]) == ["x"] + [None] * len(NOT_KNOWN)
    assert labels(["NA", "0", "x?", "HA"], keep_placeholders=True) == ["NA", "0", "x?", "HA"]


@pytest.mark.parametrize(
    "cells", [CLASSES, ["0", "1"], ["+", "-"], ["tet(32)", "erm(42)"], ["Clade (1)", "Clade (2)"]]
)
def test_names_that_only_look_doubtful_stay(labels, cells):
    assert labels(cells) == cells


def test_unverified_and_queried_names_are_hints(labels):
    assert labels(["x", "y?"]) == ["x", "y~"]
    assert labels(["x", "y?"], unverified=True) == ["x~", "y~"]


@pytest.mark.parametrize(
    ("cells", "name"),
    [
        (["ant(2\u2033)\u2013Ia", 'ant(2")-Ia', "ant(2'')-Ia"], 'ant(2")-Ia'),
        (["GT2(3-90)", "GT2(40-310)", "GT2"], "GT2"),
        (["GH5(3-90)+CBM2(99-180)", "GH5(1-80)+CBM2(90-170)"], "GH5+CBM2"),
        (["Adk (98.5%)", "Adk [1e-40]", "Adk (score=77)"], "Adk"),
        (["Bacteria(100);Bacillus(87)", "Bacteria(100);Bacillus(99)"], "Bacteria;Bacillus"),
    ],
)
def test_spellings_of_one_class_become_one(labels, cells, name):
    assert labels(cells) == [name] * len(cells)


def test_case_and_brackets_can_be_kept(labels):
    assert labels(["Ii", "Ii", "II"]) == ["Ii"] * 3
    assert labels(["Ii", "II"], keep_case=True) == ["Ii", "II"]
    assert labels(["Ab(1-42)", "Ab(1-40)"], keep_brackets=True) == ["Ab(1-42)", "Ab(1-40)"]


def test_a_path_ends_at_its_last_named_level(labels):
    assert labels(["A; B ;C;", "A;B;unidentified;s__", "NA;NA"], levels=";") == [
        "A;B;C",
        "A;B",
        None,
    ]
    assert labels(["1.1.1.1", "1.1.-.-"], levels=".") == ["1.1.1.1", "1.1"]


def test_a_level_is_no_rival_of_one_below_it():
    file = File("t", b"id,label\na,TK\na,TK:Src\n")
    found = read_labels(file, [Record("a")], TableOptions(levels=":"))
    assert ([label.label for label in found.labels], found.conflicts) == (["TK:Src"], [])
