"""Sequences in the forms other than FASTA."""

import bz2
import gzip

import pytest

A, B = "MKVLAAGIVGLLLAQWERTY", "MSTNPKPQRKTKRNTNRRPQ"


def genpept(name, sequence):
    return f"""\
LOCUS       {name:<16}          20 aa            linear   PRI 01-JAN-2020
DEFINITION  protéine, partial [Homo sapiens].
ACCESSION   {name}
VERSION     {name}.2
SOURCE      Homo sapiens
  ORGANISM  Homo sapiens
            Eukaryota; Metazoa.
FEATURES             Location/Qualifiers
     source          1..20
ORIGIN
        1 {sequence[:10].lower()} {sequence[10:].lower()}
//
"""


def swiss(accession, sequence):
    return f"""\
ID   X{accession}_HUMAN              Reviewed;          20 AA.
AC   {accession}; Q00001;
DE   RecName: Full=Test protein;
OS   Homo sapiens (Human).
OX   NCBI_TaxID=9606;
SQ   SEQUENCE   20 AA;  2200 MW;  0123456789ABCDEF CRC64;
     {sequence[:10]} {sequence[10:]}
//
"""


GENPEPT = genpept("NP_000001", A) + genpept("NP_000002", B)
STOCKHOLM = f"""\
# STOCKHOLM 1.0
#=GF ID test
a/1-20  {A[:10]}..{A[10:].lower()}
b/3-22  {B[:5]}--{B[5:]}
#=GC SS_cons {"<" * 11}{">" * 11}
//
"""
CLUSTAL = f"""\
CLUSTAL O(1.2.4) multiple sequence alignment


a      {A[:10]}--\t10
b      --{B[:10]}\t10
           *

a      {A[10:]}\t20
b      {B[10:]}\t20
"""
FORMS = {
    "GenPept": (GENPEPT, "NP_000001.2", "NP_000002.2"),
    "GenPept from a web page": (
        GENPEPT.replace("    1 ", "\xa0\xa0  1 "),
        "NP_000001.2",
        "NP_000002.2",
    ),
    "GenPept glued by cat": (GENPEPT.replace("//\nL", "//L"), "NP_000001.2", "NP_000002.2"),
    "Swiss-Prot": (swiss("P11111", A) + swiss("P22222", B), "P11111", "P22222"),
    "Stockholm": (STOCKHOLM, "a/1-20", "b/3-22"),
    "Clustal": (CLUSTAL, "a", "b"),
    "UniProt TSV": (
        f'Entry\tEntry Name\tProtein names\tSequence\nP1\tX\t"Big" 5" one\t{A}\nP2\tY\t\t{B}\n',
        "P1",
        "P2",
    ),
    "semicolons under a title": (f"My set\n\nSEQUENCE;ID\n{A};007\n;\n{B};1e5\n", "007", "1e5"),
    "pandas": (f",id,seq\n0,a,{A}\n1,b,{B}\n", "a", "b"),
    "R write.table": (f'"id" "seq"\n"1" "a" "{A}"\n"2" "b" "{B}"\n', "a", "b"),
    "a column of headers": (f"header,sequence\n>a one,{A}\n>b,{B}\n", "a", "b"),
    "a note that quotes": (f'id,note,sequence\na,"said:\n> yes",{A}\nb,,{B}\n', "a", "b"),
}


def pairs(loaded):
    return [(record.id, record.sequence) for record in loaded.records.items]


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_its_ids_and_sequences(read, form):
    text, first, second = FORMS[form]
    for data in (text, gzip.compress(text.replace("\n", "\r\n").encode("utf-16"))):
        assert pairs(read(data)) == [(first, A), (second, B)]


def test_embl(read):
    text = "ID   X1; SV 2; linear; mRNA; STD; PLN; 8 BP.\nSQ   Sequence 8 BP;\n     acgtacgt 8\n//"
    assert pairs(read(text)) == [("X1.2", "ACGTACGT")]


def test_files_of_different_forms_load_together(read):
    loaded = read(GENPEPT, CLUSTAL, f">z\n{A}\n")
    assert [name for name, _ in pairs(loaded)] == ["NP_000001.2", "NP_000002.2", "a", "b", "z"]
    extra = loaded.records.items[0].extra
    assert (extra["organism"], extra["fragment"]) == ("Homo sapiens", "yes")


def test_every_damaged_entry_is_named(refusal):
    message = refusal(GENPEPT.replace(A[10:].lower(), "mk").removesuffix("//\n"))
    assert "line 1 (LOCUS NP_000001): damaged GenBank entry: it has 12 residues" in message
    assert "line 13 (LOCUS NP_000002): damaged GenBank entry: it is cut short" in message


