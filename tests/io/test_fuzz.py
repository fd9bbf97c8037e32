"""Damaged files give a result that keeps the readers' promises, or an InputError.

SSVQ_FUZZ_ROUNDS sets the number of damaged copies of each file.
"""

import gzip
import io
import lzma
import os
import random
import re
import time
import zipfile

import numpy as np
import pytest

from ssvq.core import InputError, Record
from ssvq.io import File, ReadOptions, preview_table, read_labels, read_records

ROUNDS = int(os.environ.get("SSVQ_FUZZ_ROUNDS", "50"))
HIT = "\t35.5\t100\t60\t2\t1\t100\t3\t102\t1e-20\t"
FILES = {
    "fasta": ">sp|P12345|A_HUMAN x OS=Homo\nMKVLAAGIVG\nLLAQ*\n; c\n>b [Mus]\n1 mstnpkpqrk\n",
    "lines": "MKVLAAGIVG\nMSTNPKPQRK\n",
    "copenhagen": "/ 1 1 7 5 2 /\tA==Aa\n/ 2 1 8 4 2 /\t=Bb=\n",
    "genbank": "LOCUS       A1                        10 aa            linear   PRI 01-JAN-2020\n"
    "ACCESSION   A1\nFEATURES             Location/Qualifiers\nORIGIN\n        1 mkvlaagivg\n//\n",
    "swiss": "ID   A_HUMAN   Reviewed;   5 AA.\nAC   P12345;\n"
    "SQ   SEQUENCE   5 AA;  2 MW;  0A CRC64;\n     MKVLA\n//\n",
    "stockholm": "# STOCKHOLM 1.0\na MKV-L\nb MK.AL\n//\n",
    "clustal": "CLUSTAL W alignment\n\n\na   MKV-L\nb   MK-AL\n    **\n",
    "sequence table": 'Entry\tname\tSequence\na\t"x"\tMKVL\nb\ty\tMSTN\n',
    "labels": 'Title\nid;label;n\na;"x;y";1,5\nb;z;2\n',
    "r": '"x" "label"\n"a" 1 "p"\n"b" 2 "q"\n',
    "export": "id,label,source,predicted_label,in_set_b\na,x,curator,x,0\nb,x,predicted,x,1\n",
    "square": ",a,b,c\na,0,1.5,4\nb,1.5,0,2\nc,4,2,0\n",
    "phylip": "3\na\nb 1.5\nc 4 2\n",
    "hits": f"a\ta{HIT}200\na\tb{HIT}50\n",
    "commented hits": "# BLASTP\n# Fields: query id, subject id, bit score\na\tb\t5\n"
    "# Query: c\n# Database: d\n# 0 hits found\n",
    "fastq": "@a x\nACGT\n+\nIIII\n@b\nAC\n+\nII\n",
    "alignment": "2 5\na         MKV-L\nb         MK-AL\n",
    "nexus": "#NEXUS\nbegin data;\ndimensions ntax=2 nchar=3;\nformat datatype=dna;\nmatrix\n"
    "a ACG\nb A-G\n;\nend;\n",
    "msf": "PileUp\n\n MSF: 4 Type: P Check: 1 ..\n\n Name: a Len: 4 Check: 1 Weight: 1\n\n//\n\n"
    "a MKVL\n\n",
    "hmmer": "# target name\na - F - 1e-9 50 0 1e-9 50 0 1.0 1 0 0 1 1 1 1 x y\n",
    "gff": "##gff-version 3\nc\ts\tCDS\t1\t9\t.\t+\t0\tID=a;product=x%2Cy\n",
    "cd-hit": ">Cluster 0\n0\t20aa, >a... *\n1\t20aa, >b... at 90%\n",
    "interproscan": f"a\t{'0' * 32}\t9\tPfam\tPF1\tx\t1\t9\t1E-9\tT\td\tIPR1\ty\n",
    "features": "id,x,y,class\na,1,2.5,p\nb,3,-4,q\n",
}
PIECES = [
    *">\"',;\t\n\r #*=-/|.0\0\xa0\x85\x1c\ufeff²é",
    "//\n",
    "\n\n",
    "nan",
    "inf",
    "1e999",
    "9" * 30,
]
OPTIONS = [
    ReadOptions(),
    ReadOptions(kind="string", label_field="label"),
    ReadOptions(id_column="1", sequence_column="3"),
    *(ReadOptions(values=values) for values in ("similarity", "distance", "features")),
]
RECORDS = [Record("a", sequence="MKV"), Record("b", sequence="MKV")]


