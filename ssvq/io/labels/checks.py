"""The one route that labels take, from tables, header fields and tables of sequences alike."""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from ssvq.core import GivenLabel, Record
from ssvq.core.errors import Message
from ssvq.core.labels import twin_conflicts
from ssvq.core.levels import within
from ssvq.io.ids import visible
from ssvq.io.labels.placeholders import is_placeholder, placeholders_among
from ssvq.io.labels.spellings import known_path, one_spelling, without_figures
from ssvq.io.options import LabelOptions
from ssvq.io.receipt import Receipt, capped, choices, counted, quoted, some

_LISTED_CHARACTERS = 350
"""Products with locus tags come by the hundred, and must not hide the other warnings."""


def clean_labels(
    given: list[GivenLabel], options: LabelOptions, receipt: Receipt
) -> list[GivenLabel]:
    """Turn cells into class names, and leave out those that name no class."""
    names = {text: visible(text) for text in dict.fromkeys(label.label for label in given)}
    if not options.keep_brackets:
        _drop_figures(names, receipt)
    if options.levels:
        for text, name in names.items():
            names[text] = known_path(name, options.levels, options.keep_placeholders)
    distinct = set(names.values()) - {""}
    nothing = set() if options.keep_placeholders else _placeholders(distinct)

    kept, left_out, queried = [], Counter[str](), []
    for label in given:
        name = names[label.label]
        if not name or name in nothing:
            left_out[name] += 1
        elif name.endswith("?") and not options.keep_placeholders:
            queried.append(quoted(name))
            kept.append(replace(label, label=name.rstrip("? "), source="hint"))
        else:
            kept.append(replace(label, label=name))
    if blank := left_out.pop("", 0):
        (receipt.facts if kept else receipt.warnings).append(
            f"No label in {counted(blank, 'row')}."
        )
    if left_out:
        counts = [f"{quoted(name)} ({n:,})" for name, n in left_out.most_common()]
        each = some(counts, most=bisect(list(accumulate(map(len, counts))), _LISTED_CHARACTERS))
        text = f"Taken to mean 'not known', so no label, in {counted(left_out.total(), 'row')}"
        receipt.warnings.append(
            Message(f"{text}: {each}. They can be kept as classes.", "keep_placeholders")
        )
    if queried:
        receipt.warnings.append(
            f"Marked with '?', so read as unverified, in {counted(len(queried), 'row')}: "
            f"{some(dict.fromkeys(queried))}."
        )
    if not options.levels and 2 * sum(name.count(";") > 1 for name in distinct) > len(distinct):
        text = "The labels look like paths with ';' between levels, and can be read as a hierarchy."
        receipt.facts.append(Message(text, "levels"))
    return kept


def settle(
    given: list[GivenLabel],
    records: Sequence[Record],
    options: LabelOptions,
    receipt: Receipt,
) -> tuple[list[GivenLabel], list[GivenLabel]]:
    """Give each class one spelling and each ID one label. Return those, and the conflicts."""
    spelling = one_spelling(Counter(label.label for label in given), options.keep_case, receipt)
    rivals = defaultdict(list)
    for label in given:
        source = "hint" if options.unverified else label.source
        if (spelling[label.label], source) != (label.label, label.source):
            label = replace(label, label=spelling[label.label], source=source)
        rivals[label.id, source == "hint"].append(label)

    labels, conflicts, notes, repeats = [], [], [], 0
    for (record_id, is_hint), rows in rivals.items():
        deepest = max(rows, key=lambda row: len(row.label))
        if all(within(deepest.label, row.label, options.levels or "") for row in rows):
            labels.append(deepest)
            repeats += len(rows) - 1
        else:
            conflicts += [] if is_hint else rows
            names = choices(dict.fromkeys(row.label for row in rows))
            notes.append(f"Conflict, not imported: {record_id} is labelled {names}.")
    receipt.warnings += capped(notes)
    if repeats:
        receipt.facts.append(f"Merged {counted(repeats, 'repeat')} of the same ID and label.")
    named = {label.id: label.label for label in labels if label.source == "hint"}
    named |= {label.id: label.label for label in labels if label.source != "hint"}
    sequences = {record.id: record.sequence for record in records}
    receipt.warnings += capped(
        [
            "Same sequence, conflicting labels (all kept): "
            f"{some([f'{record} is {quoted(named[record])}' for record in twins])}."
            for twins in twin_conflicts(named, sequences.__getitem__)
        ]
    )
    receipt.classes = dict(Counter(named.values()).most_common())
    return labels, conflicts


def tally(labels: list[GivenLabel]) -> str:
    """Count labels and unverified names, in words."""
    hints = sum(label.source == "hint" for label in labels)
    parts = [counted(len(labels) - hints, "label")] if hints < len(labels) or not hints else []
    return " and ".join([*parts, counted(hints, "unverified name")] if hints else parts)


def _placeholders(names: set[str]) -> set[str]:
    """Find the placeholders, among them the lineages of nothing else, such as `k__; p__`."""
    empty = {name for name in names if ";" in name and all(map(is_placeholder, name.split(";")))}
    return placeholders_among(names) | empty


def _drop_figures(names: dict[str, str], receipt: Receipt) -> None:
    distinct = dict.fromkeys(name for name in names.values() if not is_placeholder(name))
    if bare := without_figures(distinct):
        names.update({text: bare[name] for text, name in names.items() if name in bare})
        each = some([f"{quoted(old)} as {quoted(new)}" for old, new in bare.items()], most=3)
        text = f"Dropped bracketed scores or coordinates, reading {each}. They can be kept."
        receipt.warnings.append(Message(text, "keep_brackets"))
