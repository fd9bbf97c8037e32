"""The tables of docs/reference/performance.md. Run it on a quiet machine.

A time is given as CPU seconds / wall-clock seconds, with the peak memory.
"""

import argparse
import os
import subprocess
import sys
from inspect import signature
from pathlib import Path
from tempfile import TemporaryDirectory

from llvmlite import binding

from benchmarks import scale, scale_sets
from benchmarks.draws import print_row
from benchmarks.scale_measure import ssvq

MODULES = {
    "alignment": ["benchmarks.alignment"],
    "accuracy": ["benchmarks.scale_accuracy"],
    "keys": ["benchmarks.waits", "--sizes", "6000", "60000", "--keys"],
    "waits": ["benchmarks.waits"],
}


def warm_up(data, scratch):
    """No timed run should pay for compiling, which happens once after installing."""
    sets = {"protein": scale_sets.proteins(data, 600), "nucleotide": scale_sets.genes(300, 30)}
    for kind, sequences in sets.items():
        project, file = scratch / kind, scratch / "in.fasta"
        ssvq("new", project, scale_sets.write(file, sequences[10:], 10), *scale.NEIGHBOURS)
        ssvq("next", project)
        ssvq("add", project, scale_sets.write(file, sequences[:10]))
        ssvq("label", project, "r0=a", "r1=b")
        ssvq("export", project, "-o", scratch / "out.csv")


def tabulate(line, data, shares):
    """Print a line's figures, with a column for each share of its full size."""
    sizes = [round(signature(line).parameters["size"].default * share) for share in shares]
    columns = []
    for size in sizes:
        with TemporaryDirectory() as scratch:
            columns.append(dict(line(data, Path(scratch), size)))
    print_row(line.__doc__, *(f"{size:,} records" for size in sizes), header=True)
    for what in columns[0]:
        print_row(what, *(str(column[what]) for column in columns))


def main():
    names = [*scale.LINES, *MODULES]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the data sets")
    parser.add_argument("--lines", nargs="+", choices=names, default=names)
    parser.add_argument(
        "--shares", nargs="+", type=float, default=[0.1, 1], help="of each line's size (0.1 1)"
    )
    parser.add_argument("--avx2", action="store_true", help="keep ssvq from using AVX-512")
    given = parser.parse_args()
    if given.avx2:
        features = binding.get_host_cpu_features().flatten()
        os.environ["NUMBA_CPU_FEATURES"] = features.replace("+avx512", "-avx512")
    with TemporaryDirectory() as scratch:
        warm_up(given.folder, Path(scratch))
    for name in given.lines:
        print(f"\n## {name}\n", flush=True)
        if name in MODULES:
            module, *options = MODULES[name]
            subprocess.run([sys.executable, "-m", module, given.folder, *options], check=True)
        else:
            tabulate(scale.LINES[name], given.folder, given.shares)


if __name__ == "__main__":
    main()
