"""Exact all-against-all: ssvq beside pyopal and parasail, with their scores checked equal."""

import argparse
import gzip
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from Bio import SeqIO
from Bio.Data.CodonTable import standard_dna_table
from llvmlite import binding

from benchmarks.aligners import LEVELS, parasail_ways, pyopal_ways
from benchmarks.draws import print_row
from ssvq.core import Record, Records, Scoring
from ssvq.proximity import Compute, compare, full_matrix, profile

IN_THE_MEAN = ["toxins", "kinases", "pfam", "scop40", "uniprot", "genes"]
SETS = [*IN_THE_MEAN, "titins", "copenhagen"]
EXACT = Scoring(search="exact", both_strands=False)
VERY_LONG = 10_000


def read(path):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt") as file:
        return [str(record.seq) for record in SeqIO.parse(file, "fasta")]


def proteins(path):
    """In letters that all three aligners know."""
    return [sequence.translate(str.maketrans("UOJ*", "CKXX")) for sequence in read(path)]


def load(folder, name):
    """The kind and the sequences of a set."""
    rng = np.random.default_rng(0)
    if name == "copenhagen":
        return "chromosome", read(folder / name / "seqs.fasta")
    if name == "uniprot":
        every = np.array(proteins(folder / "scale" / "uniprot_20k.fasta.gz"), object)
        return "protein", list(rng.choice(every, 3000, replace=False))
    if name == "genes":  # 500 of pfam's proteins, each residue as one of its codons at random
        codons = {}
        for codon, residue in standard_dna_table.forward_table.items():
            codons.setdefault(residue, []).append(codon)
        chosen = rng.choice(np.array(load(folder, "pfam")[1], object), 500, replace=False)
        options = [[codons[residue] for residue in text if residue in codons] for text in chosen]
        return "nucleotide", ["".join(c[rng.integers(len(c))] for c in gene) for gene in options]
    if name == "titins":  # scop40, and three relatives of 35,000 residues made from its domains
        short = load(folder, "scop40")[1]
        parent = np.array(list("".join(short[::10])[:35_000]))
        long = np.where(rng.random((3, len(parent))) < 0.1, rng.permutation(parent), parent)
        return "protein", short + ["".join(letters) for letters in long]
    return "protein", proteins(folder / name / "seqs.fasta")


def timed(function, *arguments, **options):
    """The result, the CPU seconds and the wall-clock seconds."""
    cpu, wall = time.process_time(), time.perf_counter()
    result = function(*arguments, **options)
    return result, time.process_time() - cpu, time.perf_counter() - wall


