"""Sequences in the forms other than FASTA."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile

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
    "FASTQ": (f"@a x\n{A}\n+\n{'@' * 20}\n@b\n{B}\n+b\n{'>' * 20}\n", "a", "b"),
    "PIR": (f">P1;a\nFERREDOXIN\n{A}*\n>P1;b\nOTHER\n{B}*\n", "a", "b"),
    "NEXUS": (
        "#NEXUS\nbegin data;\ndimensions ntax=2 nchar=21;\nformat datatype=protein gap=- "
        f"missing=?;\nmatrix\n'a 1' {A}- [note]\nb {B}?\n;\nend;\n",
        "a 1",
        "b",
    ),
    "strict PHYLIP": (f" 2 20\nHomosapien{A}\nE. coli   {B}\n", "Homosapien", "E. coli"),
    "relaxed PHYLIP": (f"2 20\na_very_long_name {A}\nb {B}\n", "a_very_long_name", "b"),
    "interleaved PHYLIP": (
        f"2 20\na         {A[:10]}\nb         {B[:10]}\n\n{A[10:]}\n{B[10:]}\n",
        "a",
        "b",
    ),
    "sequential PHYLIP": (
        f"2 20\nHomosapien{A[:10]}\n{A[10:]}\nMusmusculu{B[:10]}\n{B[10:]}\n",
        "Homosapien",
        "Musmusculu",
    ),
    "PAML": (f"  2  20\n\nhuman\n{A[:10]}\n{A[10:]}\nchimp\n.{B[1:]}\n", "human", "chimp"),
    "EMBL protein": (
        "".join(
            f"ID   {name}; SV 1; linear; protein; PRT; SYN; 20 AA.\nXX\nAC   {name};\nXX\n"
            f"SQ   Sequence 20 AA;\n     {letters[:10]} {letters[10:]}    20\n//\n"
            for name, letters in (("A1", A), ("A2", B))
        ),
        "A1.1",
        "A2.1",
    ),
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


@pytest.mark.parametrize(
    ("text", "joined"),
    [
        (f"{A * 3}\n{B}\n", [A * 3 + B]),
        (f"{A * 3}\n{B}\n\n{B}\n\n{B * 3}\n{A * 3}\n{A}", [A * 3 + B, B, B * 3 + A * 4]),
        (f"1 {A[:10]} {A[10:]}\n21 {B[:10]}\n", [A + B[:10]]),
    ],
)
def test_wrapped_lines_are_joined(read, text, joined):
    for kind in (None, "protein"):
        assert [sequence for _, sequence in pairs(read(text, kind=kind))] == joined
    assert len(pairs(read(text, one_per_line=True))) == len(list(filter(None, text.split("\n"))))


def test_sequences_can_be_the_row_names(read):
    loaded = read(f'"","Genus"\n"{A * 2}","x"\n"{B * 2}",NA\n', label_field="Genus")
    assert [sequence for _, sequence in pairs(loaded)] == [A * 2, B * 2]
    assert [label.label for label in loaded.labels] == ["x"]


def zipped(files):
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return out.getvalue()


def tarred(files):
    with tarfile.open(fileobj=(out := io.BytesIO()), mode="w:xz") as archive:
        for name, data in files.items():
            (member := tarfile.TarInfo(name)).size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return out.getvalue()


@pytest.mark.parametrize("pack", [bz2.compress, lzma.compress, lambda data: zipped({"s": data})])
def test_compressed_files(read, pack):
    assert pairs(read(pack(f">a\n{A}\n".encode()))) == [("a", A)]


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_an_archive_gives_its_proteins_and_names_the_rest(read, pack):
    data = pack(
        {
            "README.md": b"Read me\n> a quotation\n",
            "__MACOSX/._one.faa": b"\0\5",
            "one.faa": f">a\n{A}\n".encode(),
            "more/two.faa.gz": gzip.compress(f">b\n{B}\n".encode()),
            "genes.fna": b">g\n" + b"ACGT" * 10,
        }
    )
    loaded = read(data)
    assert pairs(loaded) == [("a", A), ("b", B)]
    assert [line.rpartition("/")[2] for line in loaded.receipt.warnings] == [
        "genes.fna.",
        "README.md.",
    ]
    assert pairs(read(data, kind="nucleotide")) == [("g", "ACGT" * 10)]


def test_a_document_that_is_a_zip_is_named(refusal):
    assert "OpenDocument" in refusal(zipped({"META-INF/manifest.xml": "", "content.xml": ""}))


def test_made_up_ids_of_two_pastes_do_not_clash(read):
    assert len(pairs(read(A, B))) == 2


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (f"{A * 3}\n{B}\n{B * 3}\n{A}\n", "wrapped over several lines"),
        (f"{A * 2}W\n{B}\n{B * 2}W\n{A}\n", "wrapped over several lines"),
        (f"{A * 3}\n{B * 3}\n", "wrapped over several lines"),
        (f"{A * 9}\n{B * 9}\n{B}\n", "wrapped over several lines"),
        (f"alpha {A}\nbeta {B}\n", "a name and a sequence"),
        ("CLUSTAL W (1.83) multiple sequence alignment\n\n", "it holds no sequence"),
        (f"@r\n{A}\n+\n>>>\n", "damaged FASTQ file"),
        (f"#NEXUS\nbegin data;\nmatrix\na {A}\n;\n", "NEXUS file"),
        (f" 3 20\nalpha     {A}\nbeta      {B}\n", "not the 3 of 20 letters"),
        (f"#MEGA\n#a\n{A}\n", "MEGA is not read"),
        ("@HD\tVN:1.6\n", "SAM, BAM and CRAM are not read"),
        ("((a:1,b:2):1,c:3);\n", "Newick"),
        (b"\x28\xb5\x2f\xfd\0", "Zstandard"),
        (">Cluster 0\n0\t20aa, >a... *\n", "Load it as the label table"),
        (
            "Please find the data attached.\nBest wishes, and thanks!\nSee you soon.",
            "not look like",
        ),
        ("{\\rtf1\\ansi >a", "formatted document"),
        ("id,a,b\na,0,1\nb,1,0\n", "--values"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\0\0", "save it as XLSX"),
        (b"PK\x03\x04 and so on", "zip data is damaged"),
        (bz2.compress(b">a\nMKV\n")[:-9], "bz2 data is damaged"),
        (gzip.compress(f">a\n{A}\n".encode(), mtime=0)[:-6], "cut short"),
        (f"id,sequence\na,{A}\n,{B}\n", "line 3: the row has no ID"),
        (f"id,name,sequence\na,kinase, putative,{A}\n", "line 2: 4 cells in a table of 3"),
    ],
)
def test_what_would_be_misread_is_refused_with_its_cause(refusal, data, cause):
    message = refusal(data)
    assert message.startswith("in1.txt")
    assert cause in message
