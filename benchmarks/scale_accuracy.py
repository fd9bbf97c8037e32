"""What the neighbour search costs in errors, on labelled sets small enough for every pair."""

import sys
from collections import deque
from pathlib import Path

import numpy as np
from scipy.stats import sem

from benchmarks import sets
from benchmarks.draws import print_row
from benchmarks.scale_measure import SPARSE
from ssvq.proximity import compare

SEEDS, LABELS = 3, 200


def error(case, seed):
    asked, fit = deque(case.loop(LABELS, seed, batch=20), 1)[0]
    return 100 * (1 - case.right(asked, fit).mean())


def main(data):
    titles = "Every pair", "Neighbours", "Difference"
    print_row(f"Error after {LABELS} labels (%)", *titles, header=True)
    for name in sets.FIVE:
        exact = sets.load(data, name)
        sparse = sets.Case.of(
            exact.records, exact.truth, compare(exact.records, SPARSE, None), None
        )
        errors = np.array(
            [[error(case, seed) for seed in range(SEEDS)] for case in (exact, sparse)]
        )
        gap = errors[1] - errors[0]
        means = (f"{mean:.1f}" for mean in errors.mean(axis=1))
        print_row(name, *means, f"{gap.mean():+.1f} ± {sem(gap):.1f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
