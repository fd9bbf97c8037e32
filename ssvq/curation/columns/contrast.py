"""The positions that tell two classes apart, and where a record stands at them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ssvq.core import Floats, InputError, Kind, Progress, Record
from ssvq.curation.columns.choosing import class_members
from ssvq.curation.columns.learnt import LearntColumns
from ssvq.curation.columns.numbering import Reference, matching, position_names
from ssvq.curation.columns.relevances import relevance_by_residue
from ssvq.curation.snapshot import Snapshot
from ssvq.figures.stacked_logos import stacked_logos
from ssvq.io.export.spreadsheets import to_csv
from ssvq.learn.columns import residues
from ssvq.learn.columns.telling import separate
from ssvq.profiles import KINDS, Alignment, build_profile

STAGE = "Aligning the two classes"
_SEEDS = 80
_LEAST_SEPARATION = 0.02
_SIGNIFICANT = 0.05
_CLEAR_SIDE = 0.1
"""A residue sides with a class if it is this much nearer to its residues than to the other's."""


class Unaligned(InputError):
    """Two classes are not homologous enough to share columns."""


@dataclass(frozen=True)
class Residues:
    """The positions that tell two classes apart."""

    classes: tuple[str, str]
    reference: str
    """The name of the sequence that the positions are numbered on."""
    record: str | None
    table: pd.DataFrame
    """A row for each position, the most telling first. Its index is the alignment's column."""
    rows: tuple[list[str], list[str]]
    """Each class's aligned members."""
    record_row: str
    left_out: int
    """The members that do not align with the rest."""
    kind: Kind

    @property
    def telling(self) -> pd.DataFrame:
        """The rows that are significant; or else those with half the best separation or more."""
        significant = self.table["p_value"] <= _SIGNIFICANT
        separation = self.table["separation"]
        return self.table[significant if significant.any() else separation >= separation.max() / 2]

    def csv(self) -> bytes:
        """Return the table as a CSV file, with the classes and the reference in every row."""
        about = {"first_class": self.classes[0], "second_class": self.classes[1]}
        return to_csv(self.table.assign(**about, reference=self.reference))

    def logos(self, count: int = 20) -> str:
        """Draw the classes' logos as one SVG, over the first `count` positions of the table.

        The `telling` ones are shaded.
        """
        shown = self.table.head(count).sort_index()
        if shown.empty:
            raise InputError("No position tells these classes apart, so there is no logo.")
        named = dict(zip(self.classes, self.rows, strict=True))
        if self.record:
            named[f"Record {self.record}"] = [self.record_row]
        cut = {
            name: ["".join(row[column] for column in shown.index) for row in rows]
            for name, rows in named.items()
        }
        marked = np.flatnonzero(shown.index.isin(self.telling.index)).tolist()
        return stacked_logos(cut, self.kind, shown["position"].tolist(), marked)

    def summary(self) -> str:
        """Say in a few sentences what was compared, and how the record stands."""
        (first, second), sizes = self.classes, [len(rows) for rows in self.rows]
        words = [
            f"Members compared: {sizes[0]:,} of {first} and {sizes[1]:,} of {second}.",
            f"Positions are numbered on {self.reference}.",
        ]
        if self.left_out:
            words.append(f"Left out, as they do not align with the rest: {self.left_out:,}.")
        if self.table.empty:
            return " ".join([*words, "No position tells the classes apart."])
        if self.table["p_value"].min() > _SIGNIFICANT:
            words.append("With these members, any of the differences could be chance.")
        positions = self.telling["position"].tolist()
        more = f" and {len(positions) - 10:,} more" * (len(positions) > 10)
        words.append(f"Most telling: {', '.join(positions[:10])}{more}.")
        if self.record:
            sides = self.telling["sides_with"]
            words.append(
                f"Of these, {self.record} sides with {first} at "
                f"{(sides == first).sum()} and with {second} at {(sides == second).sum()}."
            )
        return " ".join(words)


