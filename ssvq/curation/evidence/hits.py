"""One record seen from another: its label, and how well the two match."""

from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from math import floor
from typing import NamedTuple

from ssvq.core import PEOPLE, InputError, Kind, Record, Scoring
from ssvq.core.support import NoCall
from ssvq.curation.evidence.differences import differences
from ssvq.curation.snapshot import Snapshot
from ssvq.proximity import PairAlignment, align

CHANCE = 0.01
"""An alignment with a higher E-value may be chance."""
PARTIAL = 0.7
"""A match that covers less of either sequence is partial."""
_FLAWS = {NoCall.REPEATS: "low complexity or repeats", NoCall.PARTIAL: "only a short stretch"}


class Aligner(NamedTuple):
    """How a project aligns two records, and its size, on which E-values depend."""

    kind: Kind
    scoring: Scoring
    residues: int

    @classmethod
    def of(cls, view: Snapshot) -> "Aligner":
        """Return the project's aligner."""
        return cls(view.settings.kind, view.settings.scoring, view.records.residues)

    def __call__(self, a: Record, b: Record) -> PairAlignment | None:
        """Align two records. None for own proximities, and for pairs too long to trace."""
        return _alignment(a.sequence, b.sequence, self.kind, self.scoring)


@lru_cache(maxsize=4096)
def _alignment(a: str, b: str, kind: Kind, scoring: Scoring) -> PairAlignment | None:
    try:
        return align(a, b, kind, scoring)
    except InputError:
        return None


@dataclass(frozen=True)
class Hit:
    """A record that another is compared with. The alignment is made when it is first read.

    Attributes
    ----------
    record
        The record that was hit.
    label
        Its class, or "" if it has none.
    source
        Where the class comes from: `curator`, `imported`, `accepted`, `predicted` or `hint`.
        Without a class, `none` or `in audit`.
    dissimilarity
        The figure that the model used, where it was kept.
    """

    record: Record
    label: str
    source: str
    dissimilarity: float | None
    query: Record = field(repr=False)
    aligner: Aligner = field(repr=False)

    @property
    def confirmed(self) -> bool:
        """Whether a person gave the label."""
        return self.source in PEOPLE

    @cached_property
    def alignment(self) -> PairAlignment | None:
        """The query above and this record below; None where there are no sequences to show."""
        return self.aligner(self.query, self.record)

    @property
    def cells(self) -> int:
        """The size of the alignment's table, which its cost is proportional to."""
        return len(self.query.sequence) * len(self.record.sequence)

    @property
    def evalue(self) -> float | None:
        """The E-value over the whole project; None unless the alignment is a local one."""
        return self.alignment.evalue(self.aligner.residues) if self.alignment else None

    @property
    def by_chance(self) -> bool:
        """Whether unrelated sequences could align this well."""
        return self.evalue is not None and self.evalue > CHANCE

    @property
    def by_language_model(self) -> bool:
        """Whether the link rests on the language model, as the alignment shows nothing."""
        linked = self.dissimilarity is not None
        return bool(self.aligner.scoring.language_model) and linked and self.by_chance

    @property
    def partial(self) -> bool:
        """Whether much of either sequence lies outside the match."""
        pair = self.alignment
        return pair is not None and min(pair.a_coverage, pair.b_coverage) < PARTIAL

    @cached_property
    def flaw(self) -> str:
        """Why a significant match may still not be homology; "" if nothing speaks against it."""
        from ssvq.curation.homology import flaw

        if self.evalue is None or self.by_chance:
            return ""
        kind, scoring, _ = self.aligner
        found = flaw(self.query.sequence, self.record.sequence, kind, scoring)
        return _FLAWS.get(found, "partial" * self.partial)

    @property
    def closeness(self) -> float:
        """A figure that is higher for the better of one query's hits."""
        if pair := self.alignment:
            return -pair.score if self.evalue is None else pair.score
        return -(float("inf") if self.dissimilarity is None else self.dissimilarity)

    @cached_property
    def differences(self) -> list[str] | None:
        """What turns this record into the query, such as `G238S`; None unless nearly identical."""
        if self.alignment is None or self.evalue is None or self.by_chance:
            return None
        return differences(self.alignment, self.query.sequence, self.record.sequence)

    @property
    def likeness(self) -> str:
        """The match in a few words, such as "92% identical"."""
        pair = self.alignment
        if pair is None:
            return "" if self.dissimilarity is None else f"dissimilarity {self.dissimilarity:.3g}"
        if self.evalue is None:
            return f"edit distance {pair.score:g}"
        if self.by_chance:
            if self.by_language_model:
                return "linked by the language model, not by alignment"
            return f"no better than chance (E {evalue_words(self.evalue)})"
        if pair.identity == 1:
            whole = pair.a_coverage == pair.b_coverage == 1
            return "the same sequence" if whole else "identical only where aligned"
        return f"{percent(pair.identity)} identical"


def percent(share: float) -> str:
    """Write a share as a percentage that reads 100% only when it is exactly that."""
    if 0.99 < share < 1:
        return f"{floor(share * 1000) / 10:.1f}%"
    return f"{share:.0%}"


def evalue_words(evalue: float) -> str:
    """Write an E-value to one figure, or as a whole number from 1 up."""
    if evalue < 1e-300:
        return "<1e-300"
    return f"{evalue:,.0f}" if evalue >= 1 else f"{evalue:.1g}"


def standing(view: Snapshot, record_id: str) -> tuple[str, str]:
    """Return a record's class and its source, from today's labels and else the model."""
    if record_id in view.blind:
        return "", "in audit"
    if given := view.state.labels.get(record_id):
        return given.label, given.source
    row = view.row(record_id)
    # A model that learnt a label since taken back would only repeat it.
    if row >= 0 and view.model.y[row] < 0 and (name := view.names[view.model.fit.call[row]]):
        return name, "predicted"
    hint = view.state.hints.get(record_id, "")
    return hint, "hint" if hint else "none"


def hit(view: Snapshot, query: Record, other: Record, dissimilarity: float | None = None) -> Hit:
    """Describe one of the project's records as a hit of `query`."""
    return Hit(other, *standing(view, other.id), dissimilarity, query, Aligner.of(view))
