import gzip
import hashlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ssvq.core import InputError
from ssvq.io import File, Receipt, merge, read_records
from ssvq.io.files import decode

A, B = "MKVLAAGIVGLLLAQWERTY", "MSTNPKPQRKTKRNTNRRPQ"
CLEAN = f">a first\n{A}\n>b\n{B}\n"
DNA = "ATGGCGTACGTTAGCCGATAGCTAGGCTAACGT"


def sequences(loaded):
    return {record.id: record.sequence for record in loaded.records.items}


def said(loaded):
    return "\n".join(loaded.receipt.lines())


SAME_AS_CLEAN = {
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "gzip": gzip.compress(CLEAN.encode()),
    "two gzip members": gzip.compress(CLEAN[:30].encode()) + gzip.compress(CLEAN[30:].encode()),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "crlf converted twice": CLEAN.replace("\n", "\r\r\n"),
    "soft line breaks": CLEAN.replace("\n", "\u2028"),
    "ctrl-z": CLEAN + "\x1a",
    "blank lines": "\n\n" + CLEAN.replace("\n", "\n \n"),
    "comments": f"; old\n# new\n>a first\n{A[:10]}\n; note\n# identity >90\n{A[10:]}\n>b\n{B}",
    "title": "Sequences for the review\n" + CLEAN,
    "indented": f"  >a first\n\t{A}\n > b\n  {B}\n",
    "blocks": f">a\n{A[:10]} {A[10:]}\n>b\n{B[:10]}\xa0{B[10:]}\n",
    "positions": f">a\n   1 {A[:10]}\n  11 {A[10:]}\n>b\n{B[:10]} {B[10:]}  20\n",
    "positions without spaces": f">a\n{A[:10]}10{A[10:]}20\n>b\n1{B}\n",
    "ruler": f">a\n        10         20\n{A[:10]} {A[10:]}\n>b\n{B}\n",
    "lower case": CLEAN.lower(),
    "soft masking": f">a\n{A[:5].lower()}{A[5:]}\n>b\n{B}\n",
    "final stop": f">a\n{A}*\n>b\n{B}\n*\n",
    "gaps": f">a\n--{A[:4]}..{A[4:]}~\n>b\n{B[:9]}-----{B[9:]}\n",
    "glued": f">a first\n{A}>b\n{B}\n",
    "glued with a bom": f">a first\n{A}\ufeff>b\n{B}\n",
    "glued after a stop": f">a first\n{A}*>b\n{B}\n",
    "saved by a spreadsheet": f'>a\n{A}\n">b kinase, putative"\n{B}\n',
}


@pytest.mark.parametrize("form", SAME_AS_CLEAN)
def test_ordinary_forms_read_as_the_clean_file(read, form):
    loaded = read(SAME_AS_CLEAN[form])
    assert sequences(loaded) == {"a": A, "b": B}
    assert loaded.records.kind == "protein"


@given(st.text("ab,\n 1éüßµ\u2212“€λ→Ã\xa0漢😀", min_size=1))
def test_unicode_is_never_taken_for_windows_1252(text):
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        assert decode(File("f", text.encode(encoding))) == text


@pytest.mark.parametrize("name", ["x.fa", "x.faa", "x.csv", "x.xlsx", "x.gz", "x"])
def test_the_extension_does_not_matter(tmp_path, name):
    (tmp_path / name).write_bytes(CLEAN.encode())
    loaded = read_records(tmp_path / name)
    assert sequences(loaded) == {"a": A, "b": B}
    assert loaded.inputs == [(name, hashlib.sha256(CLEAN.encode()).hexdigest())]


def test_a_missing_file_or_a_folder_is_named(tmp_path):
    for path in (tmp_path / "absent.fa", tmp_path):
        with pytest.raises(InputError, match=f"{path.name}: cannot be read"):
            read_records(path)