def test_an_entry_without_a_sequence_is_set_aside(read):
    contig = genpept("NP_000003", A).split("ORIGIN")[0] + "CONTIG      join(X1.1:1..20)\n//\n"
    assert read(GENPEPT + contig).records.items[2].set_aside == "no sequence"


def test_a_table_gives_labels_descriptions_and_other_columns(read, workbook):
    rows = [
        ["Entry", "Protein names", "Family", "Sequence"],
        ["P1", "Globin", "x", A],
        [7, "", "", B],
    ]
    loaded = read(workbook(notes=[["hello"]], data=rows), sheet="Data", label_field="family")
    assert pairs(loaded) == [("P1", A), ("7", B)]
    assert loaded.records.items[0].description == "Globin"
    assert [(label.id, label.label) for label in loaded.labels] == [("P1", "x")]


def test_columns_can_be_picked(read, refusal):
    bare = f"a\t{A}\nb\t{B}\n"
    assert "--sequence-column" in refusal(bare)
    assert pairs(read(bare, id_column="1", sequence_column="2")) == [("a", A), ("b", B)]
    two = f"id,aa seq,dna seq\na,{A},ATG\n"
    assert "from 'aa seq', 'dna seq'" in refusal(two)
    assert pairs(read(two, sequence_column="AA seq")) == [("a", A)]


def test_an_export_with_sequences_added_gives_no_predictions_as_labels(refusal):
    text = f"id,label,source,sequence\na,x,curator,{A}\nb,x,predicted,{B}\n"
    assert "are predictions" in refusal(text, label_field="label")


def test_copenhagen_lines_offer_their_class(read, refusal):
    text = "/ 11 1 7 5 2 /\tA==Aa\r\n/ 12 1 22 4 2 /\t=Bb=/ 13 2 7 2 1 /\tAa"
    loaded = read(text, label_field="class")
    assert loaded.records.kind == "chromosome"
    assert pairs(loaded) == [("11", "A==Aa"), ("12", "=Bb="), ("13", "Aa")]
    assert [label.label for label in loaded.labels] == ["7", "22", "7"]
    assert "line 1, record 11: the string has 4 symbols" in refusal(text.replace("==", "="))


@pytest.mark.parametrize("lines", [[A, B], [A], ["A==a", "=Bb=", "A==a"], ["SIINFEKL"] * 3])
def test_one_sequence_a_line(read, lines):
    found = pairs(read("\n".join(lines)))
    assert [sequence for _, sequence in found] == lines
    assert len(dict(found)) == len(lines)


def test_made_up_ids_of_two_pastes_do_not_clash(read):
    assert len(pairs(read(A, B))) == 2


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (f"{A * 3}\n{B}\n", "one sequence over several lines"),
        (f"{A * 5}\n{B * 5}\n{B}\n", "one sequence over several lines"),
        (f"{A[:10]} {A[10:]} {B[:10]}\n{B[10:]}\n", "one sequence over several lines"),
        (f"alpha {A}\nbeta {B}\n", "a name and a sequence"),
        ("CLUSTAL W (1.83) multiple sequence alignment\n\n", "it holds no sequence"),
        (f"@r\n{A}\n+\n{'>' * 20}\n", "FASTQ is not read"),
        (f">P1;a\nFERREDOXIN\n{A}*\n", "PIR is not read"),
        (f"#NEXUS\nbegin data;\nmatrix\na {A}\n;\n", "NEXUS is not read"),
        (f" 2 20\nalpha     {A}\nbeta      {B}\n", "PHYLIP alignment is not read"),
        (
            "Please find the data attached.\nBest wishes, and thanks!\nSee you soon.",
            "not look like",
        ),
        ("{\\rtf1\\ansi >a", "formatted document"),
        ("id,a,b\na,0,1\nb,1,0\n", "--values"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\0\0", "save it as XLSX"),
        (b"PK\x03\x04 and so on", "not a readable XLSX"),
        (bz2.compress(b">a\nMKV\n"), "Unpack it"),
        (gzip.compress(f">a\n{A}\n".encode(), mtime=0)[:-6], "cut short"),
        (f"id,sequence\na,{A}\n,{B}\n", "line 3: the row has no ID"),
        (f"id,name,sequence\na,kinase, putative,{A}\n", "line 2: 4 cells in a table of 3"),
    ],
)
def test_what_would_be_misread_is_refused_with_its_cause(refusal, data, cause):
    message = refusal(data)
    assert message.startswith("in1.txt")
    assert cause in message
