"""Large projects through the command line. `benchmarks.performance` runs these lines.

Each takes the data folder, a scratch folder and a size, and yields (what, figure).
"""

import numpy as np
import pandas as pd

from benchmarks import scale_sets as sets
from benchmarks.scale_measure import LISTED, Truth, python, run, ssvq
from ssvq import Scoring

NEIGHBOURS = "--search", "neighbours"
FIRST_QUESTION = """
import sys, ssvq
options, scoring = ssvq.ReadOptions(sys.argv[3]), ssvq.Scoring(search="neighbours")
ssvq.Project.create(sys.argv[1], sys.argv[2], options=options, scoring=scoring).suggest(10)
"""
# The labels are arbitrary, since only the time matters. The first round warms the process.
RETRAIN = """
import sys, time, ssvq
project = ssvq.Project.open(sys.argv[1])
for count in (1, int(sys.argv[2])):
    asked = project.suggest(count) or [record.id for record in project.snapshot().records.items]
    cpu, wall = time.process_time(), time.perf_counter()
    project.set_labels({record: f"class {k % 20}" for k, record in enumerate(asked[:count])})
    project.train()
print(f"{time.process_time() - cpu:.1f} / {time.perf_counter() - wall:.1f} s")
"""
ADD = """
import sys, time, ssvq
project = ssvq.Project.open(sys.argv[1])
for file in sys.argv[2:]:
    cpu = time.process_time()
    project.add(file)
    project.suggest(10)
print(time.process_time() - cpu)
"""


def megabytes(path):
    files = path.rglob("*") if path.is_dir() else [path]
    return f"{sum(file.stat().st_size for file in files if file.is_file()) / 1e6:.2f} MB"


def after_one_label(project, record):
    yield "`ssvq label`", ssvq("label", project, record, "a new class")
    yield "`ssvq status`", ssvq("status", project)
    yield "Retrain on that label, in a new process", ssvq("next", project)
    yield "Retrain on one label, in the same process", python(RETRAIN, project, 1).output


