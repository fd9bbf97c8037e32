"""How many strangers are called, and how many members are called right.

python -m benchmarks.homology DATA_FOLDER WORK_FOLDER [--sets NAME...] [--language-model NAME]
    [--vary]

WORK_FOLDER keeps the alignments from run to run. `--vary` keeps the predictions, and repeats the
homology test alone with each constant of `ssvq/curation/homology/limits.py` lower and higher.
"""

import argparse
import time
from pathlib import Path

import numpy as np

from benchmarks.curating import (
    STRANGERS,
    fasta,
    label_from_queue,
    labelled_set,
    new_project,
    print_row,
    usable,
)
from ssvq import Compute, Scoring
from ssvq.curation.homology import limits, matcher_for
from ssvq.curation.homology.sequences import SequenceHomology
from ssvq.proximity.embed.space import language_space

BUDGETS = {"pfam": 100, "toxins": 100, "scop40": 200}
VARIED = {
    "EVALUE": (0.002, 0.05),
    "LAST_EVALUE": (0.01, 1),
    "WHOLE_EVIDENCE": (0, 5),
    "REPETITIVE_FAMILY": (0.25, 0.6),
    "CHANCE_BIAS": (0, 1000),
    "TAG": (5, 1000),
    "DOMAIN": (40, 90),
    "SHORT_COVER": (0.2, 0.6),
    "INSIDE": (0.2, 0.8),
    "REGION_COVER": (0.1, 0.5),
    "LONE_COVER": (0.4, 0.7),
    "WEAK": (0.3, 0.8),
    "WEAK_IDENTITY": (0.8, 1.2),
    "MODEL_SIMILARITY": (0.65, 0.8),
}


def situations(folder, members, strangers, answers, budget, scoring):
    """Yield a name and a trained project for each way in which strangers come into a project."""
    later = new_project(folder / "later", members, scoring=scoring)
    label_from_queue(later, answers, budget)
    later.add(fasta(strangers))
    later.train()
    yield "added later", later
    start = new_project(folder / "start", members + strangers, later, scoring=scoring)
    parked = label_from_queue(start, answers, budget)
    yield f"from the start ({parked} were asked about)", start
    full = new_project(folder / "full", members + strangers, later, scoring=scoring)
    full.set_labels(answers.sample(frac=0.9, random_state=0).to_dict())
    full.train()
    yield "90% of members labelled", full


def outcome(ids, labels, given, answers):
    """Strangers called, and the percentage of unlabelled members that are called right."""
    truth = answers.reindex(ids).fillna("").to_numpy()
    asked = (truth != "") & ~given
    return int((labels != "")[truth == ""].sum()), 100 * float((labels == truth)[asked].mean())


def judged_alone(project, answers):
    """The same for the homology test alone, with no alignment kept; and its CPU seconds."""
    view = project.snapshot()
    model, kind, scoring = view.model, view.settings.kind, view.settings.scoring
    records = [view.records.items[at] for at in model.positions]
    sequences = [record.sequence for record in records]
    space = language_space(sequences, scoring, project.folder / "cache", Compute())
    began = time.process_time()
    matcher = matcher_for(kind, scoring, None, Compute())
    homology = SequenceHomology(sequences, model.neighbours, matcher, space and space.of(sequences))
    tied = homology.trace(model.y, model.fit.predicted).ties.root >= 0
    labels = np.where(tied, view.names[model.fit.predicted], "")
    found = outcome([record.id for record in records], labels, model.y >= 0, answers)
    return *found, time.process_time() - began


def vary(project, answers):
    print_row("as set", *judged_alone(project, answers))
    for name, values in VARIED.items():
        if name.startswith("MODEL") and not project.snapshot().settings.scoring.language_model:
            continue
        usual = getattr(limits, name)
        for value in values:
            setattr(limits, name, value)
            print_row(f"{name} {value}, not {usual}", *judged_alone(project, answers)[:2])
        setattr(limits, name, usual)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--sets", nargs="+", default=list(BUDGETS), choices=BUDGETS)
    parser.add_argument("--language-model")
    parser.add_argument("--vary", action="store_true")
    args = parser.parse_args()
    print_row("Set", "Strangers", "Strangers called", "of", "Members called right (%)")
    for name in args.sets:
        members, answers = labelled_set(args.data / name)
        strangers = usable(args.data / "strangers" / STRANGERS[name])
        folder = args.work / f"{name}-{Path(args.language_model or 'plain').name}"
        folder.mkdir(parents=True, exist_ok=True)
        scoring = Scoring(language_model=args.language_model)
        for how, project in situations(folder, members, strangers, answers, BUDGETS[name], scoring):
            table = project.table()
            given = table["id"].isin(project.snapshot().state.labels).to_numpy()
            called, right = outcome(table["id"], table["label"].to_numpy(), given, answers)
            print_row(name, how, called, len(strangers), right)
            if args.vary:
                vary(project, answers)
                break


if __name__ == "__main__":
    main()
