"""One zip of the results, in the forms that a curator's next tools read."""

import io
import re
import unicodedata
import zipfile
from collections import defaultdict
from dataclasses import dataclass

import pandas as pd

from ssvq.core import Record, Records, tidy
from ssvq.io.export.spreadsheets import to_csv

_GREY = "#999999"
_FASTA_WIDTH = 60

_README = """\
labels.csv
    Every record. The source column tells people's labels from predictions.
classes/, classes.csv
    A FASTA file for each class, predictions included, and the class that each file holds.
    Records that were excluded or set aside are left out, as in the iTOL file.
exemplars.fasta
    The record nearest each prototype.
itol_colour_strip.txt
    Drop it onto a tree in iTOL whose leaves are named by these IDs.
cytoscape_edges.csv
    File > Import > Network from File. Set the source and target columns as such, of type String.
cytoscape_nodes.csv
    File > Import > Table from File, as node columns. The first column is the key,
    of type String. Records with no edge are not in the network.
label_history.csv
    Every decision, in order.
methods.txt
    Parameters, versions and input checksums.

A project made from your own proximities has no FASTA files.
"""


@dataclass(frozen=True)
class Handover:
    table: pd.DataFrame
    records: Records
    exemplars: list[tuple[str, str]]
    """ID and class."""
    edges: pd.DataFrame
    """Columns source, target and dissimilarity."""
    history: pd.DataFrame
    methods: str
    colours: dict[str, str]
    """Each class's colour, as #rrggbb."""


def to_handover(handover: Handover) -> bytes:
    table = handover.table
    usable = (table["label"] != "") & ~table["status"].astype(str).str.match("excluded|set aside")
    labelled = list(table.loc[usable, ["id", "label", "source"]].itertuples(index=False, name=None))
    files: dict[str, str | bytes] = {
        "README.txt": _README,
        "labels.csv": to_csv(table),
        **_sequence_files(handover, labelled),
        "itol_colour_strip.txt": _itol_strip(labelled, handover.colours),
        "cytoscape_nodes.csv": to_csv(_nodes(handover)),
        "cytoscape_edges.csv": to_csv(handover.edges),
        "label_history.csv": to_csv(handover.history),
        "methods.txt": handover.methods.rstrip("\n") + "\n",
    }
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return out.getvalue()


def _sequence_files(
    handover: Handover, labelled: list[tuple[str, str, str]]
) -> dict[str, str | bytes]:
    if handover.records.kind == "matrix":
        return {}
    records = {record.id: record for record in handover.records.items}
    members = defaultdict(list)
    for record_id, label, source in labelled:
        members[label].append(_fasta(records[record_id], f"[label_source={source}]"))
    labels = sorted(members)
    names = [f"classes/{_file_stem(n, label)}.fasta" for n, label in enumerate(labels, 1)]
    sizes = [len(members[label]) for label in labels]
    return {
        **{name: "".join(members[label]) for name, label in zip(names, labels, strict=True)},
        "classes.csv": to_csv(pd.DataFrame({"label": labels, "file": names, "records": sizes})),
        "exemplars.fasta": "".join(
            _fasta(records[record_id], f"[exemplar_of={label}]")
            for record_id, label in handover.exemplars
        ),
    }


def _file_stem(number: int, label: str) -> str:
    """The number keeps names distinct on any file system, and clear of Windows' reserved ones."""
    plain = unicodedata.normalize("NFKD", label).encode("ascii", "ignore").decode()
    words = re.sub(r"[^A-Za-z0-9]+", "_", plain).strip("_")
    return f"{number:03d}_{words[:60]}".rstrip("_")


def _fasta(record: Record, remark: str) -> str:
    letters = record.original or record.sequence
    # In a free string, a line that began with > or a space would not read back.
    width = len(letters) if re.search(r"[>;#\s]", letters) else _FASTA_WIDTH
    lines = [letters[start : start + width] for start in range(0, len(letters), width)]
    header = tidy(f"{'_'.join(record.id.split())} {record.description} {remark}")
    return "\n".join([f">{header}", *lines, ""])


def _itol_strip(labelled: list[tuple[str, str, str]], colours: dict[str, str]) -> str:
    labels = sorted({label for _, label, _ in labelled})
    colour = {label: colours.get(label, _GREY) for label in labels}
    legend = [
        ["LEGEND_TITLE", "Class"],
        ["LEGEND_SHAPES", *["1"] * len(labels)],
        ["LEGEND_COLORS", *colour.values()],
        ["LEGEND_LABELS", *labels],
    ]
    rows = [
        ["DATASET_COLORSTRIP"],
        ["SEPARATOR TAB"],  # This line alone takes a space.
        ["DATASET_LABEL", "ssvq classes"],
        ["COLOR", _GREY],
        *(legend if labels else []),
        ["DATA"],
        *([record_id, colour[label], label] for record_id, label, _ in labelled),
    ]
    return "".join("\t".join(map(tidy, row)) + "\n" for row in rows)


def _nodes(handover: Handover) -> pd.DataFrame:
    table = handover.table
    exemplars = {record_id for record_id, _ in handover.exemplars}
    columns = ["id", "label", "source", "confidence", "credibility", "in_set_b", "description"]
    return (
        table[columns]
        .rename(columns={"source": "label_source"})  # Here a source is an end of an edge.
        .assign(
            colour=[handover.colours.get(label, _GREY) for label in table["label"]],
            exemplar=table["id"].isin(exemplars),
        )
    )
