"""Reading sequences that are to be compared with a project's."""

from collections.abc import Sequence
from dataclasses import replace

from ssvq.core import InputError, Kind, Record
from ssvq.io import FileLike, ReadOptions, read_records
from ssvq.io.sequences.kinds import is_surely_nucleotide


def options_for(kind: Kind, options: ReadOptions | None) -> ReadOptions:
    """Return the options that read files as the project's kind.

    Were the kind judged from each file, a sequence's result would depend on the others.
    """
    if not isinstance(options, ReadOptions | None):
        raise InputError(f"The options must be a ReadOptions, not {type(options).__name__}.")
    if kind == "matrix":
        raise InputError(
            "This project was made from your own proximities, so it has no sequences to compare "
            "new ones with. Make a project from proximities that include the new records."
        )
    options = options or ReadOptions()
    if options.values or options.kind not in (None, kind):
        raise InputError(f"The project holds {kind} sequences, and can annotate only those.")
    return replace(options, kind=kind, label_field=None)


def read_new(
    files: FileLike | Sequence[FileLike], options: ReadOptions
) -> tuple[list[Record], list[str]]:
    """Return the records of the files, and warnings about any that were not read as they stand."""
    loaded = read_records(files, options)
    records, warnings = loaded.records.items, list(loaded.receipt.warnings)
    if options.kind == "protein":
        genes = {record.id for record in records if is_surely_nucleotide(record.sequence)}
        if genes and all(record.id in genes or record.set_aside for record in records):
            raise InputError(
                "These are nucleotide sequences, and the project holds proteins. Translate them "
                "first."
            )
        fault = "a nucleotide sequence among proteins"
        records = [
            replace(r, sequence="", set_aside=fault) if r.id in genes else r for r in records
        ]
        warnings += [f"Set aside as nucleotide sequences: {len(genes):,}."] * bool(genes)
    return records, warnings
