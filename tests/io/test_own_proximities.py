import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

MATRIX = [[0, 1.5, 4], [1.5, 0, 2.25], [4, 2.25, 0]]
SQUARE = ",a,b,c\na,0,1.5,4\nb,1.5,0,2.25\nc,4,2.25,0\n"
MATRICES = {
    "pandas": SQUARE,
    "named corner": "id" + SQUARE,
    "Mash": "#query" + SQUARE.replace(",", "\t"),
    "decimal commas": SQUARE.replace(",", ";").replace(".", ","),
    "title and trailing delimiters": "Distances\n\n" + SQUARE.replace("\n", ",\n"),
    "R write.table": '"a" "b" "c"\n"a" 0 1.5 4\n"b" 1.5 0 2.25\n"c" 4 2.25 0\n',
    "R without quotes": "a b c\na 0 1.5 4\nb 1.5 0 2.25\nc 4 2.25 0\n",
    "columns in another order": ",c,a,b\na,4,0,1.5\nb,2.25,1.5,0\nc,0,4,2.25\n",
    "upper triangle": ",a,b,c\na,,1.5,4\nb,,,2.25\nc,,,\n",
    "lower triangle": ",a,b,c\na,0\nb,1.5,0\nc,4,2.25,0\n",
    "PHYLIP square": "   3\na         0 1.5 4\nb         1.5 0 2.25\nc         4 2.25 0\n",
    "PHYLIP wrapped": "3\r\na 0 1.5\r\n  4\r\nb 1.5 0\r\n  2.25\r\nc 4 2.25\r\n  0\r\n",
    "PHYLIP lower": "3\na\nb 1.5\nc 4 2.25\n",
    "PHYLIP lower with diagonal": "3\na 0\nb 1.5 0\nc 4 2.25 0\n",
    "PHYLIP upper": "3\na 1.5 4\nb 2.25\nc\n",
}


def ids(loaded):
    return [record.id for record in loaded.records.items]


@pytest.mark.parametrize("form", MATRICES)
def test_each_form_gives_the_same_matrix(read, form):
    loaded = read(MATRICES[form], values="distance")
    assert (loaded.records.kind, ids(loaded)) == ("matrix", ["a", "b", "c"])
    assert_array_equal(loaded.records.given.values, MATRIX)


def test_a_matrix_in_a_workbook_with_numbers_as_ids(read, workbook):
    rows = [[None, 1, 2, 3], *([n, *row] for n, row in enumerate(MATRIX, 1))]
    loaded = read(workbook(s=rows), values="distance")
    assert ids(loaded) == ["1", "2", "3"]
    assert_array_equal(loaded.records.given.values, MATRIX)


def test_strict_phylip_names_may_hold_spaces_and_touch_the_values(read):
    loaded = read("2\nE. coli   0.0 1.5\nB.subtilis1.5 0.0\n", values="distance")
    assert ids(loaded) == ["E. coli", "B.subtilis"]


def test_rounding_is_averaged_and_a_missing_pair_is_not_zero(read):
    loaded = read(",a,b,c\na,0,0.51,NA\nb,0.52,0,0.9\nc,,0.9,0\n", values="distance")
    assert_allclose(loaded.records.given.values[0], [0, 0.515, np.nan])
    assert "Averaged 1 pair that differed by rounding." in loaded.receipt.facts
    assert loaded.receipt.warnings == ["No value for 1 pair: taken as unrelated."]


def hit(query, subject, bits):
    return f"{query}\t{subject}\t35.5\t100\t60\t2\t1\t100\t3\t102\t1e-20\t{bits}\n"


