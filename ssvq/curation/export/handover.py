"""One zip of the results, in the forms that a curator's next tools read."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ssvq.core import Neighbours, Record, levels
from ssvq.curation.decisions.history import history
from ssvq.curation.export.methods import methods
from ssvq.curation.export.profiles import profile_files
from ssvq.curation.export.release import Release
from ssvq.curation.export.report import report
from ssvq.figures.colours import NO_CLASS
from ssvq.figures.tree import newick
from ssvq.io.export.formats import ZipEntry, fasta, itol_strip, zipped
from ssvq.io.export.names import file_stem
from ssvq.io.export.spreadsheets import to_csv

_EDGES_A_RECORD = 5


def handover(release: Release, table: pd.DataFrame) -> bytes:
    """Return the zip, given the export's table."""

    def with_readme() -> Iterator[ZipEntry]:
        present = set()
        for name, content in _files(release, table):
            present.add(name.split("/")[0])
            yield name, content
        guide = Path(__file__).with_name("README.txt").read_text("utf-8")
        parts = re.findall(r"^(([\w.]+).*\n(?: .*\n)+)", guide, re.MULTILINE)
        notes = [f"\n{sentence}\n" for sentence in release.left_out]
        yield "README.txt", "".join([*(text for text, name in parts if name in present), *notes])

    return zipped(with_readme())


def _files(release: Release, table: pd.DataFrame) -> Iterator[ZipEntry]:
    membership = release.membership
    stems = {name: file_stem(number, name) for number, name in enumerate(membership.names, 1)}
    yield "labels.csv", to_csv(table)
    ids = {"id": list(release.safe_ids), "safe_id": list(release.safe_ids.values())}
    yield "ids.csv", to_csv(pd.DataFrame(ids))
    if release.view.settings.kind != "matrix":
        yield from _sequence_files(release, stems)
    facts: dict[str, dict[str, Any]] = {}
    yield from profile_files(release, stems, facts)
    yield "classes.csv", to_csv(_classes(release, stems, facts))
    if release.view.settings.levels:
        yield "levels.csv", to_csv(membership.by_level())
    if release.leaves and release.tree:
        yield "tree.nwk", newick(release.tree, [release.safe_ids[r] for r in release.leaves.ids])
        yield "figures/tree.svg", release.draw(release.tree)
    yield from _strips(release)
    if release.map_svg:
        yield "figures/map.svg", release.map_svg
    yield "cytoscape_nodes.csv", to_csv(_nodes(release, table))
    yield "cytoscape_edges.csv", to_csv(_edges(release))
    yield "label_history.csv", to_csv(history(release.view.state))
    yield "methods.txt", methods(release).text
    yield "report.html", report(release)


def _sequence_files(release: Release, stems: Mapping[str, str]) -> Iterator[ZipEntry]:
    membership, records = release.membership, release.view.records

    def entry(record: Record, remark: str) -> str:
        letters = record.original or record.sequence
        return fasta(release.safe_ids[record.id], f"{record.description} [{remark}]", letters)

    for name in filter(membership.own.get, membership.names):
        sources = ((at, f"label_source={membership.sources[at]}") for at in membership.own[name])
        entries = (entry(records.items[at], remark) for at, remark in sources)
        yield f"classes/{stems[name]}.fasta", "".join(entries)
    exemplars = membership.exemplars.items()
    yield "exemplars.fasta", "".join(entry(records[r], f"exemplar_of={c}") for r, c in exemplars)


def _classes(
    release: Release, stems: Mapping[str, str], facts: Mapping[str, dict[str, Any]]
) -> pd.DataFrame:
    table = release.membership.classes.drop(columns="threshold")
    own = release.membership.own if release.view.settings.kind != "matrix" else {}
    files = [f"classes/{stems[name]}.fasta" if own.get(name) else "" for name in table["label"]]
    table["how_well_tested"] = table["label"].map(release.membership.testing)
    table.insert(1, "file", files)
    table.insert(2, "records", table.pop("records"))
    return table.join(pd.DataFrame([facts.get(name, {}) for name in table["label"]], dtype=object))


def _strips(release: Release) -> Iterator[ZipEntry]:
    separator, leaves = release.view.settings.levels, release.leaves
    on_tree = set(leaves.ids if leaves else ())
    labels = {
        release.safe_ids[record.id]: label
        for record, label in zip(release.view.records.items, release.membership.labels, strict=True)
        if label or record.id in on_tree
    }

    def strip(title: str, depth: int | None = None) -> str:
        cut = {
            label: (levels.at_depth(label, depth, separator) if depth else label) or "no label"
            for label in set(labels.values())
        }
        return itol_strip(title, {leaf: cut[c] for leaf, c in labels.items()}, release.colours)

    yield "itol_colour_strip.txt", strip("ssvq classes")
    for depth in sorted(set(release.membership.classes["level"])) if separator else ():
        yield f"itol_levels/level_{depth}.txt", strip(f"ssvq level {depth}", depth)


def _nodes(release: Release, table: pd.DataFrame) -> pd.DataFrame:
    columns = ["id", "label", "source", "confidence", "credibility", "in_set_b", "description"]
    return (
        table[columns]
        .rename(columns={"source": "label_source"})  # Here a source is an end of an edge.
        .assign(
            colour=[release.colours.get(label, NO_CLASS) for label in table["label"]],
            exemplar=table["id"].isin(list(release.membership.exemplars)),
            probability=table["probability"],
        )
    )


def _edges(release: Release) -> pd.DataFrame:
    if (result := release.view.result) is None:
        return pd.DataFrame(columns=["source", "target", "dissimilarity"])
    near = Neighbours._make(part[:, :_EDGES_A_RECORD] for part in result.neighbours)
    rows, places = np.nonzero(near.indices >= 0)
    ends = np.sort(result.positions[np.c_[rows, near.indices[rows, places]]], axis=1)
    ends, first = np.unique(ends, axis=0, return_index=True)
    ids = np.array([record.id for record in release.view.records.items], object)[ends]
    distances = near.distances[rows, places][first]
    return pd.DataFrame({"source": ids[:, 0], "target": ids[:, 1], "dissimilarity": distances})
