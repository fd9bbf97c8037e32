"""The situations in which the default model's probability is fitted."""

import numpy as np

from benchmarks.sets import FIVE, HARD, load

WITH_STRANGERS = ("toxins+proteome.faa", "scop40+other_folds.fasta")
SETS = (*FIVE, *HARD, *WITH_STRANGERS)
SMALL_PROJECTS = 10


def situations(data, cache):
    """Yield a name, a case and its labelled rows: from the queue, at random, and in small parts."""
    for name in SETS:
        case, rng = load(data, name, cache), np.random.default_rng(0)
        for asked, _ in case.loop(200, seed=0, batch=20):
            if len(asked) in (40, 100, 200):
                yield f"{name}, queue {len(asked)}", case, asked
        known = rng.permutation(np.flatnonzero(case.truth >= 0))
        for count in 100, 1000:
            yield f"{name}, random {count}", case, known[:count]
        firsts = known[np.unique(case.truth[known], return_index=True)[1]]
        firsts = firsts[np.argsort(-np.bincount(case.truth[known]), kind="stable")][:200]
        for share in 0.5, 1:
            yield f"{name}, one in {share:.0%} of classes", case, firsts[: int(share * len(firsts))]
        for _ in range(SMALL_PROJECTS * (name not in WITH_STRANGERS)):
            yield f"{name}, small", *small_project(case, rng)


def small_project(case, rng):
    """Draw 1 to 12 classes of up to 60 records, and 1 to 3 labels in most of those classes."""
    sizes = np.bincount(case.truth)
    count, size, each = rng.choice([1, 2, 3, 5, 8, 12]), rng.choice([8, 20, 60]), rng.integers(1, 4)
    classes = rng.choice(np.flatnonzero(sizes >= 8), count, replace=False)
    members = [rng.permutation(np.flatnonzero(case.truth == number))[:size] for number in classes]
    named = members[: max(1, round(count * rng.choice([0.6, 1, 1])))]
    rows = np.sort(np.concatenate(members))
    return case.part(rows), np.searchsorted(rows, np.concatenate([own[:each] for own in named]))
