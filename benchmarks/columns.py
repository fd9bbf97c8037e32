"""Learnt columns: errors in the labelling loop, the active site, and each constant's worth.

python -m benchmarks.columns loop DATA_FOLDER [--sets NAME...] [--seeds N] [--cache FOLDER]
python -m benchmarks.columns constants DATA_FOLDER [--sets NAME...] [--seeds N] [--cache FOLDER]

A set is named as in `benchmarks.sets`. `alleles` is the GES, KPC, SHV and TEM alleles of
`beta_lactamases`, by their drug spectrum.
"""

import argparse
import time
from unittest.mock import patch

import numpy as np
import pandas as pd

from benchmarks.sets import Case, add_arguments, load
from ssvq.learn.columns import relevance, residues, reweighted
from ssvq.learn.simulation import reveal

BUDGETS = (100, 200, 400)
BATCH = 20
TRIALS = {
    relevance: {
        "COLUMNS": (24, 96),
        "SHARES": ((0.5,), (0.95,)),
        "LEAST_Z": (1.0, 3.0),
        "LEAST_GAIN": (0.0, 0.1),
        "_POWER": (1, 4),
        "_SOFTNESS": (1 / 4, 1 / 16),
        "_STEPS": (0, 40),
        "_PULL": (0.1, 1.5),
    },
    residues: {"_SHARPNESS": (0.1, 0.5), "_GAP_DISTANCE": (0.4, 1.0)},
    reweighted: {"_CLOSE": (5, 60)},
}


def answers(data, name, case):
    table = pd.read_csv(data / name / "labels.csv", index_col="id", dtype=str)
    return table.reindex([record.id for record in case.records.items])


def load_case(args, name):
    if name != "alleles":
        return load(args.folder, name, args.cache)
    whole = load(args.folder, "beta_lactamases:family_spectrum", args.cache)
    family = answers(args.folder, "beta_lactamases", whole)["label"]
    return whole.part(np.flatnonzero(family.isin(["blaGES", "blaKPC", "blaSHV", "blaTEM"])))


def active_site_found(case, asked, signatures):
    """Count the 34 active-site columns among the model's 34 most relevant."""
    families = getattr(case.columns.proximity(reveal(case.truth, asked)[0]), "families", [])
    if not families:
        return 0
    family = max(families, key=lambda each: len(each.members))
    letters = np.array([list(text.encode()) for text in signatures.iloc[family.members]], np.uint8)
    site = {
        (family.codes == col[:, None]).sum(axis=0).argmax() for col in residues.encode(letters).T
    }
    return len(site & set(np.argsort(-family.relevances.weights[-1])[:34]))


def errors(case, seeds, signatures=None):
    """Return the mean error (%) and CPU seconds of a retrain, at each budget."""
    rows = []
    for seed in range(seeds):
        began = time.process_time()
        for asked, fit in case.loop(max(BUDGETS), seed, BATCH):
            if len(asked) in BUDGETS:
                row = {"labels": len(asked), "seconds": time.process_time() - began}
                row["error"] = 100 * np.mean(~case.right(asked, fit)[case.truth >= 0])
                if signatures is not None:
                    row["of the 34"] = active_site_found(case, asked, signatures)
                rows.append(row)
            began = time.process_time()
    return pd.DataFrame(rows).groupby("labels").mean().round(2)


def loop(args):
    for name in args.sets:
        case, signatures = load_case(args, name), None
        if name == "nrps_adomains":
            signatures = answers(args.folder, name, case)["signature34"]
        print(f"{name}, whole sequences", errors(case.under(), args.seeds), sep="\n")
        print(f"{name}, learnt columns", errors(case, args.seeds, signatures), sep="\n", flush=True)


def constants(args):
    """Vary each constant alone. A better value shows as lower errors on every set."""
    cases = {name: load_case(args, name) for name in args.sets}

    def report(title):
        residues.points.cache_clear()
        residues.differences.cache_clear()
        for name, old in cases.items():
            case = Case.of(old.records, old.truth, old.space.proximity, old.cache)
            print(title, name, *errors(case, args.seeds)["error"], sep="\t", flush=True)

    report("as released")
    for module, trials in TRIALS.items():
        for name, values in trials.items():
            for value in values:
                with patch.object(module, name, value):
                    report(f"{name} = {value}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("part", choices=["loop", "constants"])
    add_arguments(parser)
    parser.add_argument("--sets", nargs="+", default=["nrps_adomains", "kinases", "alleles"])
    parser.add_argument("--seeds", type=int, default=5)
    arguments = parser.parse_args()
    {"loop": loop, "constants": constants}[arguments.part](arguments)
