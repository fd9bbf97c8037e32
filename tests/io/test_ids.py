"""Which record an ID in a table means."""

import pytest

from ssvq.core import Record
from ssvq.io import id_matcher
from ssvq.io.ids import IdIndex

HEADERS = """\
sp|P12345|NAME_HUMAN Globin OS=Homo sapiens OX=9606
sp|P12345-2|NAME_HUMAN
tr|Q99999|OTHER_MOUSE similar to Q77777
NP_000001.2 globin
XP_000005.1
XP_000005.2
gi|5|ref|YP_000009.1|
O11111
gene.1
KIN_YEAST/3-90
gb|AAA00001.1|ARO:3000001|tet(M)
lcl|NC_1.1_prot_WP_000007.1_4 [locus_tag=b0004] [GeneID=944] [length=77]
UniRef90_P22222
AB000001.1.1500 Bacteria;Firmicutes;Bacillus
otu7;size=12;
ENSP01.3 pep gene:ENSG0001.5
1abc_A
1abc_a
contig_3_1 # 204 # 629"""
RECORDS = [Record(*line.split(" ", 1)) for line in HEADERS.split("\n")]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("P12345", "sp|P12345|NAME_HUMAN"),
        ("P12345-2", "sp|P12345-2|NAME_HUMAN"),
        ("P12345-3", None),
        ("sp|P12345-3|NAME_HUMAN", None),
        ("NAME_HUMAN", None),
        ("OTHER_MOUSE", "tr|Q99999|OTHER_MOUSE"),
        ("q99999\xa0", "tr|Q99999|OTHER_MOUSE"),
        ("Q77777", None),
        (">tr|Q99999|OTHER_MOUSE Some protein", "tr|Q99999|OTHER_MOUSE"),
        ("NP_000001", "NP_000001.2"),
        ("NP_000001.2 globin", "NP_000001.2"),
        ("NP_000001.2 globin [Homo sapiens]", "NP_000001.2"),
        ("NP_000001.2 paralogue", None),
        ("NP_000001.1", None),
        ("XP_000005", None),
        ("XP_000005.1", "XP_000005.1"),
        ("YP_000009", "gi|5|ref|YP_000009.1|"),
        ("sp|O11111|ANY_HUMAN", "O11111"),
        ("O11111-2", None),
        ("gene", None),
        ("KIN_YEAST", "KIN_YEAST/3-90"),
        ("KIN_YEAST/100-190", None),
        ("AAA00001", "gb|AAA00001.1|ARO:3000001|tet(M)"),
        ("ARO:3000001", "gb|AAA00001.1|ARO:3000001|tet(M)"),
        ("tet(M)", "gb|AAA00001.1|ARO:3000001|tet(M)"),
        ("WP_000007", "lcl|NC_1.1_prot_WP_000007.1_4"),
        ("b0004", "lcl|NC_1.1_prot_WP_000007.1_4"),
        ("944", "lcl|NC_1.1_prot_WP_000007.1_4"),
        ("77", None),
        ("9606", None),
        ("P22222", "UniRef90_P22222"),
        ("AB000001", "AB000001.1.1500"),
        ("otu7", "otu7;size=12;"),
        ("12", None),
        ("ENSG0001", "ENSP01.3"),
        ("1ABC_A", "1abc_A"),
        ("1ABC_a", "1abc_a"),
        ("contig_3", None),
        ("204", None),
    ],
)
def test_an_id_matches_a_whole_field_of_one_header(typed, meant):
    assert id_matcher(RECORDS)(typed) == meant


def test_an_exact_id_beats_a_field():
    assert id_matcher(["sp|P12345|NAME_HUMAN", "P12345"])("P12345") == "P12345"


@pytest.mark.parametrize(
    ("cell", "found"),
    [
        *((mark.join(["g1", "g2"]), ["g1", "g2"]) for mark in [", ", ";", " ", "|", "\n"]),
        ("['g1', 'g2']", ["g1", "g2"]),
        ("g1, g9", ["g1"]),
        ("sp|P12345|A_B, sp|P22222|C_D", ["sp|P12345|A_B"]),
        ("g1 g9", ["g1"]),
        ("g1 paralogue", []),
        ("g1 v2", []),
        ("g1 isoform 2", []),
        ("g1, putative", []),
    ],
)
def test_a_cell_gives_all_its_ids_and_never_only_its_first_word(cell, found):
    items = IdIndex(["g1", "g2", "sp|P12345|A_B"]).find_all(cell)
    assert [each for _, match in items for each in match.ids] == found
