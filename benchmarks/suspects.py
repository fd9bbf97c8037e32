"""How many planted mistakes `project.suspects()` puts at the top of its list.

    python benchmarks/suspects.py DATA [--constants]

DATA is the folder of labelled sets. With --constants, each constant of the rule is also moved up
and down, on every set with all its labels.
"""

import argparse
import csv
import gzip
import random
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import ssvq
from ssvq.curation.review import misfits
from ssvq.io import read_records

SWAPS, TOP, SEEDS = 20, 50, 5
UNIPROT_RECORDS = 3300
CONSTANTS = {
    "PATH_POWER": (2, 8),
    "RANK_DECAY": (0.6, 0.9),
    "FAR_QUANTILE": (0.8, 0.97),
    "STRAY": (0.3, 0.7),
    "ELSEWHERE": (0.4, 0.8),
    "UNTESTED": (0.15, 0.45),
}


def labelled_sets(data, sample):
    """Yield each set's name, FASTA and labels. The first has UniProt's own names."""
    text = gzip.decompress((data / "scale/uniprot_20k.fasta.gz").read_bytes()).decode()
    entries = random.Random(sample).sample(text[1:].split("\n>"), UNIPROT_RECORDS)
    fasta = ssvq.File("uniprot", "".join(f">{entry}\n" for entry in entries).encode())
    named = read_records(fasta, ssvq.ReadOptions(label_field="name")).labels
    yield "uniprot", fasta, {given.id: given.label for given in named}
    for name in ("kinases", "toxins", "pfam", "copenhagen"):
        with (data / name / "labels.csv").open(newline="") as table:
            labels = {row["id"]: row["label"] for row in csv.DictReader(table)}
        yield name, data / name / "seqs.fasta", labels


def plant(labels, rng, smallest):
    """Move records out of classes of three or more, into classes of at least `smallest`."""
    sizes = Counter(labels.values())
    moved = rng.sample([record for record, name in labels.items() if sizes[name] >= 3], SWAPS)
    targets = [name for name, size in sizes.items() if size >= smallest]
    return {r: rng.choice([name for name in targets if name != labels[r]]) for r in moved}


def measure(project, labels, smallest=3, keep=None):
    """Return how many swaps reach the top of the list, and how many labels deserve a look."""
    found = []
    for seed in range(SEEDS):
        rng = random.Random(seed)
        given = dict(rng.sample(list(labels.items()), keep)) if keep else labels
        swaps = plant(given, rng, smallest)
        step = project.set_labels(given | swaps)
        table = project.suspects(project.snapshot())  # It needs only the neighbour lists.
        top = SWAPS if keep else TOP
        found.append((table["id"][:top].isin(swaps).sum(), (table["suspicion"] > 0.5).sum()))
        project.undo(step)
    return "{:.1f} found, {:.0f} above 0.5".format(*np.mean(found, axis=0))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sample", type=int, default=2, help="seed of the UniProt sample")
    parser.add_argument("--constants", action="store_true")
    args = parser.parse_args()
    for name, fasta, labels in labelled_sets(args.data, args.sample):
        with TemporaryDirectory() as folder:
            project = ssvq.Project.create(folder, fasta)
            project.train()
            print(f"{name}: {len(labels)} labels, {len(set(labels.values()))} classes")
            print(f"  top {TOP}:", measure(project, labels), flush=True)
            for constant, values in CONSTANTS.items() if args.constants else ():
                default = getattr(misfits, constant)
                for value in values:
                    setattr(misfits, constant, value)
                    print(f"  {constant} = {value}:", measure(project, labels), flush=True)
                setattr(misfits, constant, default)
            if name == "uniprot":
                print("  into classes of any size:", measure(project, labels, smallest=1))
            else:
                print(f"  200 labels, top {SWAPS}:", measure(project, labels, keep=200), flush=True)


if __name__ == "__main__":
    main()
