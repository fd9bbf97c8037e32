"""Annotating against having the records in the project, and against hmmsearch and blastp.

python -m benchmarks.annotate DATA_FOLDER WORK_FOLDER [--sets NAME...] [--parts NAME...]

WORK_FOLDER keeps the alignments from run to run. Needs HMMER and BLAST+ on the path.
"""

import argparse
import gzip
import io
import resource
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import pandas as pd

from benchmarks.curating import (
    STRANGERS,
    fasta,
    label_from_queue,
    labelled_set,
    new_project,
    print_row,
    usable,
)
from ssvq import Project
from ssvq.io import read_records

LABELS, MANY_CLASSES = 200, 1000
EVALUE = "1e-3"
SSVQ = [sys.executable, "-m", "ssvq"]


def run(*command):
    """Run a program, and return its wall and CPU seconds."""
    before, began = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run(list(map(str, command)), check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.perf_counter() - began, sum(after[:2]) - sum(before[:2])


def save_profiles(project, path):
    """Write the hand-over's profiles, and return each one's class by its accession."""
    with zipfile.ZipFile(io.BytesIO(project.export("handover"))) as archive:
        path.write_bytes(archive.read("profiles.hmm"))
    state = project.snapshot().state
    return {state.facts(name).accession: name for name in state.classes}


def best_hits(path, query, label, score, **options):
    if not any(line[:1] != "#" for line in path.read_text().splitlines()):
        return pd.Series(dtype=str)
    columns = [query, label, score]
    hits = pd.read_csv(path, sep=r"\s+", header=None, usecols=columns, dtype=str, **options)
    hits = hits.sort_values(score, key=pd.to_numeric, ascending=False).drop_duplicates(query)
    return hits.set_index(query)[label]


def by_hmmsearch(project, queries, work):
    classes = save_profiles(project, work / "profiles.hmm")
    run("hmmsearch", "--cut_ga", "--tblout", work / "hits", work / "profiles.hmm", queries)
    return best_hits(work / "hits", 0, 3, 5, comment="#").map(classes)


def by_blastp(project, queries, work):
    view = project.snapshot()
    known = list(view.state.evidence)
    text = "".join(f">s{at}\n{view.records[record].sequence}\n" for at, record in enumerate(known))
    (work / "known.fasta").write_text(text)
    search = ["-query", queries, "-subject", work / "known.fasta", "-evalue", EVALUE]
    run("blastp", *search, "-outfmt", "6", "-out", work / "hits")
    return best_hits(work / "hits", 0, 1, 11).map(lambda s: view.state.evidence[known[int(s[1:])]])


def held_back(answers):
    return answers.sample(frac=0.25, random_state=0)


def accuracy(data, work, name):
    records, answers = labelled_set(data / name)
    held = held_back(answers)
    project = new_project(work / f"{name}-rest", [r for r in records if r.id not in held])
    label_from_queue(project, answers, LABELS)
    whole = new_project(work / f"{name}-whole", records, project)
    whole.set_labels(dict(project.snapshot().state.evidence))
    whole.train()
    protein = project.snapshot().settings.kind == "protein"
    strangers = usable(data / "strangers" / STRANGERS[name]) if name in STRANGERS else []
    queries = work / "queries.fasta"
    queries.write_bytes(fasta([r for r in records if r.id in held] + strangers).data)

    def report(method, labels, guesses=None, searched=True):
        called = labels.reindex(held.index).fillna("")
        guessed = called if guesses is None else guesses.reindex(held.index)
        shares = guessed == held, called == held, (called != held) & (called != "")
        others = (labels.drop(held.index, errors="ignore") != "").sum()
        others = others if strangers and searched else ""
        print_row(name, method, *(100 * float(share.mean()) for share in shares), others)

    inside, outside = whole.table().set_index("id"), project.annotate(queries).set_index("id")
    report("in the project", inside["label"], inside["predicted_label"], searched=False)
    report("annotate", outside["label"], outside["predicted_label"])
    if protein:
        report("hmmsearch --cut_ga", by_hmmsearch(project, queries, work))
        report(f"blastp, E < {EVALUE}", by_blastp(project, queries, work))


def uniprot_classes(path, work):
    """A project of the commonest protein names in a file, with every member labelled."""
    records = [record for record in read_records(path).records.items if not record.set_aside]
    names = pd.Series({record.id: record.extra.get("name", "") for record in records})
    names = names[~names.str.contains("uncharacteri[sz]ed|hypothetical|^$", case=False)]
    names = names.str.casefold()
    names = names[names.isin(names.value_counts().index[:MANY_CLASSES])].groupby(names).head(5)
    project = new_project(work / "uniprot", [record for record in records if record.id in names])
    project.set_labels(
        {
            record: f"class {at}"
            for record, at in zip(names.index, names.factorize()[0], strict=True)
        }
    )
    return project


def speed(data, work, many):
    path = data / "scale" / "uniprot_20k.fasta.gz"
    queries = work / "uniprot.fasta"
    queries.write_bytes(gzip.decompress(path.read_bytes()))
    if many:
        project = uniprot_classes(path, work)
    else:
        records, answers = labelled_set(data / "pfam")
        held = held_back(answers)
        project = new_project(work / "pfam-rest", [r for r in records if r.id not in held])
        label_from_queue(project, answers, LABELS)
    project.train()
    classes = len(save_profiles(project, work / "profiles.hmm"))
    view = project.snapshot()
    one = fasta([view.records.items[0]])
    project.annotate(one)  # compiles, on a new installation
    opened, times = Project.open(project.folder), []
    for _ in range(2):
        began = time.perf_counter()
        opened.annotate(one)
        times.append(f"{time.perf_counter() - began:.2f}")
    ours = run(*SSVQ, "annotate", project.folder, queries, "-o", work / "out.csv")
    theirs = run("hmmsearch", "--cut_ga", "--noali", work / "profiles.hmm", queries)
    print_row(classes, len(view.records.items), *ours, *theirs, *times)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--sets", nargs="+", default=["kinases", "pfam", "copenhagen"])
    parts = ["accuracy", "few-classes", "many-classes"]
    parser.add_argument("--parts", nargs="+", default=parts, choices=parts)
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    if "accuracy" in args.parts:
        print_row(
            "Set", "Method", "Guess right", "Called right", "Called wrong", "Strangers called"
        )
        for name in args.sets:
            accuracy(args.data, args.work, name)
    if timed := [part for part in parts[1:] if part in args.parts]:
        times = ["annotate, wall s", "CPU s", "hmmsearch, wall s", "CPU s", "One, first", "next"]
        print_row("Classes", "Records", *times)
        for part in timed:
            speed(args.data, args.work, part == "many-classes")


if __name__ == "__main__":
    main()