def test_rare_letters_stay_and_the_original_is_kept(read):
    loaded = read(f">a\n{A}UOJBZX{A}{A}\n>b\nmk-V*\n")
    a, b = loaded.records.items
    assert a.sequence == f"{A}UOJBZX{A}{A}"
    assert (b.sequence, b.original) == ("MKV", "mk-V*")
    for repair in ("alignment gaps", "final *", "lower case"):
        assert f"In 1 record: {repair}" in said(loaded)


def test_chromosome_strings_are_not_cleaned(read):
    loaded = read(">x\nA==a\n=Bb\n>y\n=AaBb\n>z\nA==a-*=Aa====\n")
    assert loaded.records.kind == "chromosome"
    assert sequences(loaded) == {"x": "A==a=Bb", "y": "=AaBb", "z": ""}
    assert "'-' at position 5" in loaded.records.items[2].set_aside


def test_same_id_and_sequence_is_merged_and_counted(read):
    loaded = read(CLEAN, f">a again\n{A.lower()}*\n")
    assert list(sequences(loaded)) == ["a", "b"]
    assert "Merged 1 repeat of the same ID and sequence: a." in said(loaded)


def test_same_id_with_another_sequence_is_refused_by_name(refusal):
    message = refusal(CLEAN, f">b\n{A}\n>a\n{B}\n")
    assert (
        "in2.txt, line 1, record b: this ID has a different sequence in in1.txt, line 3" in message
    )
    assert "in2.txt, line 3, record a" in message


def test_same_sequence_under_two_ids_is_kept_and_conflicts_are_flagged(read):
    loaded = read(f">a fam=x\n{A}\n>b fam=y\n{A}\n", label_field="fam")
    assert [(label.id, label.label) for label in loaded.labels] == [("a", "x"), ("b", "y")]
    assert "conflicting labels (all kept): a is 'x', b is 'y'" in loaded.receipt.warnings[0]


@pytest.mark.parametrize("before", [">e", ">e\nSequence not found", ">e\nN/A"])
def test_a_header_glued_to_text_still_starts_its_record(read, before):
    loaded = read(f"{CLEAN}{before}>sp|P12345|X_HUMAN\n{B}\n")
    assert sequences(loaded) == {"a": A, "b": B, "e": "", "sp|P12345|X_HUMAN": B}


def test_a_header_may_hold_a_greater_than_sign(read):
    header = "c.76A>T 5'->3' exonuclease >gi|1|ref|NP_1| other"
    (record,) = read(f">{header}\n{A}\n").records.items
    assert f"{record.id} {record.description}" == header


@pytest.mark.parametrize("comment", ["; end of file>b", "#>b"])
def test_residues_below_a_header_in_a_comment_join_no_other_record(refusal, comment):
    assert "line 3: a header inside a comment" in refusal(f">a\n{A}\n{comment}\n{B}\n")


def test_a_record_that_is_commented_out_is_left_out(read):
    assert sequences(read(f">a\n{A}\n#>c\n#{A}\n>b\n{B}\n")) == {"a": A, "b": B}


@pytest.mark.parametrize(
    "body",
    [
        "",
        "*",
        "---",
        "Sequence unavailable",
        "SEQUENCE UNAVAILABLE",
        "no sequence found",
        "Met-Lys-Val-Trp",
        "MET LYS VAL TRP",
        f"{A}\nsee the paper for the rest",
        f"{A}\nchecked by Maria",
        f"{A}\nTHIS IS A TEST",
        f"{A.lower()}\nsee the paper",
        f"{A}\nError: 404",
        f"{A[:8]}?{A[8:]}",
        f"{A[:8]}3{A[8:]}",
        f"{A[:8]}\u0410{A[8:]}",
        DNA,
    ],
)
def test_a_bad_record_is_set_aside_by_name_and_keeps_its_place(read, body):
    loaded = read(f">first\n{A}W\n>odd\n{body}\n{CLEAN}>last\n{B}W\n")
    odd = loaded.records.items[1]
    assert (odd.id, odd.sequence) == ("odd", "")
    assert loaded.receipt.warnings == [f"Set aside: in1.txt, line 3, record odd: {odd.set_aside}."]


