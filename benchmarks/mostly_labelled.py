"""Accuracy where nearly everything is labelled, and in a hierarchy, beside the simple rivals.

python -m benchmarks.mostly_labelled DATA_FOLDER [--cache FOLDER]

The second part needs `vsearch` on the PATH.
"""

import argparse
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.draws import print_row
from benchmarks.sets import add_arguments, load
from ssvq.curation.training.result import class_numbers, hierarchy
from ssvq.learn.simulation import reveal
from ssvq.learn.train import train

RANKS = {"phylum": "p", "class": "c", "order": "o", "label": "f", "genus": "g"}
HELD_OUT = 1500


def nearest_label(options):
    """With 90% of the records labelled at random: best guesses right (%) among the rest."""
    print_row("", "ssvq", "Nearest label", "Called", "Calls wrong", header=True)
    for name in "fungal_its2:genus", "cath20":
        case = load(options.folder, name, options.cache)
        known = np.random.default_rng(0).permutation(np.flatnonzero(case.truth >= 0))
        asked, rest = np.split(known, [len(known) * 9 // 10])
        fit, (y, classes) = case.fit(asked), reveal(case.truth, asked)
        right, called = case.right(asked, fit)[rest], fit.called[rest]
        by_hit = classes[np.append(y, -1)[fit.best_hit[rest]]] == case.truth[rest]
        shares = right.mean(), by_hit.mean(), called.mean(), 1 - right[called].mean()
        print_row(name, *(f"{100 * share:.1f}" for share in shares))


def taxonomy(options):
    """With 1,500 distinct barcodes held out: names right / wrong (%) at each rank."""
    whole = load(options.folder, "fungal_its2", options.cache)
    sequences = [record.sequence for record in whole.records.items]
    table = pd.read_csv(options.folder / "fungal_its2/labels.csv", index_col="id", dtype=str)
    lineages = table.loc[[record.id for record in whole.records.items], list(RANKS)]
    complete = np.flatnonzero(lineages.notna().all(axis=1))
    rows = np.sort(complete[np.unique(np.array(sequences)[complete], return_index=True)[1]])
    case, lineages = whole.part(rows), lineages.to_numpy()[rows]
    held = np.zeros(len(lineages), bool)
    held[np.random.default_rng(0).permutation(len(held))[:HELD_OUT]] = True
    paths = [None if out else ";".join(row) for row, out in zip(lineages, held, strict=True)]
    classes, y = class_numbers(paths)
    classes, ancestors = hierarchy(classes, ";")
    calls = np.array([*classes, ""])[train(case.space, y, ancestors=ancestors).call[held]]
    named = {"ssvq": [call.split(";") for call in calls], "vsearch": sintax(case, lineages, held)}
    print_row("", "Order", "Family", "Genus", header=True)
    for method, found in named.items():
        found = np.array([[*path, *[""] * len(RANKS)][: len(RANKS)] for path in found])
        right, wrong = found == lineages[held], (found != lineages[held]) & (found != "")
        pairs = zip(100 * right.mean(axis=0)[2:], 100 * wrong.mean(axis=0)[2:], strict=True)
        print_row(method, *(f"{a:.1f} / {b:.1f}" for a, b in pairs))


def sintax(case, lineages, held):
    """Return the path that `vsearch --sintax` names at a cutoff of 0.8, for each held record."""
    entries = []
    for at, (record, lineage) in enumerate(zip(case.records.items, lineages, strict=True)):
        ranks = ",".join(f"{a}:{b}" for a, b in zip(RANKS.values(), lineage, strict=True))
        entries.append(f">{at}{'' if held[at] else f';tax={ranks}'}\n{record.sequence}\n")
    with TemporaryDirectory() as scratch:
        queries, reference, out = (Path(scratch, name) for name in ("q.fa", "r.fa", "out.tsv"))
        queries.write_text("".join(np.array(entries)[held]))
        reference.write_text("".join(np.array(entries)[~held]))
        flags = ["--sintax_cutoff", "0.8", "--randseed", "1", "--threads", "1", "--quiet"]
        command = ["vsearch", "--sintax", queries, "--db", reference, "--tabbedout", out]
        subprocess.run([*command, *flags], check=True)
        rows = [line.split("\t") for line in out.read_text().splitlines()]
    found = {int(row[0]): "".join(row[3:4]) for row in rows}
    return [[part[2:] for part in found[at].split(",")] for at in np.flatnonzero(held)]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add_arguments(parser)
    options = parser.parse_args()
    for part in taxonomy, nearest_label:
        print(f"\n{part.__doc__}\n", flush=True)
        part(options)


if __name__ == "__main__":
    main()
