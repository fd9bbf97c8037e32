"""Measure the exports: what the profiles recover, and how long the files take.

    python benchmarks/release.py profiles DATA/kinases [--hold-back] [--costs]
    python benchmarks/release.py times FASTA [--labels TABLE] [--count N] [--form csv]

`profiles` labels a set (seqs.fasta, labels.csv), and runs the real `hmmsearch --cut_ga` with its
profiles.hmm. With --hold-back, a quarter of the records stay out of the project, and are the ones
searched. --costs also tries other values of `MISS_COST`, which is how that constant was chosen.

`times` trains a project with N labels (made-up ones without a table), and then exports twice, each
time in a new process.
"""

import argparse
import io
import random
import subprocess
import sys
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from Bio import SeqIO

import ssvq
from ssvq.curation.classes.families import Families
from ssvq.curation.classes.members import Membership
from ssvq.profiles import cutoffs

EXPORT = """
import resource, sys, time, ssvq
began = time.perf_counter()
data = ssvq.Project.open(sys.argv[1]).export(sys.argv[2])
used = resource.getrusage(resource.RUSAGE_SELF)
print(f"{time.perf_counter() - began:.1f} s, {used.ru_utime + used.ru_stime:.1f} CPU s,",
      f"{used.ru_maxrss / 1e6:.2f} GB, a file of {len(data) / 1e6:.1f} MB")
"""


def answers_of(table):
    return pd.read_csv(table, dtype=str, na_filter=False).set_index("id")["label"].to_dict()


def profiles(args, work):
    answers = answers_of(args.folder / "labels.csv")
    records = list(SeqIO.parse(args.folder / "seqs.fasta", "fasta"))
    random.Random(0).shuffle(records)
    cut = len(records) // 4
    kept, searched = (records[cut:], records[:cut]) if args.hold_back else (records, records)
    SeqIO.write(kept, work / "kept.fasta", "fasta")
    SeqIO.write(searched, work / "searched.fasta", "fasta")
    project = ssvq.Project.create(work / "project", work / "kept.fasta")
    project.set_labels({record.id: answers[record.id] for record in kept})
    with zipfile.ZipFile(io.BytesIO(project.export("handover"))) as archive:
        archive.extractall(work, ["profiles.hmm", "classes.csv"])
    classes = pd.read_csv(work / "classes.csv").set_index("profile")["label"]
    search = "hmmsearch --cpu 0 --noali --cut_ga --tblout hits profiles.hmm searched.fasta"
    for command in "hmmpress profiles.hmm", search:
        subprocess.run(command.split(), cwd=work, check=True, stdout=subprocess.DEVNULL)
    lines = (line.split() for line in (work / "hits").read_text().splitlines() if line[0] != "#")
    hits = pd.DataFrame(
        [(row[0], classes[row[2]] == answers[row[0]], float(row[5])) for row in lines],
        columns=["id", "right", "score"],
    )
    best = hits.sort_values("score").drop_duplicates("id", keep="last")
    print(
        f"Of {len(searched):,} records, {hits['right'].sum() / len(searched):.1%} reach their own "
        f"class's threshold, {hits.loc[~hits['right'], 'id'].nunique() / len(searched):.1%} reach "
        f"another's, and {(~best['right']).sum() / len(searched):.1%} score best in another."
    )
    if args.costs:
        try_costs(project)


def try_costs(project):
    families = Families(Membership(project.snapshot()), project.folder / "cache")
    scores = [
        (family.scores, family.profile.scores(families.texts(outside), family.scores.min()))
        for family in map(families.family, families.membership.names)
        for outside in [families.membership.outside(family.name).nonzero()[0]]
    ]
    for cutoffs.MISS_COST in (1, 3, 10, 30, 100, 1000):
        missed = admitted = 0
        for members, others in scores:
            threshold = cutoffs.propose_threshold(members, others, others > 0)
            missed += (~(members >= threshold)).sum()
            admitted += (others >= threshold).sum()
        print(f"MISS_COST {cutoffs.MISS_COST}: {missed} members missed, {admitted} others let in")


def times(args, work):
    project, draw = ssvq.Project.create(work / "project", args.fasta), random.Random(0)
    answers = answers_of(args.labels) if args.labels else {}
    ids = draw.sample(sorted(project.snapshot().records.position), args.count)
    project.set_labels({record: answers.get(record, f"c{draw.randrange(20)}") for record in ids})
    project.train()
    view = project.snapshot()
    print(f"{len(view.records.items):,} records, {len(view.state.classes):,} classes")
    for run in "First", "Again":
        print(f"{run}: ", end="", flush=True)
        subprocess.run([sys.executable, "-c", EXPORT, project.folder, args.form], check=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    first, second = commands.add_parser("profiles"), commands.add_parser("times")
    first.add_argument("folder", type=Path)
    first.add_argument("--hold-back", action="store_true")
    first.add_argument("--costs", action="store_true")
    first.set_defaults(run=profiles)
    second.add_argument("fasta", type=Path)
    second.add_argument("--labels", type=Path)
    second.add_argument("--count", type=int, default=200)
    second.add_argument("--form", default="csv")
    second.set_defaults(run=times)
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        arguments.run(arguments, Path(scratch))
