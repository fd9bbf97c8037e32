"""The hand-over's file formats: FASTA, iTOL's colour strip, and the zip itself."""

import io
import re
import shutil
import zipfile
from collections.abc import Iterable, Mapping
from typing import IO

from ssvq.core import tidy

ZipEntry = tuple[str, str | bytes | IO[bytes]]
"""A file's name in the zip, and its contents."""

_GREY = "#999999"
_FASTA_WIDTH = 60


def fasta(name: str, description: str, letters: str) -> str:
    """Write one FASTA entry. `name` is a single word."""
    # In a free string, a line that began with > or a space would not read back.
    width = len(letters) if re.search(r"[>;#\s]", letters) else _FASTA_WIDTH
    lines = [letters[start : start + width] for start in range(0, len(letters), width)]
    return "\n".join([">" + tidy(f"{name} {description}"), *lines, ""])


def itol_strip(title: str, labels: Mapping[str, str], colours: Mapping[str, str]) -> str:
    """Write an iTOL colour strip from each leaf's label. A label with no colour is grey."""
    colour = {label: colours.get(label, _GREY) for label in sorted(set(labels.values()))}
    legend = [
        ["LEGEND_TITLE", "Class"],
        ["LEGEND_SHAPES", *["1"] * len(colour)],
        ["LEGEND_COLORS", *colour.values()],
        ["LEGEND_LABELS", *map(_without_markup, colour)],
    ]
    rows = [
        ["DATASET_COLORSTRIP"],
        ["SEPARATOR TAB"],  # This line alone takes a space.
        ["DATASET_LABEL", title],
        ["COLOR", _GREY],
        *(legend if colour else []),
        ["DATA"],
        *([leaf, colour[label], _without_markup(label)] for leaf, label in labels.items()),
    ]
    return "".join("\t".join(map(tidy, row)) + "\n" for row in rows)


def _without_markup(label: str) -> str:
    """Swap angle brackets for lookalikes, since iTOL puts labels into a web page."""
    return label.replace("<", "\u2039").replace(">", "\u203a")


def zipped(entries: Iterable[ZipEntry]) -> bytes:
    """Compress files as they are made, so that only one is ever whole in memory."""
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in entries:
            if isinstance(content, str):
                archive.writestr(name, content.encode(errors="replace"))
            elif isinstance(content, bytes):
                archive.writestr(name, content)
            else:
                large = content.seek(0, io.SEEK_END) > zipfile.ZIP64_LIMIT
                content.seek(0)
                with archive.open(name, "w", force_zip64=large) as member:
                    shutil.copyfileobj(content, member)
    return out.getvalue()
