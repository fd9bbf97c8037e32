"""Other programs' output as tables of labels: HMMER, InterProScan, GFF, CD-HIT and OrthoFinder."""

import io
import re
from collections.abc import Iterator
from itertools import dropwhile, islice
from typing import NamedTuple
from urllib.parse import unquote

from ssvq.core import InputError
from ssvq.io.files import FiniteText
from ssvq.io.ids import IdIndex
from ssvq.io.receipt import counted, quoted, refuse
from ssvq.io.tables.rows import HEAD_ROWS, Row

_Lines = list[tuple[int, str]]


class ToolOutput(NamedTuple):
    """A program's output, with the columns that its format defines."""

    form: str
    names: list[str]
    rows: list[Row]
    at_id: int
    at_label: int | None
    ranked_by: str = ""
    """If a record may have several rows, what puts its best one first."""
    left_out: str = ""
    """Which rows were dropped, for the receipt."""


_TITLE_LINES = 4
_FLOAT = r"[-+]?(?:[\d.]+(?:e[-+]?\d+)?|inf)"
_HIT = ("target name", "target accession", "query name", "query accession", "E-value", "score")
# A row of each table (--tblout, --domtblout, nhmmer's, Infernal's), and its columns for `_HIT`.
_HMMER_TABLES = {
    rf"(?:\S+\s+){{4}}(?:{_FLOAT}\s+){{7}}(?:\d+\s+){{6}}\d+(?:\s|$)": (0, 1, 2, 3, 4, 5),
    rf"(?:\S+\s+\S+\s+\d+\s+){{2}}(?:{_FLOAT}\s+){{15}}{_FLOAT}(?:\s|$)": (0, 1, 3, 4, 6, 7),
    rf"(?:\S+\s+){{4}}(?:\d+\s+){{7}}[-+]\s+{_FLOAT}\s+{_FLOAT}\s": (0, 1, 2, 3, 12, 13),
    rf"(?:\S+\s+){{4}}(?:cm|hmm)\s+(?:\S+\s+){{9}}{_FLOAT}\s+{_FLOAT}\s": (0, 1, 2, 3, 15, 14),
}
_HMMER_INCLUDES = 0.01
"""HMMER reports hits up to E = 10, and by default trusts them up to this."""

_INTERPROSCAN = (
    "protein", "MD5", "length", "analysis", "signature accession", "signature description",
    "start", "stop", "score", "status", "date", "InterPro accession", "InterPro description",
    "GO terms", "pathways",
)  # fmt: skip
_FAMILIES_FIRST = ("hamap", "ncbifam", "tigrfam", "pirsf", "pfam", "sfld", "panther", "cdd")
_NOT_FAMILIES = re.compile(r"mobidb|coils|phobius|signalp|tmhmm|antifam", re.IGNORECASE)

_GFF_ROW = re.compile(r"(?:[^\t]+\t){3}\d+\t\d+\t[^\t]+\t[-+.?]\t[012.]\t")
_GFF_ATTRIBUTE = re.compile(r'(?:^|;)\s*([^\s=;]+)(?:=([^;]*)| "([^"]*)")')
_GFF_IDS = ("ID", "protein_id", "locus_tag", "Name", "transcript_id", "Parent", "gene_id")

_CLUSTER_MEMBER = re.compile(r"\d+\s+\d+(?:aa|nt), >(.*?)\.\.\.(?: |$)")
_CD_HIT_CUT = 19
"""CD-HIT keeps this many characters of an ID unless told otherwise."""
_GROUP_LINE = re.compile(r"([^\s,;:]+): ([^\t]+)")


def read_tool_text(name: str, text: str, index: IdIndex) -> ToolOutput | None:
    """Read a text if it is the output of a known program, and else return None."""
    if re.match(r"# (?:hmmsearch|hmmscan|phmmer) ::", text):
        return _hmmer(_hmmer_report(name, text), index)
    head = [line for _, line in islice(_content(text), HEAD_ROWS)]
    if not head and re.search("^# target name", text, re.MULTILINE):
        raise InputError(f"{name}: a HMMER table with no hits.")
    if not head:
        return None
    for layout in _HMMER_TABLES:
        if any(re.match(layout, line) for line in head[:_TITLE_LINES]):
            return _hmmer(_hmmer_table(name, _from_first(layout, text), layout), index)
    if any(map(_GFF_ROW.match, head[:_TITLE_LINES])):
        return _gff(name, _from_first(_GFF_ROW, re.split(r"\n(?:##FASTA|>)", text)[0]), index)
    if head[0].startswith(">Cluster ") and _CLUSTER_MEMBER.match(head[:2][-1]):
        return _cd_hit(name, list(_content(text)), index)
    if all(map(_GROUP_LINE.fullmatch, head)):
        rows = [Row(number, line.split(": ", 1)) for number, line in _content(text)]
        if any(match.ids for row in rows for _, match in index.find_all(row.cell(1))):
            return ToolOutput("a list of groups", ["group", "members"], rows, 1, 0)
    return None