def test_the_problems_of_all_files_come_at_once(refusal):
    message = refusal(f"{A}\n>a\n{A}\n>\n{B}\n", "", "<html><body>Not found")
    assert [line.split(": ")[0] for line in message.split("\n")] == [
        "in1.txt, line 1",
        "in1.txt, line 4",
        "in2.txt",
        "in3.txt",
    ]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        (f">a\n{DNA}\n>b\n{DNA.lower()}NNRY\n", "nucleotide"),
        (f">a\n{DNA.replace('T', 'U')}\n", "nucleotide"),
        (f">peptide\nGATTACA\n{CLEAN}", "protein"),
        (">a\nA==a=Bb\n", "chromosome"),
        (">a\n0110_1\n>b\n1100_1\n", "string"),
    ],
)
def test_the_kind_is_judged_from_the_whole_file_and_shown(read, text, kind):
    loaded = read(text)
    assert loaded.records.kind == kind
    assert f"Kind: {kind} (judged" in said(loaded)


def test_the_kind_can_be_overridden(read):
    assert sequences(read(f">a\n{DNA}\n", kind="protein")) == {"a": DNA}
    assert sequences(read(">a\nmk-V*\n", kind="string")) == {"a": "mk-V*"}


def test_kinds_are_not_mixed(read, refusal):
    assert "different kinds" in refusal(CLEAN, f">d\n{DNA}\n")
    assert "2 proteins and 2 nucleotide" in refusal(f"{CLEAN}>d\n{DNA}\n>e\n{DNA}A\n")
    with pytest.raises(InputError, match="holds protein sequences, but these look like nucleotide"):
        merge(read(CLEAN).records, read(f">d\n{DNA}\n").records, Receipt())


def test_adding_takes_only_new_records_and_changes_none(read):
    project = read(CLEAN).records
    receipt, corrected = Receipt(), read(f">a\n{B}\n").records
    fresh, changed = merge(project, read(f">a\n{A}\n>c\n{B}\n").records, receipt)
    assert ([record.id for record in fresh], changed) == (["c"], [])
    assert receipt.facts == ["Already in the project: 1 record."]
    with pytest.raises(InputError, match="Record a is already in the project with a different"):
        merge(project, corrected, receipt)
    (record,) = merge(project, corrected, receipt, replacing=True)[1]
    assert (record.sequence, record.description) == (B, "first")


def test_stops_and_unread_letters_are_named(read):
    loaded = read(f">stop\n{A}*{B}\n>dot\n{A}.{B}W\n>unread\nMK{'X' * 8}\n>fine\n{A}*\n")
    assert [line.rpartition(": ")[2] for line in loaded.receipt.warnings] == [
        "stop.",
        "dot.",
        "unread (80%).",
    ]
    assert not read(f">a\n{A}.W\n>b\n{B}kW\n").receipt.warnings


@pytest.mark.parametrize(
    ("header", "name", "organism"),
    [
        ("E1 pep gene:ENSG1 description:Src kinase [Source:HGNC Symbol;Acc:1]", "Src kinase", None),
        ("UniRef50_Q1 Globin n=9 Tax=Aves TaxID=8782 RepID=X", "Globin", "Aves"),
        ("lcl|c_1 [gene=a] [protein=holo-[ACP] synthase] [gbkey=CDS]", "holo-[ACP] synthase", None),
        ("WP_1.1 MULTISPECIES: globin [Bacillus]", "globin", "Bacillus"),
        ("XP_1.1 PREDICTED: globin isoform X2, partial [Mus musculus]", "globin", "Mus musculus"),
        ("sp|P1.2|G RecName: Full=Globin; Short=Hb [Bos taurus]", "Globin", "Bos taurus"),
        ("P1.2 RecName: Full=Globin [Bos taurus]", "Globin", "Bos taurus"),
        ("sp|P1-2|G Isoform 2 of Globin OS=Bos taurus OX=9913", "Globin", "Bos taurus"),
        ("NP_1.1 HBB [organism=Bos taurus] [GeneID=7]", "HBB", "Bos taurus"),
        ("A0A1|unreviewed|Globin chain|taxID:9", "Globin chain", None),
        ("1abc_A mol:protein length:20  Globin", "Globin", None),
        ("1ABC_1|Chains A, B|Globin|Bos taurus (9913)", "Globin", "Bos taurus"),
        ("X_01 Superoxide dismutase [Cu-Zn]", "Superoxide dismutase [Cu-Zn]", None),
        ("c_1 # 1 # 60 # 1 # ID=1_1;partial=00", None, None),
    ],
)
def test_each_database_gives_its_name_and_organism(read, header, name, organism):
    fields = read(f">{header}\n{A}\n").records.items[0].extra
    assert (fields.get("name"), fields.get("organism")) == (name, organism)


