import bz2
import gzip
import io
import subprocess
import sys
import tracemalloc
import zipfile
from pathlib import Path

import pytest

from ssvq.core import InputError
from ssvq.io import limits, read_records
from ssvq.io.export.archive import MEMBER, unpack

MB = limits.MEGABYTE


def peak_while_refused(action, cause):
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=cause):
            action()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_a_large_file_is_refused_unread(tmp_path):
    with (tmp_path / "big.fa").open("wb") as file:
        file.truncate(limits.FILE_BYTES + 1)
    assert peak_while_refused(lambda: read_records(tmp_path / "big.fa"), "limit of 200 MB") < MB


def test_compressed_files_are_measured_before_they_are_expanded(tmp_path, monkeypatch, read):
    monkeypatch.setattr(limits, "EXPANDED_BYTES", 20 * MB)
    monkeypatch.setattr(limits, "ARCHIVE_BYTES", 20 * MB)
    path = tmp_path / "big.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(MEMBER, b"A" * 21 * MB)
    gzipped, zipped = gzip.compress(b"A" * MB) * 21, path.read_bytes()
    read(">warm\nMKV\n")
    for action in (lambda: read(gzipped), lambda: unpack(path, tmp_path / MEMBER)):
        assert peak_while_refused(action, "when expanded than the limit of 20 MB") < 2 * MB
    with zipfile.ZipFile(nested := io.BytesIO(), "w") as archive:
        for name in "ab":
            archive.writestr(name, gzip.compress(b"A" * MB) * 11)
    for data in (zipped, nested.getvalue(), bz2.compress(b"A" * MB) * 21):
        with pytest.raises(InputError, match="when expanded"):
            read(data)


def test_a_small_file_does_not_reserve_the_limit(tmp_path):
    (tmp_path / "empty.fa").touch()
    assert peak_while_refused(lambda: read_records(tmp_path / "empty.fa"), "no records") < 2 * MB


def test_titin_is_read_but_not_a_genome(read, refusal):
    numbered = "".join(f"{at:9} {'MKVLAAGIVE ' * 6}\n" for at in range(1, 99_000, 60))
    assert len(read(f">long\n{numbered}").records.items[0].sequence) == 99_000
    message = refusal(">titin\n" + "MKVLE" * 7000 + "\n>chr1\n" + "ACGT" * 25_001)
    assert message == "in1.txt, line 3, record chr1: longer than the limit of 100,000 letters."


@pytest.mark.parametrize(
    ("limit", "text", "options"),
    [
        ("RECORDS", "".join(f">r{n}\nMKV\n" for n in range(200)), {}),
        ("RECORDS", "MKV\n" * 200, {}),
        ("RECORDS", "id,sequence\n" + "a,MKV\n" * 200, {}),
        ("RECORDS", "".join(f"a{n} b 1\n" for n in range(200)), {"values": "similarity"}),
        ("LINES", ">a\nMKV" + "\n" * 200, {}),
        ("TABLE_CELLS", "id,sequence" + ",x" * 50 + "\n" + "a,MKV,x\n" * 99, {}),
        ("TABLE_LINE", "id,sequence" + "," * 200, {}),
        ("MATRIX_RECORDS", "200\na\n", {"values": "distance"}),
        ("MATRIX_RECORDS", "".join(f",r{n}" for n in range(200)), {"values": "distance"}),
    ],
    ids=lambda value: str(value)[:14],
)
def test_counts_are_limited(monkeypatch, refusal, limit, text, options):
    monkeypatch.setattr(limits, limit, 100)
    assert "more than the limit of 100 " in refusal(text, **options)


def test_every_limit_is_documented():
    page = (Path(__file__).parents[2] / "docs/reference/files.md").read_text(encoding="utf-8")
    for name, value in vars(limits).items():
        if name.isupper() and name != "MEGABYTE":
            assert (f"{value // MB:,} MB" if name.endswith("BYTES") else f"{value:,}") in page


def test_reading_fasta_imports_no_heavy_library():
    script = """if True:
        import sys
        from ssvq.io import File, read_records
        read_records(File("a", b">a\\nMKV"))
        print(*{"Bio", "openpyxl", "pandas", "scipy", "xlsxwriter"} & set(sys.modules))"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    assert done.stdout.split() == []
