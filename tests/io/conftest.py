import io

import openpyxl
import pytest

from ssvq.cli.flags.reading import with_flag
from ssvq.core import InputError
from ssvq.io import File, ReadOptions, read_records


@pytest.fixture(scope="session")
def read():
    """Reads texts or bytes as the files in1.txt, in2.txt..."""

    def read(*contents, **options):
        files = [
            File(f"in{n}.txt", data.encode() if isinstance(data, str) else data)
            for n, data in enumerate(contents, 1)
        ]
        return read_records(files, ReadOptions(**options))

    return read


@pytest.fixture(scope="session")
def refusal(read):
    def refusal(*contents, **options):
        with pytest.raises(InputError) as caught:
            read(*contents, **options)
        return "\n".join(map(with_flag, caught.value.args))

    return refusal


@pytest.fixture(scope="session")
def workbook():
    """The bytes of an XLSX file, from rows by sheet name."""

    def workbook(**sheets):
        book = openpyxl.Workbook(write_only=True)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        out = io.BytesIO()
        book.save(out)
        return out.getvalue()

    return workbook
