"""Seeing further than alignment: the positions that tell classes apart, and the language model."""

from __future__ import annotations

from contextlib import suppress
from functools import partial
from numbers import Integral
from typing import TYPE_CHECKING

from ssvq.core import InputError, Progress, no_progress
from ssvq.core.arguments import require_type
from ssvq.curation.snapshot import Snapshot
from ssvq.project.base import ProjectBase
from ssvq.proximity import matrices, resolve
from ssvq.proximity.embed.models import DEFAULT_MODEL, LANGUAGE_MODELS, check_model

if TYPE_CHECKING:
    import pandas as pd

    from ssvq.curation.columns.contrast import Residues
    from ssvq.curation.columns.learnt import LearntColumns
    from ssvq.curation.language_offer import Offer

__all__ = ["LANGUAGE_MODELS", "ResiduesMethods", "check_model", "matrices", "resolve", "table_csv"]


class ResiduesMethods(ProjectBase):
    """The positions that tell classes apart, and the offer of a language model."""

    def residues(
        self,
        first: str | None = None,
        second: str | None = None,
        *,
        record: str | None = None,
        reference: str | None = None,
        start: int = 1,
        predicted: bool = False,
        progress: Progress = no_progress,
    ) -> Residues:
        """Find the positions that tell two classes apart, and where a record stands at them.

        Parameters
        ----------
        first, second : str, optional
            The classes. With `record`, one that is left out is the record's likeliest other class.
        record : str, optional
            The ID of a record to set against the classes. It does not count as a member.
        reference : str, optional
            What to number the positions on: a record's ID, or any homologous sequence, plain or
            as FASTA text. By default `record`, or else a full-length member of `first`.
        start : int, optional
            The number of the reference's first residue.
        predicted : bool, optional
            Whether called predictions count as members, beside people's labels.
        progress : callable, optional
            Hears of each stage. The model is first trained, if that is due.

        Returns
        -------
        Residues
            It has a `table` of positions, the most telling first, and `csv()`, `logos()` and
            `summary()`.

        Raises
        ------
        InputError
            If a class, the record or the reference is unknown or does not align with the rest,
            or if the records are neither proteins nor nucleotides.
        """
        from ssvq.curation.columns.choosing import class_pairs
        from ssvq.curation.columns.contrast import Unaligned, contrast
        from ssvq.curation.columns.numbering import find_reference

        for name, text in {"first": first, "second": second, "record": record}.items():
            require_type(name, text, str, "text", optional=True)
        require_type("predicted", predicted, bool, "True or False")
        view = self._numbering_view(reference, start, None, progress)
        record = None if record is None else view.records.resolve([record])[0]
        if record in view.blind:
            raise InputError(f"{record} waits in an audit, so its evidence is hidden.")
        compare = partial(
            contrast,
            view,
            record=record,
            reference=find_reference(view, reference) if reference else None,
            start=start,
            predicted=predicted,
            families=self._learnt_families(view),
            progress=progress,
        )
        # An unlikely candidate may be of another family altogether. Then the next is tried.
        pairs = class_pairs(view, first, second, record)
        for pair in pairs[:-1]:
            with suppress(Unaligned):
                return compare(pair)
        return compare(pairs[-1])

    def learnt_columns(
        self, reference: str | None = None, *, start: int = 1, view: Snapshot | None = None
    ) -> pd.DataFrame:
        """List the alignment columns that the model has learnt to go by.

        Parameters
        ----------
        reference, start
            As for `residues`. By default each family is numbered on a full-length member.
        view : Snapshot, optional
            A snapshot to answer from as it stands. Without one, the model is first trained if
            that is due.

        Returns
        -------
        pandas.DataFrame
            A row for each column: its `family`, which has so many `records`; its `position` and
            `residue` in the `reference`; and its `relevance`. A family's relevances sum to 1. It
            is empty while held-out labels show no gain from learnt columns.

        Raises
        ------
        InputError
            If the reference is unknown, or matches none of the families.
        """
        from ssvq.curation.columns.numbering import find_reference
        from ssvq.curation.columns.relevances import learnt_table

        view = self._numbering_view(reference, start, view, no_progress)
        chosen = find_reference(view, reference) if reference else None
        return learnt_table(view, self._learnt_families(view), chosen, start)

    def language_offer(self, view: Snapshot | None = None) -> Offer | None:
        """Suggest a language model, if many of the proteins have no significant hit.

        Parameters
        ----------
        view : Snapshot, optional
            By default, the project as it stands. Nothing is trained or downloaded.

        Returns
        -------
        Offer or None
            The `model` to choose, the share of `unmatched` records, and a `text` with the size
            of the download and the time that it takes. None before the records are compared.
        """
        from ssvq.curation.language_offer import may_offer, offer, unmatched_share

        seen = view or self.snapshot()
        if not may_offer(seen):
            return None
        share = self._keep(("unmatched", seen.settings.comparison), lambda: unmatched_share(seen))
        return offer(seen, share, DEFAULT_MODEL, self.compute.workers)

    def language_cost(self, model: str) -> str:
        """Say what one of the named language models would download, and how long it would take."""
        from ssvq.curation.language_offer import cost_words

        if not isinstance(model, str) or model not in LANGUAGE_MODELS:
            raise InputError(f"The model is {' or '.join(LANGUAGE_MODELS)}, not {model!r}.")
        return cost_words(self.snapshot(model=False), model, self.compute.workers)

    def _numbering_view(
        self, reference: str | None, start: int, view: Snapshot | None, progress: Progress
    ) -> Snapshot:
        require_type("reference", reference, str, "an ID or a sequence, as text", optional=True)
        require_type("start", start, Integral, "a whole number")
        require_type("view", view, Snapshot, "a snapshot", optional=True)
        if view is None and self.snapshot().stale:
            self._trainer.train(self.compute, progress)
        return view or self.snapshot()

    def _learnt_families(self, view: Snapshot) -> list[LearntColumns]:
        from ssvq.curation.columns.learnt import load_learnt

        return load_learnt(self._cache, view.result) if view.result else []


def table_csv(table: pd.DataFrame) -> bytes:
    """Return a table as a CSV file, in which no text can run as a formula."""
    from ssvq.io.export.spreadsheets import to_csv

    return to_csv(table)
