import io
import stat
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ssvq.core import InputError
from ssvq.io import File
from ssvq.io.export.archive import MEMBER, pack, unpack


def zipped(*names, method=zipfile.ZIP_DEFLATED):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", method) as archive:
        for name in names:
            archive.writestr(name, b"content" * 20)
    return out.getvalue()


@given(content=st.binary(max_size=2000))
def test_an_archive_opens_whole(tmp_path_factory, content):
    folder = tmp_path_factory.mktemp("archive")
    (folder / "old").write_bytes(content)
    unpack(File("p.zip", pack(folder / "old")), folder / "new")
    assert (folder / "new").read_bytes() == content
    assert sorted(path.name for path in folder.iterdir()) == ["new", "old"]


@pytest.mark.parametrize(
    "data",
    [
        zipped(f"../{MEMBER}"),
        zipped(MEMBER, "../outside.txt"),
        zipped(MEMBER, "sitecustomize.py"),
        zipped(),
        zipped(MEMBER, method=zipfile.ZIP_BZIP2),
        b"plain text",
    ],
)
def test_any_other_zip_is_refused_and_writes_nothing(tmp_path, data):
    (tmp_path / "project").mkdir()
    with pytest.raises(InputError, match=r"^p\.zip"):
        unpack(File("p.zip", data), tmp_path / "project" / MEMBER)
    assert [path.name for path in tmp_path.rglob("*")] == ["project"]


def test_a_link_becomes_an_ordinary_file(tmp_path):
    link = zipfile.ZipInfo(MEMBER)
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    unpack(File("p.zip", zipped(link)), tmp_path / MEMBER)
    assert stat.S_ISREG((tmp_path / MEMBER).lstat().st_mode)


def test_damage_at_any_byte_gives_the_whole_content_or_nothing(tmp_path):
    whole, target = zipped(MEMBER), tmp_path / MEMBER
    for at in range(len(whole)):
        flipped = (whole[:at] + bytes([whole[at] ^ bits]) + whole[at + 1 :] for bits in (1, 255))
        for data in (whole[:at], *flipped):
            try:
                unpack(File("p.zip", data), target)
            except InputError:
                assert not any(tmp_path.iterdir())
            else:
                assert target.read_bytes() == b"content" * 20
                target.unlink()
