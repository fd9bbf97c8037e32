"""Checking a batch of labels against itself."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from ssvq.core import GivenLabel, Record, class_key, tidy
from ssvq.io.receipt import Receipt, capped, choices, counted, quoted, some


def settle(
    given: list[GivenLabel], records: Sequence[Record], receipt: Receipt
) -> tuple[list[GivenLabel], list[GivenLabel]]:
    """One label for each ID and one spelling for each class; and the labels that conflict."""
    spelling = _spellings(given, receipt)
    by_id = defaultdict(list)
    for label in given:
        by_id[label.id].append(replace(label, label=spelling[label.label]))

    labels, conflicts, notes = [], [], []
    for record_id, rows in by_id.items():
        names = dict.fromkeys(row.label for row in rows)
        if len(names) == 1:
            labels.append(rows[0])
        else:
            conflicts += rows
            notes.append(f"Conflict, not imported: {record_id} is labelled {choices(names)}.")
    receipt.warnings += capped(notes)
    if repeats := len(given) - len(labels) - len(conflicts):
        receipt.facts.append(f"Merged {counted(repeats, 'repeat')} of the same ID and label.")
    receipt.warnings += capped(_twins_that_differ(labels, records))
    return labels, conflicts


def _spellings(given: list[GivenLabel], receipt: Receipt) -> dict[str, str]:
    """Each spelling's class, under its commonest spelling."""
    groups = defaultdict(list)
    for text, _ in Counter(label.label for label in given).most_common():
        groups[class_key(text)].append(text)
    receipt.facts += capped(
        [
            f"One class, {quoted(tidy(texts[0]))}, differing in case or spacing: {choices(texts)}."
            for texts in groups.values()
            if len(texts) > 1
        ]
    )
    return {text: tidy(texts[0]) for texts in groups.values() for text in texts}


def _twins_that_differ(labels: list[GivenLabel], records: Sequence[Record]) -> list[str]:
    sequences = {record.id: record.sequence for record in records}
    twins = defaultdict(list)
    for label in labels:
        if sequences[label.id]:
            twins[sequences[label.id]].append(label)
    return [
        "Same sequence, conflicting labels (all kept): "
        f"{some([f'{label.id} is {quoted(label.label)}' for label in group])}."
        for group in twins.values()
        if len({label.label for label in group}) > 1
    ]