ROWS = [("a", "a", 200), ("a", "b", 55.5), ("a", "b", 20), ("b", "a", 54), ("c", "c", 1396)]
BLAST = "".join(hit(*row) for row in ROWS)
COMMENTS = "# BLASTP 2.12.0+\n# Query: {} kinase, putative\n# Database: db\n"
HITS = {
    "BLAST 6": BLAST,
    "BLAST 10": BLAST.replace("\t", ","),
    "BLAST 6 with more columns": BLAST.replace("\n", "\t341\tkinase, putative\n"),
    "BLAST 7 with chosen columns": COMMENTS.format("a")
    + "# Fields: query id, subject id, bit score, evalue\n# 5 hits found\n"
    + "".join(f"{q}\t{s}\t{bits}\t0.001\n" for q, s, bits in ROWS)
    + "# BLAST processed 3 queries\n",
    "DIAMOND verbose": "# DIAMOND v2.1.3\n# Invocation: diamond blastp\n"
    "# Fields: Query ID, Subject ID, Expect value, Bit score\n"
    + "".join(f"{q}\t{s}\t0.001\t{bits}\n" for q, s, bits in ROWS),
    "MMseqs2 with a header": "bits\tevalue\tquery\ttarget\n"
    + "".join(f"{bits}\t1.2E-9\t{q}\t{s}\n" for q, s, bits in ROWS),
    "three columns": "".join(f"{q} {s} {bits}\n" for q, s, bits in ROWS),
    "three named columns": "from,to,weight\n" + "".join(f"{q},{s},{v}\n" for q, s, v in ROWS),
}


@pytest.mark.parametrize("form", HITS)
def test_each_list_of_hits_gives_the_best_of_each_pair(read, form):
    loaded = read(HITS[form], values="similarity")
    given = loaded.records.given
    assert (ids(loaded), given.form, given.similarity) == (["a", "b", "c"], "hits", True)
    assert given.pairs.tolist() == [[0, 0], [0, 1], [2, 2]]
    assert given.values.tolist() == [200, 55.5, 1396]


@pytest.mark.parametrize(
    "text",
    [
        BLAST + "lone\t*" + "\t-1" * 10 + "\n",
        HITS["BLAST 7 with chosen columns"] + COMMENTS.format("lone") + "# 0 hits found\n",
    ],
)
def test_a_query_with_no_hit_is_still_a_record(read, text):
    loaded = read(text, values="similarity")
    assert ids(loaded) == ["a", "b", "c", "lone"]
    assert len(loaded.records.given.pairs) == 3


@pytest.mark.parametrize(
    "tail", ["300\t310\t{e}\t{bits}", "{e}\t300\t{bits}\t0", "{bits}\t{e}\t1\t1"]
)
def test_columns_that_are_not_blasts_own_ask_for_the_score(read, refusal, tail):
    hits = [("a", "1e-90", 200), ("b", "1e-20", 70), ("c", "1e-4", 30)]
    text = "".join(
        f"a\t{other}\t35.5\t100\t60\t2\t1\t100\t3\t102\t{tail.format(e=e, bits=bits)}\n"
        for other, e, bits in hits
    )
    assert "(--score-column)" in refusal(text, values="similarity")
    column = 11 + tail.split("\t").index("{bits}")
    given = read(text, values="similarity", score_column=column).records.given
    assert given.values.tolist() == [200, 70, 30]


@pytest.mark.parametrize("short_side", [0, 1])
def test_short_and_long_ids_of_one_record_are_joined(read, short_side):
    names = [("P11111", "sp|P11111|A_BOVIN"), ("1ABC_A", "pdb|1ABC|A")]
    text = "".join(hit(a[short_side], b[1 - short_side], 50) for a in names for b in names)
    loaded = read(text, values="similarity")
    assert ids(loaded) == [name[short_side] for name in names]
    assert loaded.records.given.pairs.tolist() == [[0, 0], [0, 1], [1, 1]]


def test_a_subject_is_not_joined_to_a_query_that_is_a_subject_too(read):
    text = hit("NP_000001.1", "NP_000001.1", 90) + hit("NP_000001.1", "NP_000001", 80)
    assert len(ids(read(text, values="similarity"))) == 2


def test_a_first_query_with_no_hit_among_chosen_columns(read):
    text = COMMENTS.format("lone") + "# 0 hits found\n" + COMMENTS.format("a")
    text += "# Fields: query id, query length, subject id, bit score\na\t99\tb\t50\n"
    assert ids(read(text, values="similarity")) == ["lone", "a", "b"]


def test_phylip_marks_a_missing_distance_with_minus_one(read):
    given = read("3\na\nb 1.5\nc -1.0 2\n", values="distance").records.given
    assert_array_equal(given.values[0], [0, 1.5, np.nan])


