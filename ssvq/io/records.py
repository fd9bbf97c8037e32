"""Reading files into records, and the rules for adding them to a project."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from ssvq.core import GivenLabel, InputError, Kind, Record, Records
from ssvq.core.errors import Message
from ssvq.io import limits
from ssvq.io.files import File, FileLike, load
from ssvq.io.labels import lineages
from ssvq.io.labels.fields import field_labels
from ssvq.io.matrices.forms import read_given
from ssvq.io.options import ReadOptions
from ssvq.io.packed import unpack
from ssvq.io.receipt import Receipt, asking, capped, counted, refuse, some
from ssvq.io.sequences.entries import Entry
from ssvq.io.sequences.kinds import NOT_A_BASE, NOT_A_STEP, is_surely_nucleotide
from ssvq.io.sequences.parts import Part, blemishes, read_archive, read_part
from ssvq.io.sequences.residues import CleanedSequence
from ssvq.io.tables.columns import column_key


class Loaded(NamedTuple):
    """What `read_records` found."""

    records: Records
    labels: list[GivenLabel]
    """Those asked for by `ReadOptions.label_field`."""
    receipt: Receipt
    inputs: list[tuple[str, str]]
    """Each file's name and SHA-256."""


def read_records(
    files: FileLike | Sequence[FileLike], options: ReadOptions | None = None
) -> Loaded:
    """Read files of sequences, or one file of proximities, without making a project.

    Parameters
    ----------
    files : path, File, or a list of them
        Each is recognised by its content, and may be compressed or an archive.
    options : ReadOptions, optional
        What the reader is not to judge for itself.

    Returns
    -------
    Loaded
        The `records`, their `labels`, a `receipt`, and the checksums of the `inputs`.

    Raises
    ------
    InputError
        With the problems of all the files.
    """
    options = with_lineage_levels(ReadOptions() if options is None else options)
    several = isinstance(files, Iterable) and not isinstance(files, str | bytes)
    given: list[FileLike] = list(files) if several else [files]  # type: ignore[arg-type, list-item]
    if not given:
        raise InputError("No file was given.")
    receipt = Receipt()
    inputs: list[tuple[str, str]] = []
    if options.values or options.kind == "matrix":
        members = [member for file in given[:2] for member in _open(file, inputs)]
        if len(members) > 1:
            raise InputError("Your own proximities must come as one file, without sequences.")
        records = read_given(members[0], options, receipt)
        every = records.items
    else:
        kind, entries, every = _read_sequences(given, options, receipt, inputs)
        records = Records(kind, _distinct(entries, every, receipt))
    return Loaded(records, field_labels(every, options, receipt), receipt, inputs)


def with_lineage_levels(options: ReadOptions) -> ReadOptions:
    """Make lineages a hierarchy unless told otherwise, or a genus would be its family's rival."""
    if not isinstance(options, ReadOptions):
        raise InputError(f"The options must be an ssvq.ReadOptions, not {type(options).__name__}.")
    if options.levels is None and column_key(options.label_field or "") == lineages.LINEAGE:
        return replace(options, levels=lineages.SEPARATOR)
    return options


def merge(
    existing: Records, new: Records, receipt: Receipt, replacing: bool = False
) -> tuple[list[Record], list[Record]]:
    """Return the records that a project does not have yet, and those that replace its own.

    A record that was set aside gives way to a usable one. Others do only with `replacing`.
    """
    if "matrix" in (existing.kind, new.kind):
        raise InputError(
            "A project made from your own proximities cannot grow, nor be mixed with sequences. "
            "Start a new project."
        )
    if existing.kind != new.kind:
        raise asking(
            "kind",
            f"The project holds {existing.kind} sequences, but these look like {new.kind} "
            "sequences. Start a new project or, if that is misjudged, choose the kind.",
        )
    known = {record.id: record for record in existing.items}
    fresh = [record for record in new.items if record.id not in known]
    limits.check_count("The project", len(known) + len(fresh), limits.RECORDS, "records")
    # A damaged copy replaces nothing. The receipt names it among those set aside.
    changed = [
        replace(
            record,
            extra=old.extra | record.extra,
            description=record.description or old.description,
        )
        for record in new.items
        if (old := known.get(record.id)) and record.sequence not in ("", old.sequence)
    ]
    refuse(
        [
            Message(
                f"Record {record.id} is already in the project with a different sequence. "
                "Rename it, or have it replace that one.",
                "replace",
            )
            for record in changed
            if not (replacing or known[record.id].set_aside)
        ]
    )
    if repeated := len(new.items) - len(fresh) - len(changed):
        receipt.facts.append(f"Already in the project: {counted(repeated, 'record')}.")
    return fresh, changed


def _open(file: FileLike, inputs: list[tuple[str, str]]) -> list[File]:
    file = load(file)
    inputs.append(file.provenance)
    return unpack(file)


def _read_sequences(
    files: list[FileLike], options: ReadOptions, receipt: Receipt, inputs: list[tuple[str, str]]
) -> tuple[Kind, list[Entry], list[Record]]:
    parts: list[Part] = []
    problems: list[str] = []
    for given in files:
        try:
            members = _open(given, inputs)
            if len(members) > 1:
                parts += read_archive(inputs[-1][0], members, options, receipt)
            else:
                parts.append(read_part(members[0], options, receipt))
        except InputError as error:
            problems += error.args
            continue
        count = sum(len(part.entries) for part in parts)
        limits.check_count(inputs[-1][0], count, limits.RECORDS, "records")
    kinds: dict[Kind, list[str]] = {
        part.kind: [p.name for p in parts if p.kind == part.kind] for part in parts if part.kind
    }
    if len(kinds) > 1:
        each = "; ".join(f"{kind} in {some(names)}" for kind, names in kinds.items())
        advice = "Load them into separate projects or, if that is misjudged, choose the kind."
        problems.append(
            Message(f"The files hold different kinds of sequence: {each}. {advice}", "kind")
        )
    if problems:
        raise InputError(*problems)

    kind: Kind = next(iter(kinds), "protein")
    summaries = [f"{p.name}: {counted(len(p.entries), 'record')} ({p.form})." for p in parts]
    judged = Message(f"Kind: {kind} (judged from the letters).", "kind")
    receipt.facts[:0] = [
        *capped(summaries),
        f"Kind: {kind} (as chosen)." if options.kind else judged,
    ]
    pairs = [pair for part in parts for pair in zip(part.entries, part.residues, strict=True)]
    if kind in ("protein", "nucleotide"):
        repairs = Counter(repair for _, found in pairs for repair in found.repairs)
        receipt.facts += [f"In {counted(n, 'record')}: {repair}." for repair, n in repairs.items()]
        receipt.warnings += blemishes(parts, kind)
    return kind, [entry for entry, _ in pairs], [_record(*pair, kind, options) for pair in pairs]


def _record(entry: Entry, residues: CleanedSequence, kind: Kind, options: ReadOptions) -> Record:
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