def damaged(text, rng):
    for _ in range(rng.randint(1, 4)):
        start = rng.randint(0, len(text))
        end = start + rng.choice([0, 0, 1, 3, 12, len(text)])
        other = rng.choice(list(FILES.values()))
        at = rng.randrange(len(other))
        patch = rng.choice(["", rng.choice(PIECES), text[start:end] * 2, other[at : at + 15]])
        text = text[:start] + patch + text[end:]
    return text


def check_records(file, options):
    records = read_records(file, options).records
    ids = [record.id for record in records.items]
    assert all(ids) and len(set(ids)) == len(ids) > 0
    if given := records.given:
        assert not np.isinf(given.values).any()
        assert (
            given.pairs.max() < len(ids) if given.form == "hits" else len(given.values) == len(ids)
        )
        return
    for record in records.items:
        assert bool(record.sequence) != bool(record.set_aside)
        if records.kind in ("protein", "nucleotide"):
            assert re.fullmatch("[A-Z*]*", record.sequence)


def check_labels(file, _):
    preview_table(file, RECORDS)
    assert all(label.label and label.id in "ab" for label in read_labels(file, RECORDS).labels)


def try_every_reader(data, options=OPTIONS):
    for check, option in [*((check_records, option) for option in options), (check_labels, None)]:
        try:
            check(File("f", data), option)
        except InputError as error:
            assert 0 < len(str(error)) < 10_000
        except Exception as error:
            error.add_note(f"{option}\n{data[:500]!r}")
            raise


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("form", FILES)
def test_damaged_text(form):
    rng = random.Random(form)
    for _ in range(ROUNDS):
        try_every_reader(damaged(FILES[form], rng).encode())


def test_damaged_bytes(workbook):
    rng, text = random.Random(0), FILES["fasta"]
    for whole in (
        gzip.compress(text.encode()),
        lzma.compress(text.encode()),
        text.encode("utf-16"),
        workbook(s=[["a", "x"]]),
    ):
        for _ in range(ROUNDS // 3):
            data = bytearray(whole)
            data[rng.randrange(len(data))] = rng.randrange(256)
            try_every_reader(bytes(data), OPTIONS[:1])


def test_damaged_sheets(workbook):
    rng = random.Random(0)
    rows = [["id", "label", "sequence"], ["a", 1.5, "MKV"], ["b", True, None]]
    whole = zipfile.ZipFile(io.BytesIO(workbook(s=rows)))
    for _ in range(ROUNDS // 3):
        out = io.BytesIO()
        with zipfile.ZipFile(out, "w") as archive:
            for name in whole.namelist():
                text = whole.read(name).decode()
                archive.writestr(name, damaged(text, rng) if "sheet1" in name else text)
        try_every_reader(out.getvalue(), OPTIONS[::5])


@pytest.mark.parametrize("piece", [*" \r1'[\"#|(;:,", "a>", "a=", "1 ", "a,", "A;", "[a=", "(1)"])
def test_long_runs_take_linear_time(piece):
    """A pattern that backtracks takes 64 times as long on 8 times the text, or worse."""

    def seconds(length):
        before = time.process_time()
        for start in ("", ">a ", ">a\nM", "id,label\na,", "id\tlabel\na\tx\n"):
            try_every_reader((start + piece * length + "!").encode(), OPTIONS[::4])
        return time.process_time() - before

    assert seconds(8_000) < 0.3 + 24 * seconds(1_000)
