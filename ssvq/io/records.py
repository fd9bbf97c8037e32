"""Reading files into records, and the rules for adding them to a project."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple, get_args

from ssvq.core import GivenLabel, InputError, Kind, Record, Records
from ssvq.io import limits
from ssvq.io.files import File, FileLike, expand, load
from ssvq.io.labels.spellings import settle
from ssvq.io.matrices.forms import read_given
from ssvq.io.options import ReadOptions
from ssvq.io.receipt import Receipt, capped, choices, counted, quoted, refuse, some
from ssvq.io.sequences.entries import Entry
from ssvq.io.sequences.formats import read_entries
from ssvq.io.sequences.kinds import NOT_A_BASE, NOT_A_STEP, is_surely_nucleotide, judge
from ssvq.io.sequences.residues import Residues, read_residues
from ssvq.io.tables.columns import column_key, imported_name


class Loaded(NamedTuple):
    records: Records
    labels: list[GivenLabel]
    """Those asked for by `ReadOptions.label_field`."""
    receipt: Receipt
    inputs: list[tuple[str, str]]
    """Each file's name and SHA-256."""


def read_records(
    files: FileLike | Sequence[FileLike], options: ReadOptions | None = None
) -> Loaded:
    """Read all the files, or raise an `InputError` that lists the problems of them all."""
    options = options or ReadOptions()
    files = [files] if isinstance(files, FileLike) else list(files)
    if not files:
        raise InputError("No file was given.")
    if options.kind not in (None, *get_args(Kind)):
        raise InputError(f"The kind must be one of {some(get_args(Kind))}.")
    receipt = Receipt()
    inputs: list[tuple[str, str]] = []
    if options.values or options.kind == "matrix":
        if len(files) > 1:
            raise InputError("Your own proximities must come as one file, without sequences.")
        records = read_given(_open(files[0], inputs), options, receipt)
        every = records.items
    else:
        kind, entries, every = _read_sequences(files, options, receipt, inputs)
        records = Records(kind, _distinct(entries, every, receipt))
    return Loaded(records, _field_labels(every, options.label_field, receipt), receipt, inputs)


def merge(existing: Records, new: Records) -> tuple[list[Record], list[str]]:
    """The records that a project does not have yet, and notes on the others."""
    if "matrix" in (existing.kind, new.kind):
        raise InputError(
            "A project made from your own proximities cannot grow, nor be mixed with sequences. "
            "Start a new project."
        )
    if existing.kind != new.kind:
        raise InputError(
            f"The project holds {existing.kind} sequences, but these look like {new.kind} "
            "sequences. Start a new project or, if that is misjudged, choose the kind (--kind)."
        )
    known = {record.id: record for record in existing.items}
    repeated = [record for record in new.items if record.id in known]
    refuse(
        [
            f"Record {record.id} is already in the project with a different sequence."
            for record in repeated
            if not _same(record, known[record.id])
        ]
    )
    fresh = [record for record in new.items if record.id not in known]
    limits.check_count("The project", len(known) + len(fresh), limits.RECORDS, "records")
    notes = [f"Added {counted(len(fresh), 'record')}."]
    if repeated:
        notes.append(f"Already in the project: {counted(len(repeated), 'record')}.")
    return fresh, notes


def _open(file: FileLike, inputs: list[tuple[str, str]]) -> File:
    file = load(file)
    inputs.append((file.name, hashlib.sha256(file.data).hexdigest()))
    return expand(file)


def _read_sequences(
    files: list[FileLike], options: ReadOptions, receipt: Receipt, inputs: list[tuple[str, str]]
) -> tuple[Kind, list[Entry], list[Record]]:
    entries: list[Entry] = []
    residues: list[Residues] = []
    kinds: dict[Kind, list[str]] = {}
    problems: list[str] = []
    summaries = []
    for given in files:
        try:
            file = _open(given, inputs)
            form, found = read_entries(file, options, receipt)
            _check_sizes(file.name, found)
            cleaned = [read_residues(entry.text) for entry in found]
            if kind := options.kind or judge(found, cleaned):
                kinds.setdefault(kind, []).append(file.name)
        except InputError as error:
            problems += error.args
            continue
        summaries.append(f"{file.name}: {counted(len(found), 'record')} ({form}).")
        entries += found
        residues += cleaned
        limits.check_count(file.name, len(entries), limits.RECORDS, "records")
    if len(kinds) > 1:
        each = "; ".join(f"{kind} in {some(names)}" for kind, names in kinds.items())
        problems.append(
            f"The files hold different kinds of sequence: {each}. Load them into separate "
            "projects or, if that is misjudged, choose the kind (--kind)."
        )
    if problems:
        raise InputError(*problems)

    kind = next(iter(kinds), "protein")
    how = "as chosen" if options.kind else "judged from the letters; --kind overrides it"
    receipt.facts[:0] = [*capped(summaries), f"Kind: {kind} ({how})."]
    if kind in ("protein", "nucleotide"):
        repairs = Counter(repair for found in residues for repair in found.repairs)
        receipt.facts += [f"In {counted(n, 'record')}: {repair}." for repair, n in repairs.items()]
    records = [_record(*pair, kind, options) for pair in zip(entries, residues, strict=True)]
    return kind, entries, records


