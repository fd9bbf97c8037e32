"""The sets that the scale benchmark runs on: real ones, and larger ones made from them."""

import gzip
from string import ascii_lowercase

import numpy as np
from Bio.SeqIO.FastaIO import SimpleFastaParser

from ssvq.proximity import profile
from ssvq.proximity.alignment.scoring import STEPS, reverse_complement

LABELLED = ("copenhagen", "toxins", "kinases", "scop40", "pfam")


def entries(path):
    """Each header with its sequence."""
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt") as file:
        return list(SimpleFastaParser(file))


def read(path):
    """Sequences by ID."""
    return {title.split()[0]: sequence for title, sequence in entries(path)}


def write(path, sequences, first=0):
    """Write a FASTA file whose records are numbered from `first`."""
    path.write_text("".join(f">r{k}\n{s}\n" for k, s in enumerate(sequences, first)))
    return path


def drawn(rng, alphabet, length):
    return "".join(rng.choice(list(alphabet), length))


def evolve(founders, count, alphabet, rate, rng):
    """Add copies of random members, with this share of letters changed, up to `count` in all."""
    family, letters = list(founders), np.frombuffer(alphabet.encode(), np.uint8)
    while len(family) < count:
        parent = np.frombuffer(family[rng.integers(len(family))].encode(), np.uint8)
        child = np.repeat(
            parent, rng.choice(3, len(parent), p=[rate / 10, 1 - rate / 5, rate / 10])
        )
        changed = rng.random(len(child)) < rate
        child[changed] = rng.choice(letters, changed.sum())
        family.append(child.tobytes().decode())
    return family


def proteins(folder, count):
    """Swiss-Prot entries; past 60,000 every other real protein, and then mutated copies."""
    rng = np.random.default_rng(0)
    real = list(read(folder / "scale" / "swissprot_60k.fasta.gz").values())
    if count <= len(real):
        return [real[k] for k in rng.permutation(len(real))[:count]]
    real += read(folder / "scale" / "uniprot_20k.fasta.gz").values()
    for name in LABELLED[1:]:
        real += read(folder / name / "seqs.fasta").values()
    return evolve(real, count, "ACDEFGHIKLMNPQRSTVWY", 0.3, rng)


def genes(count, families):
    """Simulated genes of 300 to 1,200 bases, every other one on the reverse strand."""
    rng = np.random.default_rng(0)
    founders = [drawn(rng, "ACGT", rng.integers(300, 1200)) for _ in range(families)]
    forward = evolve(founders, count, "ACGT", 0.05, rng)
    return [reverse_complement(gene) if k % 2 else gene for k, gene in enumerate(forward)]


def chromosomes(folder, count):
    """The Copenhagen strings, and copies with noise in their band profiles."""
    real = read(folder / "copenhagen" / "seqs.fasta").values()
    levels = ["".join(map(str, profile(string))) for string in real]
    noisy = evolve(levels, count, "0123456", 0.1, np.random.default_rng(0))
    steps = (np.diff([0, *map(int, string)]) for string in noisy)
    return ["".join(STEPS[step + 6] for step in string) for string in steps]


def words(count):
    """Random words of 12 to 40 letters, with about 20 misspellings of each."""
    rng = np.random.default_rng(0)
    founders = [drawn(rng, ascii_lowercase, rng.integers(12, 40)) for _ in range(count // 20)]
    return evolve(founders, count, ascii_lowercase, 0.1, rng)