def read_interproscan(rows: list[Row]) -> ToolOutput | None:
    """Read a table's rows if they are InterProScan's TSV, and else return None."""
    usual = rows[len(rows) // 2]
    if len(usual.cells) < 11 or not re.fullmatch("[0-9a-fA-F]{32}", usual.cells[1]):
        return None
    if not (usual.cells[6].isdecimal() and usual.cells[7].isdecimal()):
        return None

    def rank(row: Row) -> tuple[int, int, str]:
        analysis = row.cells[3].lower()
        place = (*_FAMILIES_FIRST, analysis).index(analysis)
        return place, int(row.cells[6]) - int(row.cells[7]), row.cells[4]

    matches = [row for row in rows if row.cell(6).isdecimal() and row.cell(7).isdecimal()]
    kept = sorted((row for row in matches if not _NOT_FAMILIES.match(row.cells[3])), key=rank)
    dropped = len(matches) - len(kept)
    left_out = f"{counted(dropped, 'row')} on disorder, coils, signals or membranes"
    return ToolOutput(
        "InterProScan",
        list(_INTERPROSCAN[: max(len(row.cells) for row in rows)]),
        kept,
        at_id=0,
        at_label=12 if any(row.cell(12).strip("-") for row in kept) else 5,
        ranked_by="family databases first, then the longest",
        left_out=left_out if dropped else "",
    )


def _content(text: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(io.StringIO(text), 1):
        if (line := line.strip()) and not line.startswith("#"):
            yield number, line


def _from_first(row: str | re.Pattern[str], text: str) -> _Lines:
    """Return the lines from the first such row on, without a title or headings above it."""
    return list(dropwhile(lambda line: not re.match(row, line[1]), _content(text)))


def _damaged(name: str, form: str, lines: _Lines) -> None:
    refuse(
        [f"{name}, line {number}: not a row of {form}: {quoted(text)}." for number, text in lines]
    )


def _hmmer_table(name: str, lines: _Lines, layout: str) -> list[Row]:
    """Split at spaces. Biopython's reader stops at the first comment between joined tables."""
    _damaged(name, "a HMMER table", [line for line in lines if not re.match(layout, line[1])])
    split = ((number, line.split(maxsplit=16)) for number, line in lines)
    return [Row(number, [cells[at] for at in _HMMER_TABLES[layout]]) for number, cells in split]


def _hmmer_report(name: str, text: str) -> list[Row]:
    from Bio import SearchIO

    damaged = InputError(f"{name}: HMMER's report is damaged or cut short.")
    if not text.rstrip().endswith(("[ok]", "//")):
        raise damaged
    try:
        hits = [
            [hit.id, "-", query.id, getattr(query, "accession", "-"), hit.evalue, hit.bitscore]
            for query in SearchIO.parse(FiniteText(text), "hmmer3-text")
            for hit in query
        ]
    except Exception as error:  # Biopython's parsers raise all sorts on damaged text.
        raise damaged from error
    return [Row(number, list(map(str, hit))) for number, hit in enumerate(hits, 1)]


def _hmmer(hits: list[Row], index: IdIndex) -> ToolOutput:
    """Label by the profile's name, which is hmmsearch's query and hmmscan's target."""
    found = [sum(map(index.names_one, {hit.cells[at] for hit in hits})) for at in (0, 2)]
    at_id, at_label = (0, 2) if found[0] >= found[1] else (2, 0)
    strong = [hit for hit in hits if _number(hit.cells[4]) <= _HMMER_INCLUDES]
    strong.sort(key=lambda hit: -_number(hit.cells[5]))
    weak = len(hits) - len(strong)
    left_out = f"{counted(weak, 'hit')} with an E-value above {_HMMER_INCLUDES}" if weak else ""
    return ToolOutput("HMMER", list(_HIT), strong, at_id, at_label, "highest score", left_out)


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return float("nan")


def _gff(name: str, lines: _Lines, index: IdIndex) -> ToolOutput:
    """Make a row of each feature's attributes, under the one of its IDs that names a record."""
    _damaged(name, "GFF", [line for line in lines if not _GFF_ROW.match(line[1] + "\t")])
    features = []
    for number, line in lines:
        _, _, kind, *_, text = [*line.split("\t", 8), ""][:9]
        pairs = {key: unquote(gff or gtf) for key, gff, gtf in _GFF_ATTRIBUTE.findall(text)}
        ids = [pairs[key] for key in _GFF_IDS if key in pairs]
        own = next(filter(index.names_one, ids), None)
        features.append((number, kind, own, ids, pairs))
    # Genes and exons repeat the IDs of the features that have a product.
    described = [feature for feature in features if "product" in feature[4]] or features
    kinds = {kind for _, kind, own, _, _ in described if own}
    chosen = [feature for feature in described if feature[1] in kinds or not kinds]
    keys = list(dict.fromkeys(key for *_, pairs in chosen for key in pairs))[:200]
    rows = [
        Row(number, [own or next(iter(ids), ""), *(pairs.get(key, "") for key in keys)])
        for number, _, own, ids, pairs in chosen
    ]
    at_label = keys.index("product") + 1 if "product" in keys else None
    return ToolOutput("GFF", ["feature", *keys], rows, 0, at_label)


def _cd_hit(name: str, lines: _Lines, index: IdIndex) -> ToolOutput:
    rows, cluster, damaged = [], "", []
    for number, line in lines:
        if line.startswith(">Cluster "):
            cluster = line[1:]
        elif member := _CLUSTER_MEMBER.match(line):
            cut = len(member[1]) == _CD_HIT_CUT
            rows.append(Row(number, [index.completed(member[1]) if cut else member[1], cluster]))
        else:
            damaged.append((number, line))
    _damaged(name, "CD-HIT's clusters", damaged)
    return ToolOutput("CD-HIT clusters", ["member", "cluster"], rows, 0, 1)
