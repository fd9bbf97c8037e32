"""Numbering an alignment's columns on a reference sequence of the curator's choice."""

import re
from typing import NamedTuple

import numpy as np

from ssvq.core import Indices, InputError, Mask
from ssvq.curation.snapshot import Snapshot
from ssvq.profiles import Profile

_SHORTEST = 10
_MATCHING_BITS = 6.0


class Reference(NamedTuple):
    """A sequence to number positions on."""

    name: str
    sequence: str


def find_reference(view: Snapshot, text: str) -> Reference:
    """Read a record's ID, or else a sequence with or without a FASTA header."""
    try:
        record = view.records[view.records.resolve([text.strip()])[0]]
    except InputError:
        header, letters = re.fullmatch(r"\s*(?:>([^\n]*)\n)?(.*)", text, re.S).groups()  # type: ignore[union-attr]
        sequence = re.sub(r"[\s\d*.-]", "", letters).upper()
        if not re.fullmatch(f"[A-Z]{{{_SHORTEST},}}", sequence):
            raise InputError(
                f"The reference {text.strip()[:40]!r} is neither a record's ID nor one sequence."
            ) from None
        return Reference("".join((header or "").split()[:1]) or "the given sequence", sequence)
    if not record.sequence:
        raise InputError(f"{record.id} has no sequence to number the positions on.")
    return Reference(record.id, record.sequence)


def matching(profile: Profile, sequences: list[str]) -> Mask:
    """Mark the sequences that match a profile better than chance."""
    scores = profile.search(profile.targets(sequences), len(sequences), filters=False)[0]
    return scores > _MATCHING_BITS


def position_names(places: Indices, start: int) -> list[str]:
    """Name each column by the reference's residue in it, where its first residue is `start`.

    Columns that the reference lacks are `238+1`, `238+2` after its residue 238, and `1-2`, `1-1`
    before the first that is aligned.
    """
    filled = np.flatnonzero(places >= 0)
    anchors = filled[(np.searchsorted(filled, np.arange(len(places)), "right") - 1).clip(0)]
    return [
        f"{places[anchor] + start}{f'{column - anchor:+d}' if column != anchor else ''}"
        for column, anchor in enumerate(anchors.tolist())
    ]