def contrast(
    view: Snapshot,
    classes: tuple[str, str],
    *,
    record: str | None,
    reference: Reference | None,
    start: int,
    predicted: bool,
    families: Sequence[LearntColumns],
    progress: Progress,
) -> Residues:
    """Align two classes' members, and rank the columns. The record has no say in the ranking."""
    kind = view.settings.kind
    if kind not in KINDS:
        raise InputError("Only proteins and nucleotides have residues to compare.")
    sides = [class_members(view, name, predicted, record) for name in classes]
    asked = _usable_record(view, record) if record else None
    reference = reference or asked
    extra = [each for each in (reference, asked) if each]
    aligned, kept = _align(sides, extra, classes, kind, progress)
    count, first = len(kept[0]) + len(kept[1]), len(kept[0])
    own = count if reference else int((aligned.places[:first] >= 0).sum(axis=1).argmax())
    reference = reference or Reference(kept[0][own].id, kept[0][own].sequence)

    rows = aligned.rows
    points, letters = _points(aligned, count, kind), aligned.residues
    found = separate(points[:count], np.arange(count) < first)
    table = pd.DataFrame(
        {
            "position": position_names(aligned.places[own], start),
            "residue": list(rows[own]),
            "separation": found.separation.astype(float).round(3),
            "p_value": found.p_value.round(3),
            "first_residues": _commonest(letters[:first]),
            "second_residues": _commonest(letters[first:count]),
        }
    )
    if asked:
        apart = ((points[:count] - points[-1]) ** 2).sum(axis=2)
        lead = apart[first:].mean(axis=0) - apart[:first].mean(axis=0)
        lead *= _inside(aligned)[-1]
        table["record_residue"] = list(rows[-1])
        table["sides_with"] = np.select([lead > _CLEAR_SIDE, lead < -_CLEAR_SIDE], classes, "")
    ids = [member.id for member in chain(*kept)]
    if (relevance := relevance_by_residue(view, families, ids, reference.sequence)) is not None:
        table["relevance"] = np.append(relevance, np.nan)[aligned.places[own]].round(4)
    table = table[table["separation"] >= _LEAST_SEPARATION]
    return Residues(
        classes,
        reference.name,
        record,
        table.sort_values("separation", ascending=False, kind="stable"),
        (rows[:first], rows[first:count]),
        rows[-1] if record else "",
        sum(map(len, sides)) - count,
        kind,
    )


def _usable_record(view: Snapshot, record: str) -> Reference:
    """Return a record that can be aligned."""
    found = view.records[record]
    if found.set_aside:
        raise InputError(f"{record} was set aside: {found.set_aside}")
    return Reference(record, found.sequence)


def _align(
    sides: list[list[Record]],
    extra: list[Reference],
    classes: tuple[str, str],
    kind: Kind,
    progress: Progress,
) -> tuple[Alignment, list[list[Record]]]:
    """Align the members that match the two classes' profile, and then the extra sequences."""
    seeds = [member.sequence for member in chain(*zip_longest(*sides)) if member][:_SEEDS]
    progress(STAGE, 0.0)
    profile = build_profile(seeds, kind)
    progress(STAGE, 0.4)
    # Nucleotides are numbered and shown on the reference's strand.
    strand = extra[0].sequence if extra else seeds[0]
    if profile.other_strand([strand])[0] and matching(profile, [strand])[0]:
        profile = build_profile([strand, *seeds], kind, start=0)
    matches = (matching(profile, [member.sequence for member in side]) for side in sides)
    kept = [[side[at] for at in np.flatnonzero(m)] for side, m in zip(sides, matches, strict=True)]
    if not all(kept):
        raise Unaligned(
            f"{classes[0]} and {classes[1]} do not align with each other, so they have no "
            "positions in common to compare."
        )
    for each in extra:
        if not matching(profile, [each.sequence])[0]:
            raise InputError(f"{each.name} does not align with {classes[0]} and {classes[1]}.")
    sequences = [member.sequence for member in chain(*kept)] + [each.sequence for each in extra]
    progress(STAGE, 0.8)
    return profile.align(sequences), kept


def _inside(aligned: Alignment) -> NDArray[np.bool_]:
    """Mark each row's columns from its first residue to its last."""
    filled = aligned.places >= 0
    return (filled.cumsum(axis=1) > 0) & (filled[:, ::-1].cumsum(axis=1)[:, ::-1] > 0)


def _points(aligned: Alignment, members: int, kind: Kind) -> Floats:
    """Return (rows, columns, dimensions). Beyond a fragment's ends stands the members' mean."""
    letters, known = aligned.residues, _inside(aligned)
    if kind == "protein":
        points = residues.points()[residues.encode(letters)]
        known &= letters != ord("X")
    else:
        letters = np.where(letters == ord("U"), ord("T"), letters)
        points = (letters[..., None] == list(b"ACGT-")) * np.float32(0.5**0.5)
        known &= points.any(axis=2)
    weights = known[:members, :, None]
    mean = (points[:members] * weights).sum(axis=0) / weights.sum(axis=0).clip(1)
    return np.where(known[..., None], points, mean.astype(np.float32))


def _commonest(letters: NDArray[np.uint8]) -> list[str]:
    """Describe each column by up to three letters and their shares, as in `G 80%, A 20%`."""
    return [
        ", ".join(
            f"{'gap' if code == ord('-') else chr(code)} {count / len(column):.0%}"
            for code, count in Counter(column).most_common(3)
        )
        for column in letters.T.tolist()
    ]
