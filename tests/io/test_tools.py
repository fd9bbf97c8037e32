"""Other programs' output as label tables."""

import io

import pytest

from ssvq.core import InputError, Record
from ssvq.io import File, TableOptions, read_labels

LONG = "a_very_long_identifier_of_a_gene"
RECORDS = [Record(name) for name in ("g1", "g2", "g3", "sp|P12345|X_BOVIN", LONG)]


def table(text, records=RECORDS, **options):
    data = text.encode() if isinstance(text, str) else text
    return read_labels(File("t", data), records, TableOptions(**options))


def labels(text, **options):
    return {label.id: label.label for label in table(text, **options).labels}


HITS = [("g1", "Weak", 1e-5, 20), ("g1", "Adk", 1e-40, 130), ("g2", "S6", 1e-9, 40)]
HITS += [("g3", "S6", 2.5, 4)]
TBLOUT = "{0} - {1} - {2} {3} 0.1 {2} {3} 0.1 1.0 1 0 0 1 1 1 1 a kinase, putative\n"
DOMTBLOUT = "{0} - 90 {1} - 80 {2} {3} 0.1 1 1 {2} {2} {3} 0.1 1 80 2 81 1 82 0.95 a, b\n"


@pytest.mark.parametrize("row", [TBLOUT, DOMTBLOUT])
@pytest.mark.parametrize("scan", [False, True])
def test_a_hmmer_table_gives_each_record_its_best_profile(row, scan):
    rows = [row.format(*((b, a) if scan else (a, b)), e, bits) for a, b, e, bits in HITS]
    for text in ("".join(rows), "# target name\n" + "#\n# [ok]\n".join(rows)):
        assert labels(text) == {"g1": "Adk", "g2": "S6"}
    assert "1 hit with an E-value above" in table(text).receipt.warnings[0]
    with pytest.raises(InputError, match="line 5: not a row of a HMMER table"):
        table("".join(rows) + rows[0][:12])


@pytest.mark.parametrize("form", ["targets", "domains"])
def test_tables_that_hmmer_itself_wrote(few_proteins, read, form):
    import pyhmmer

    records = read(few_proteins[0].read_bytes()).records.items[:5]
    amino = pyhmmer.easel.Alphabet.amino()
    targets = [
        pyhmmer.easel.TextSequence(name=r.id.encode(), sequence=r.sequence).digitize(amino)
        for r in records
    ]
    query = targets[0].copy()
    query.name = b"Family"
    next(pyhmmer.phmmer(query, targets, cpus=1)).write(out := io.BytesIO(), format=form)
    assert labels(out.getvalue(), records=records)[records[0].id] == "Family"


def test_a_report_that_is_cut_short_is_refused():
    text = "# hmmsearch :: search\n\nQuery:       Adk  [M=9]\nScores for complete sequences:\n"
    with pytest.raises(InputError, match="damaged or cut short"):
        table(text)


def test_an_infernal_table():
    row = "5S RF00001 g1 - cm 1 119 3 120 + no 1 0.55 0.0 88.1 2.1e-20 ! 5S ribosomal RNA\n"
    assert labels(f"My hits\n{row}") == {"g1": "5S"}


def test_interproscan_gives_a_family_before_a_fold_and_never_disorder():
    matches = [
        ("g1", "Gene3D", "fold", 1, 200, "Fold"),
        ("g1", "Pfam", "short", 1, 30, "Short"),
        ("g1", "Pfam", "kinase", 40, 190, "Kinase"),
        ("g2", "Pfam", "new", 1, 90, "-"),
        ("g3", "MobiDBLite", "disorder", 1, 90, "-"),
    ]
    text = "".join(
        f"{gene}\t{'a1' * 16}\t200\t{base}\tS1\t{name}\t{start}\t{end}\t-\tT\td\tIPR1\t{entry}\n"
        for gene, base, name, start, end, entry in matches
    )
    assert labels(text) == {"g1": "Kinase"}
    assert labels(text, label_column=6) == {"g1": "kinase", "g2": "new"}


def test_gff_gives_products_by_whichever_attribute_names_the_record():
    features = [
        ("gene", "ID=gene-g1;locus_tag=g1"),
        ("CDS", "ID=cds-1;locus_tag=g1;gene=adk;product=kinase%2C putative"),
        ("CDS", "ID=cds-2;protein_id=P12345;product=globin"),
        ("CDS", "ID=g2;product=hypothetical protein"),
        ("tRNA", "ID=t1;product=tRNA-Ala"),
    ]
    rows = "".join(f"c\tsrc\t{kind}\t1\t90\t.\t+\t0\t{text}\n" for kind, text in features)
    text = f"##gff-version 3\n{rows}##FASTA\n>c\nACGT\n"
    assert labels(text) == {"g1": "kinase, putative", "sp|P12345|X_BOVIN": "globin"}
    assert labels(text, label_column="gene") == {"g1": "adk"}
    assert len(table(text).receipt.warnings) == 1


def test_cd_hit_clusters_with_ids_cut_short():
    text = f">Cluster 0\n0\t90aa, >g1... *\n1\t88aa, >{LONG[:19]}... at 91.20%\n"
    text += ">Cluster 1\n0\t90nt, >g2... *\n"
    assert labels(text) == {"g1": "Cluster 0", LONG: "Cluster 0", "g2": "Cluster 1"}


@pytest.mark.parametrize(
    "text",
    [
        "Orthogroup\tcow\tyak\nOG1\tg1\tg2\nOG2\t\tg3\n",
        "Orthogroup\tcow\nOG1\tg1, g2\nOG2\tg3\n",
        "HOG\tOG\tGene Tree Parent Clade\tcow\tyak\nOG1\tx\tn0\tg1, g2\t\nOG2\ty\tn0\t\tg3\n",
        "OG1: g1 g2\nOG2: g3\n",
        "family,members\nOG1,g1;g2\nOG2,g3\n",
        "OG1\tg1,g2\nOG2\tg3\n",
    ],
)
def test_groups_give_all_their_members(text):
    assert labels(text) == {"g1": "OG1", "g2": "OG1", "g3": "OG2"}