def peer_seconds(ways, lengths, expected, every):
    """CPU seconds for all pairs in the fastest way, from a sample of the rows."""

    def run(way, rows):
        seconds = cells = 0
        for i in rows:
            (partners, scores), cpu, _ = timed(way, i)
            if not np.array_equal(scores, expected[i, partners]):
                sys.exit(f"The scores of row {i} differ.")
            seconds, cells = seconds + cpu, cells + lengths[i] * lengths[partners].sum()
        return seconds, cells

    usual = np.count_nonzero(lengths < VERY_LONG)
    pilot = np.linspace(0, usual, 9, dtype=int)[1:-1]
    best = min(ways, key=lambda way: np.divide(*run(way, pilot)))
    seconds, cells = run(best, range(max(1, every // 2), usual - 1, every))
    # No sample stands for the very long rows, so all of them are run.
    long_seconds, long_cells = run(best, range(usual, len(lengths)))
    return seconds * (pair_cells(lengths) - long_cells) / cells + long_seconds


def pair_cells(lengths):
    return (lengths.sum() ** 2 - lengths @ lengths) / 2


def command_seconds(sequences, kind, scratch):
    """Wall-clock seconds of `ssvq matrix`, from starting Python to the written file."""
    fasta = scratch / "in.fasta"
    fasta.write_text("".join(f">s{k}\n{sequence}\n" for k, sequence in enumerate(sequences)))
    command = [sys.executable, "-m", "ssvq", "matrix", fasta, "-o", scratch / "out.npy"]
    options = ["--scores", "--threads", "1", "--kind", kind]
    return timed(subprocess.run, command + options, check=True, capture_output=True)[2]


def as_records(sequences, kind):
    return Records(kind, [Record(str(k), sequence=text) for k, text in enumerate(sequences)])


def measure(kind, sequences, every):
    """Cells, seconds by contender, and the gain from a second thread."""
    # ssvq aligns identical sequences once, so the peers are spared them too.
    sequences = sorted(set(sequences), key=lambda text: (len(text), text))
    lengths = np.array([len(text) for text in sequences], float)
    records, one, two = as_records(sequences, kind), Compute(threads=1), Compute(threads=2)
    scores, matrix_cpu, one_wall = timed(full_matrix, records, EXACT, raw=True, compute=one)
    two_wall = timed(full_matrix, records, EXACT, raw=True, compute=two)[2]
    with tempfile.TemporaryDirectory() as scratch:
        compare_cpu = timed(compare, records, EXACT, Path(scratch), one)[1]
        command = command_seconds(sequences, kind, Path(scratch))
    if kind == "chromosome":
        sequences = ["".join(LEVELS[level] for level in profile(text)) for text in sequences]
        scores = -2 * scores
    peers = [
        peer_seconds(ways(sequences, kind), lengths, scores, every)
        for ways in (pyopal_ways, parasail_ways)
    ]
    return pair_cells(lengths), peers, [matrix_cpu, compare_cpu, command], one_wall / two_wall


def warm_up():
    """Have every lane width compiled and loaded, as it is after the first use."""
    runs = ["W" * length for length in (*range(10, 200), 7000, 7001)]
    full_matrix(as_records(runs, "protein"), EXACT, raw=True)
    full_matrix(as_records(["A" * len(run) for run in runs], "nucleotide"), EXACT, raw=True)
    full_matrix(as_records(["Aa", "Bb"], "chromosome"), EXACT, raw=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sets", nargs="+", choices=SETS, default=SETS)
    parser.add_argument("--every", type=int, default=40, help="peers run every so many rows")
    parser.add_argument("--avx2", action="store_true", help="keep ssvq from using AVX-512")
    given = parser.parse_args()
    if given.avx2:
        features = binding.get_host_cpu_features().flatten()
        os.environ["NUMBA_CPU_FEATURES"] = features.replace("+avx512", "-avx512")
    warm_up()
    from ssvq.proximity.alignment.simd.llvm import VECTOR_BYTES

    print(
        f"{binding.get_host_cpu_name()}, {8 * VECTOR_BYTES}-bit vectors. Billions of cells a "
        "second on one thread (distinct pairs, no padding), and times the faster peer. Peers are "
        f"timed in their fastest mode on one row in {given.every}. `compare` writes its cache. "
        "`ssvq matrix` is wall-clock time with start-up and files; the others are CPU time. The "
        "last column is the wall-clock gain of `full_matrix` from a second thread.\n"
    )
    ours = ["`full_matrix`", "`compare`", "`ssvq matrix`"]
    print_row("Set", "Cells (billions)", "pyopal", "parasail", *ours, "Two threads", header=True)
    gains = {}
    for name in given.sets:
        cells, peers, seconds, threads = measure(*load(given.folder, name), given.every)
        billions, gains[name] = cells / 1e9, min(peers) / np.array(seconds)
        print_row(
            name,
            f"{billions:.0f}",
            *(f"{billions / peer:.1f}" for peer in peers),
            *(f"{billions / s:.1f} ({g:.1f}x)" for s, g in zip(seconds, gains[name], strict=True)),
            f"{threads:.2f}x",
        )
    if set(IN_THE_MEAN) <= set(gains):
        means = np.exp(np.log([gains[name] for name in IN_THE_MEAN]).mean(axis=0))
        print_row("Geometric mean of the first six", "", "", "", *(f"{m:.1f}x" for m in means), "")


if __name__ == "__main__":
    main()