def _check_sizes(name: str, entries: list[Entry]) -> None:
    if not entries:
        raise InputError(f"{name}: holds no records.")
    limit = limits.SEQUENCE_LENGTH
    refuse(
        [
            f"{entry.place}: longer than the limit of {limit:,} letters."
            for entry in entries
            if len(entry.text) > limit and _letters(entry.text) > limit
        ]
    )


def _letters(text: str) -> int:
    """The length without layout. Digits count unless spaces mark them as position numbers."""
    return len(text) - sum(map(text.count, " \n0123456789" if " " in text else "\n"))


def _record(entry: Entry, residues: Residues, kind: Kind, options: ReadOptions) -> Record:
    sequence, original, _, fault = residues
    if kind in ("chromosome", "string"):
        sequence = original = entry.text.replace("\n", "")
        fault = "" if sequence else "no sequence"
    if kind == "chromosome" and (foreign := NOT_A_STEP.search(sequence)):
        fault = f"{foreign[0]!r} at position {foreign.end()} is not a chromosome symbol"
    elif kind == "nucleotide" and (foreign := NOT_A_BASE.search(sequence)):
        fault = f"{foreign[0]!r} at position {foreign.end()} is not a nucleotide"
    elif kind == "protein" and not options.kind and is_surely_nucleotide(sequence):
        fault = "a nucleotide sequence among proteins"
    sequence = "" if fault else sequence
    return Record(entry.id, entry.description, sequence, original, entry.extra, fault)


def _same(a: Record, b: Record) -> bool:
    return a.sequence == b.sequence if a.sequence and b.sequence else a.original == b.original


def _distinct(entries: list[Entry], records: list[Record], receipt: Receipt) -> list[Record]:
    first: dict[str, tuple[Entry, Record]] = {}
    problems, merged = [], []
    for entry, record in zip(entries, records, strict=True):
        earlier, kept = first.setdefault(record.id, (entry, record))
        if kept is record:
            continue
        if _same(record, kept):
            merged.append(record.id)
        else:
            problems.append(
                f"{entry.place}: this ID has a different sequence in {earlier.file}, "
                f"line {earlier.line}. Rename or remove one."
            )
    refuse(problems)
    aside = [
        (entry.place, record.set_aside) for entry, record in first.values() if record.set_aside
    ]
    if len(aside) == len(first):
        refuse([f"{place}: {cause}." for place, cause in aside])
    receipt.warnings += capped([f"Set aside: {place}: {cause}." for place, cause in aside])
    if merged:
        repeats = counted(len(merged), "repeat")
        receipt.facts.append(f"Merged {repeats} of the same ID and sequence: {some(merged)}.")
    distinct = [record for _, record in first.values()]
    sequences = [record.sequence for record in distinct if record.sequence]
    if twins := len(sequences) - len(set(sequences)):
        receipt.facts.append(f"Kept {counted(twins, 'record')} with the sequence of another ID.")
    return distinct


def _field_labels(records: list[Record], field: str | None, receipt: Receipt) -> list[GivenLabel]:
    offered = list(dict.fromkeys(name for record in records for name in record.extra))
    if field is None:
        if offered:
            receipt.facts.append(
                f"Fields that can give labels (--label-field): {choices(offered)}."
            )
        return []
    keys = column_key(field), column_key(imported_name(field))
    found = [field] if field in offered else [name for name in offered if column_key(name) in keys]
    if len(found) != 1:
        others = f"The fields are {choices(offered)}." if offered else "The records have none."
        raise InputError(f"No single header field or column is called {quoted(field)}. {others}")
    if found[0] == imported_name("label") and any(
        record.extra.get(imported_name("source")) in ("predicted", "accepted") for record in records
    ):
        raise InputError(
            f"Some labels in {quoted(field)} are predictions. Load the file as a label table "
            "(--labels), which leaves them out."
        )
    given = [GivenLabel(record.id, record.extra.get(found[0], "")) for record in records]
    labels, _ = settle([label for label in given if label.label], records, receipt)
    receipt.facts.append(f"Took {counted(len(labels), 'label')} from {quoted(found[0])}.")
    return labels
