"""GenBank, GenPept, EMBL, Swiss-Prot, Stockholm and Clustal, through Biopython."""

import re
import warnings
from typing import Any

from ssvq.core import InputError
from ssvq.io import limits
from ssvq.io.files import FiniteText
from ssvq.io.receipt import refuse
from ssvq.io.sequences.entries import Entry
from ssvq.io.sequences.headers import header_fields

# Biopython's name, the usual name, and the line that opens an entry.
_FORMATS = {
    "genbank": ("GenBank", r"LOCUS {2,}\S"),
    "embl": ("EMBL", r"ID   (?:.*BP|\S+;.*AA)\.[ \t]*$"),
    "swiss": ("Swiss-Prot", r"ID   .*AA\.[ \t]*$"),
    "stockholm": ("Stockholm", r"# STOCKHOLM"),
    "clustal": ("Clustal", r"(?:CLUSTAL|MUSCLE \(|PROBCONS|MSAPROBS|Kalign).*align|CLUSTAL\b"),
}
_HEAD = 5000


def flatfile_format(text: str) -> str | None:
    """Return Biopython's name for the format, if the text opens as one of those read here."""
    head = text[:_HEAD].partition("\n>")[0]
    for form, (_, opening) in _FORMATS.items():
        if not head.startswith(">") and re.search(f"^(?:{opening})", head, re.MULTILINE):
            return form
    return None


def format_name(form: str) -> str:
    """Return the usual name of a format."""
    return _FORMATS[form][0]


def read_flatfile(name: str, text: str, form: str) -> list[Entry]:
    """Parse each entry alone, so that every damaged one is named and none is passed over."""
    title, opening = _FORMATS[form]
    starts = [found.start() for found in re.finditer(f"(?:^|(?<=^//))(?:{opening})", text, re.M)]
    limits.check_count(name, len(starts), limits.RECORDS, "records")
    entries, problems = [], []
    line = 1 + text.count("\n", 0, starts[0])
    for start, end in zip(starts, [*starts[1:], len(text)], strict=True):
        piece = text[start:end].replace("\xa0", " ")  # As copied from a web page.
        try:
            entries += [_entry(name, line, record) for record in _parse(piece, form)]
        except Exception as error:  # Biopython's parsers raise all sorts on damaged text.
            opener = " ".join(piece[:80].split()[:2])
            cause = " ".join(str(error).split())[:200] or "unexpected layout"
            problems.append(f"{name}, line {line} ({opener}): damaged {title} entry: {cause}.")
        line += piece.count("\n")
    refuse(problems)
    return entries


def _parse(piece: str, form: str) -> list[Any]:
    from Bio import SeqIO

    if form == "clustal":  # Biopython needs the spaces that editors trim from conservation lines.
        piece = re.sub(r"^[ \t][ \t*:.]*$", "", piece, flags=re.MULTILINE)
        if not piece.partition("\n")[2].strip():
            raise InputError("it holds no sequence")
    else:
        piece, end, rest = piece.partition("\n//")
        if not end:
            raise InputError("it is cut short, with no closing //")
        if rest.strip():
            raise InputError("the text after its closing // is not an entry")
    with warnings.catch_warnings(action="ignore"):
        ending = "\n" if form == "clustal" else "\n//\n"
        records = list(SeqIO.parse(FiniteText(piece.rstrip() + ending), form))
    if not records:
        raise InputError("it holds no sequence")
    stated = re.match(r"(?:LOCUS|ID) .*?\s(\d+) (?:aa|bp)\b", piece, re.IGNORECASE)
    if stated and int(stated[1]) != len(records[0]):
        raise InputError(f"it has {len(records[0])} residues, but states {stated[1]}")
    return records


def _entry(name: str, line: int, record: Any) -> Entry:
    described = record.description not in (record.id, "<unknown description>")
    fields = header_fields(record.id, record.description) if described else {}
    if organism := record.annotations.get("organism", "").strip(". "):
        fields["organism"] = organism
    if taxonomy := record.annotations.get("taxonomy"):
        fields["lineage"] = ";".join(taxonomy)
    if record.name not in (record.id, "<unknown name>"):
        fields["entry name"] = record.name
    return Entry(
        name,
        line,
        record.id,
        record.description if described else "",
        str(record.seq) if record.seq.defined else "",
        {key: value for key, value in fields.items() if value.strip(". ")},
    )