def test_of_listed_distances_the_smallest_is_kept(read):
    given = read("a,b,3\nb,a,2\nb,c,NA\n", values="distance").records.given
    assert (given.pairs.tolist(), given.values.tolist()) == ([[0, 1]], [2])


VECTORS = [[1.5, -2], [3, 4], [0, 1], [5, 5]]


@pytest.mark.parametrize(
    ("header", "row", "first_id"),
    [
        ("id,x,y\n", "r{n},{x},{y}", "r1"),
        ("", "r{n},{x},{y}", "r1"),
        ("", "{x} {y}", "1"),
        ("x,y,class\n", "{x},{y},{n}", "1"),
        (",x,y,site\n", "1{n},{x},{y},north", "11"),
        ("Unnamed: 0,x,y\n", "{n},{x},{y}", "1"),
        (",0,1\n", "r{n},{x},{y}", "r1"),
        ('"x" "y"\n', '"1{n}" {x} {y}', "11"),
    ],
)
def test_ids_row_numbers_and_classes_are_not_features(read, header, row, first_id):
    body = "\n".join(row.format(n=n, x=x, y=y) for n, (x, y) in enumerate(VECTORS, 1))
    loaded = read(header + body, values="features")
    assert ids(loaded)[0] == first_id
    assert loaded.records.given.values.tolist() == VECTORS


def test_the_column_that_gives_labels_is_not_a_feature(read):
    loaded = read("x,sick\n0.5,1\n2.5,0\n", values="features", label_field="sick")
    assert loaded.records.given.values.tolist() == [[0.5], [2.5]]
    assert [label.label for label in loaded.labels] == ["1", "0"]


@pytest.mark.parametrize(
    ("text", "values", "cause"),
    [
        (SQUARE, "similarity", "the diagonal is 0"),
        (",a,b\na,9,1\nb,1,9\n", "distance", "Are these similarities"),
        (",a,b\na,0,-1\nb,-1,0\n", "distance", "cannot be negative"),
        (SQUARE.replace("b,1.5", "b,3"), "distance", "line 2, a against b: 1.5 one way and 3"),
        (SQUARE.replace("b,1.5,", "b,"), "distance", "line 3: 2 values, but 3 columns"),
        (SQUARE.replace("b,1.5", "b,1_5"), "distance", "line 3: '1_5' is not a number"),
        (SQUARE.replace("\nc", "\nd"), "distance", "Only in the rows: 'd'"),
        ("0,1.5,4\n1.5,0,2\n4,2,0\n", "distance", "the same IDs along its first row"),
        ("3\na\nb 1.5\n", "distance", "states 3 rows, but there are 2"),
        ("a\tb\t1,396\na\tc\t20\n", "similarity", "',' in '1,396' may mark decimals or thousands"),
        ("a;b;1.396\na;c;20\n", "similarity", "'.' in '1.396' may mark decimals or thousands"),
        (hit("a", "a", "1.396") + hit("a", "b", 55), "similarity", "'.' in '1.396' may mark"),
        (BLAST, "distance", "bit scores are similarities"),
        ("a\ta\t1e-90\na\tb\t1e-5\nb\tb\t0.0\n", "similarity", "E-values"),
        ("a\tb\t35.5\t1e-5\t50\n", "similarity", "cannot tell which column holds the score"),
        (BLAST + "c\ta\t35.5\n", "similarity", "line 6: expected 12 filled columns"),
        ("id,x\na,1\nb,\nc,2\n", "features", "line 3, record b: no usable number in 'x'"),
        ("id,x\na,1\nb,2\nc,two\n", "features", "line 4: 'two' is not a number"),
        ("id,x\na,1\na,2\n", "features", "line 3: the ID 'a' is empty or repeated"),
        ("id,x\na,1\nb,2\nTotal,3\n", "features", "line 4: 'Total' sums up the table"),
        ("id,x,1\nid,x,1\n", "features", "no rows below its header"),
        (">a\nMKV\n", "distance", "holds sequences"),
        (BLAST, None, "say whether they are similarities, distances or features"),
    ],
)
def test_doubtful_numbers_are_refused_with_their_cause(refusal, text, values, cause):
    message = refusal(text, values=values)
    assert message.startswith("in1.txt")
    assert cause in message
