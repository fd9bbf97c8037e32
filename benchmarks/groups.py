"""How well the groups agree with known classes, and what the evidence panel costs.

    python -m benchmarks.groups DATA_FOLDER [SET ...]

Prints the adjusted mutual information and the number of groups at each level of detail. The levels
are the default resolution times 0.1 to 20, so the table also shows what other defaults would give.
"""

import argparse
import time
from itertools import islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import pandas as pd
import streamlit.logger
from sklearn.metrics import adjusted_mutual_info_score

from benchmarks.draws import print_row
from ssvq import Project
from ssvq.project.exploring import DETAILS
from ssvq.ui import panel

SETS = ["kinases", "toxins", "pfam", "copenhagen", "scop40"]
LABELS, RECORDS = 100, 40


def agreement(project, truth, detail):
    table = project.groups(detail)
    score = adjusted_mutual_info_score(truth[table["id"]], table["group"])
    return f"{score:.2f} ({len(project.grouping(detail).groups):,})"


def panel_milliseconds(project, truth):
    """The median CPU time to gather and draw the evidence, at the head of the queue."""
    project.set_labels(truth.sample(LABELS, random_state=0).to_dict())
    project.train()
    view, times = project.snapshot(), []
    for record in islice(view.queue(), RECORDS):
        start = time.process_time()
        panel.show(project, view, record, record)
        times.append(time.process_time() - start)
    return f"{1000 * median(times):.0f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("sets", nargs="*", default=SETS)
    given = parser.parse_args()
    streamlit.logger.set_log_level("error")  # it warns that no browser is attached
    details = [f"Detail {detail}" for detail in DETAILS]
    print_row("Set", "Classes", *details, "Singletons", "Panel, CPU ms", header=True)
    for name in given.sets:
        truth = pd.read_csv(given.folder / name / "labels.csv", index_col="id", dtype=str)["label"]
        with TemporaryDirectory() as folder:
            project = Project.create(Path(folder) / name, given.folder / name / "seqs.fasta")
            scores = [agreement(project, truth, detail) for detail in DETAILS]
            alone = len(project.grouping().singletons)
            print_row(name, truth.nunique(), *scores, alone, panel_milliseconds(project, truth))


if __name__ == "__main__":
    main()