@pytest.mark.parametrize(
    "header",
    [
        "AB000001.1.33 Fungi;Asco mycota;Fusarium;uncultured fungus",
        "r1;size=2;tax=k:Fungi,p:Asco mycota,g:Fusarium;",
        "F_sp|AB000001|SH1.10FU|reps|k__Fungi;p__Asco mycota;g__Fusarium;s__Fusarium_sp",
        "RS_1~c d__Fungi; p__Asco mycota; g__Fusarium; s__ [locus_tag=x]",
        'S01 a mould\tLineage=Root;rootrank;Fungi;domain;"Asco mycota";phylum;Fusarium;genus',
        "Fungi;Asco mycota;Fusarium;",
        "k__Fungi;p__Asco mycota;g__Fusarium",
        "r1 D_0__Fungi;D_1__Asco mycota;D_2__Fusarium",
    ],
)
def test_each_style_of_taxonomy_gives_the_lineage(read, header):
    for levels in (None, ">"):
        (label,) = read(f">{header}\n{DNA}\n", label_field="lineage", levels=levels).labels
        assert label.label.split(levels or ";") == ["Fungi", "Asco mycota", "Fusarium"]


def test_headers_that_are_only_lineages_get_ids(read):
    loaded = read(
        f">Fungi;A;B;\n{DNA}\n>Fungi;A;B;\n{DNA}A\n>Fungi;\n{DNA}C\n", label_field="lineage"
    )
    assert [label.label for label in loaded.labels] == ["Fungi;A;B", "Fungi;A;B", "Fungi"]


def test_a3m_as_search_tools_write_it(read):
    text = f"#20\t1\n>ss_pred\n{'C' * 20}\n>q\n{A}\n\0>h\n{B[:9]}w{B[9:]}\n>h\n--{B[2:]}\n\0"
    assert sequences(read(text)) == {"q": A, "h": f"{B[:9]}W{B[9:]}", "h_2": B[2:]}


@pytest.mark.parametrize(
    ("description", "field", "label"),
    [
        ("Globin (Fragment) OS=Homo sapiens OX=9606 GN=HBB PE=1", "name", "Globin"),
        ("Globin OS=Homo sapiens OX=9606 GN=HBB PE=1", "os", "Homo sapiens"),
        ("globin, partial [[Clostridium] scindens]", "organism", "[Clostridium] scindens"),
        ("[gene=dnaK] [protein=chaperone DnaK]", "protein", "chaperone DnaK"),
        ("pep gene:ENSG01 gene_symbol:TP53", "gene_symbol", "TP53"),
        ("label=kinase", "label", "kinase"),
    ],
)
def test_labels_can_come_from_a_header_field(read, description, field, label):
    loaded = read(f">a {description}\n{A}\n>b\n{B}\n", label_field=field)
    assert [(each.id, each.label, each.source) for each in loaded.labels] == [
        ("a", label, "imported")
    ]


def test_an_unknown_field_lists_the_known_ones(refusal):
    assert "The fields are 'GN'" in refusal(f">a GN=x\n{A}\n", label_field="family")