def classes(data, scratch, size=10_000):
    """Domains of `cath20`, nine in ten labelled"""
    sequences, rng = sets.read(data / "cath20" / "seqs.fasta"), np.random.default_rng(0)
    ids = rng.permutation(list(sequences))[:size]
    fasta, table, out = scratch / "in.fasta", scratch / "labels.csv", scratch / "out.csv"
    fasta.write_text("".join(f">{record}\n{sequences[record]}\n" for record in ids))
    labels = pd.read_csv(data / "cath20" / "labels.csv", dtype=str, index_col="id")["label"]
    (known := labels[ids[size // 10 :]]).to_csv(table)
    yield "Classes", f"{known.nunique():,}"
    yield "`ssvq matrix`", ssvq("matrix", fasta, "-o", scratch / "out.npy")
    yield "`ssvq classify`", ssvq("classify", fasta, "--labels", table, "-o", out)
    yield "Its CSV", megabytes(out)
    ssvq("new", project := scratch / "project", fasta, "--labels", table)
    ssvq("next", project)
    yield from after_one_label(project, ids[0])


def names(data, scratch, size=20_000):
    """UniProt entries, labelled by `--label-field name`"""
    entries = sets.entries(data / "scale" / "uniprot_20k.fasta.gz")[:size]
    (fasta := scratch / "in.fasta").write_text("".join(f">{t}\n{s}\n" for t, s in entries))
    loading = ssvq(
        "new", project := scratch / "project", fasta, "--label-field", "name", *NEIGHBOURS
    )
    yield "File to first result", loading.then(ssvq("next", project))
    yield from after_one_label(project, entries[0][0].split()[0])


def growth(data, scratch, size=60_000, added=20):
    """Swiss-Prot entries, with few labels"""
    sequences, project = sets.proteins(data, size), scratch / "project"
    old = sets.write(scratch / "old.fasta", sequences[3 * added :], 3 * added)
    first = ssvq("new", project, old, *NEIGHBOURS).then(ssvq("next", project))
    yield "File to first question", first
    yield "190 labels at once, and the retrain", python(RETRAIN, project, 190).output
    yield "`ssvq export` to CSV", ssvq("export", project, "-o", scratch / "out.csv")
    yield "The same again", ssvq("export", project, "-o", scratch / "out.csv")
    new, *more = (
        sets.write(scratch / f"{start}.fasta", sequences[start : start + added], start)
        for start in range(0, 3 * added, added)
    )
    later = ssvq("add", project, new).then(ssvq("next", project))
    yield f"Add {added} records, to the next question", later
    warm = float(python(ADD, project, *more).output)
    shares = f"{later.cpu / first.cpu:.0%}; {warm / first.cpu:.0%}"
    yield "As a share of the first run's CPU: as commands; in a running process", shares
    sample, newcomers = Truth(sequences, 50), Truth(sequences, np.arange(3 * added))
    found = sample.found_in(project)
    yield (
        "Top 10 found: of 50 records; of the added",
        f"{sample.recall(found)}; {newcomers.recall(found)}",
    )


def cache(data, scratch, size=2_900):
    """Domains of `cath20`, every pair aligned"""
    sequences = list(sets.read(data / "cath20" / "seqs.fasta").values())
    ssvq("new", project := scratch / "project", sets.write(scratch / "in.fasta", sequences[:size]))
    ssvq("next", project)
    yield "Cache after the first run", megabytes(project / "cache")
    for start in range(size, size + 10, 2):
        ssvq("add", project, sets.write(scratch / "in.fasta", sequences[start : start + 2], start))
        ssvq("next", project)
    yield "After five additions of 2 records", megabytes(project / "cache")
    rescore = "import sys, ssvq; p = ssvq.Project.open(sys.argv[1]); "
    python(rescore + "p.configure(scoring=ssvq.Scoring('PAM250')); p.train()", project)
    yield "After a change of matrix", megabytes(project / "cache")


def diamond(data, scratch, size=20_000):
    """UniProt entries, beside DIAMOND"""
    sequences = [s for _, s in sets.entries(data / "scale" / "uniprot_20k.fasta.gz")[:size]]
    fasta, database = sets.write(scratch / "in.fasta", sequences), scratch / "db"
    ours = python(FIRST_QUESTION, project := scratch / "project", fasta, "protein")
    theirs = run("diamond", "makedb", "--in", fasta, "-d", database, "--quiet").then(
        run("diamond", "blastp", "-q", fasta, "-d", database, "-k", LISTED + 1, "--quiet")
    )
    hits = [[] for _ in sequences]
    for query, target, *_ in map(str.split, theirs.output.splitlines()):
        hits[int(query[1:])].append(int(target[1:]))
    truth = Truth(sequences, min(400, size))
    yield "ssvq, file to first question", ours
    yield "`diamond makedb` and `blastp`, default mode", theirs
    for name, found in ("ssvq", truth.found_in(project)), ("DIAMOND", hits):
        recalls = f"{truth.recall(found, 'score')}; {truth.recall(found)}"
        yield f"Top 10 found by {name}: by score; by dissimilarity", recalls


def strands(data, scratch, size=4_000):
    """Barcodes of `fungal_its2`, every pair aligned"""
    sequences = list(sets.read(data / "fungal_its2" / "seqs.fasta").values())[:size]
    mixed = [sets.reverse_complement(s) if k % 2 else s for k, s in enumerate(sequences)]
    for what, given, options in (
        ("`ssvq matrix --one-strand`", sequences, ["--one-strand"]),
        ("Both strands, all one way round", sequences, []),
        ("Both strands, every other record reversed", mixed, []),
    ):
        fasta = sets.write(scratch / "in.fasta", given)
        yield what, ssvq("matrix", fasta, "-o", scratch / "out.npy", *options)


def kinds(data, scratch, size=12_000):
    """Simulated sequences of other kinds, to the first question; and the top 10 found"""
    for name, sequences, kind in (
        (
            "Genes of either strand in 200 families, a sixth as many",
            sets.genes(size // 6, 200),
            "nucleotide",
        ),
        (
            "Genes of either strand in one family, a sixth as many",
            sets.genes(size // 6, 1),
            "nucleotide",
        ),
        ("Chromosomes", sets.chromosomes(data, size), "chromosome"),
        ("Misspelt words", sets.words(size), "string"),
    ):
        project = scratch / str(len(name))
        cost = python(FIRST_QUESTION, project, sets.write(scratch / "in.fasta", sequences), kind)
        truth = Truth(sequences, 50, kind, Scoring(search="neighbours"))
        yield name, f"{cost}; {truth.recall(truth.found_in(project))}"


def limit(data, scratch, size=500_000):
    """Real proteins, and mutated copies of them"""
    sequences, project, files = sets.proteins(data, size), scratch / "project", []
    for start in range(0, size, 250_000):
        part = sequences[start : start + 250_000]
        files.append(sets.write(scratch / f"{start}.fasta", part, start))
    yield "Residues", f"{sum(map(len, sequences)):,}"
    yield (
        "File to first question",
        ssvq("new", project, *files).then(asked := ssvq("next", project, "-n", 200)),
    )
    ids = [line.split("\t")[0] for line in asked.output.splitlines()]
    ssvq("label", project, *(f"{record}=class {k % 20}" for k, record in enumerate(ids)))
    yield "Retrain on 200 labels, in a new process", ssvq("next", project)
    yield "`ssvq export` to CSV", ssvq("export", project, "-o", scratch / "out.csv")
    yield "The project's cache", megabytes(project / "cache")


LINES = {
    line.__name__: line for line in (classes, names, growth, cache, diamond, strands, kinds, limit)
}
