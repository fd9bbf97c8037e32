"""Records and classes as the app lists them, without the predictions that an audit is testing."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ssvq.core import Record, levels
from ssvq.io.labels.placeholders import is_placeholder

if TYPE_CHECKING:
    import pandas as pd

    from ssvq.curation.snapshot import Snapshot

_COLUMNS = [
    "id",
    "label",
    "source",
    "predicted_label",
    "probability",
    "no_call_reason",
    "confidence",
    "credibility",
    "description",
]


def blind_overview(view: Snapshot) -> pd.DataFrame:
    """Return every record's label or prediction, in input order."""
    from ssvq.curation.overview import overview

    def make() -> pd.DataFrame:
        table = overview(view).copy()
        hidden = table["id"].isin(view.blind)
        table.loc[hidden, ["label", "predicted_label", "prediction_set", "no_call_reason"]] = ""
        table.loc[hidden, ["probability", "confidence", "credibility"]] = None
        table.loc[hidden, ["source", "in_set_b"]] = ["in audit", False]
        return table

    return view.keep("blind overview", make).copy(deep=False)


def record_rows(view: Snapshot, ids: Sequence[str]) -> pd.DataFrame:
    """Return a row for each of these records. If any is put aside, `status` comes second."""
    from ssvq.curation.export.table import status

    positions = [view.records.position[record] for record in ids]
    rows = blind_overview(view).iloc[positions][_COLUMNS]
    standing = [status(view.state, view.records.items[at]) for at in positions]
    if any(standing):
        rows.insert(1, "status", standing)
    return rows


def found_rows(view: Snapshot, query: str) -> pd.DataFrame:
    """Return the rows of the records that match a query. The last query's rows are kept."""
    last: dict[str, pd.DataFrame] = view.keep("found rows", dict)
    if (rows := last.get(query)) is None:
        last.clear()
        rows = last[query] = record_rows(view, view.find(query))
    return rows


def header_name(record: Record) -> str:
    """Return the name in a record's header, unless it only says that nothing is known."""
    name = record.extra.get("name", "")
    return "" if is_placeholder(name) else name


def class_options(view: Snapshot) -> list[tuple[str, str]]:
    """Return every name that is a known answer, from A to Z, each with a few words about it.

    Besides the classes, these are the levels above them and the names that only hints have.
    """
    state, separator = view.state, view.settings.levels
    about = {name: f"{count:,} labelled" for name, count in state.sizes.items()}
    for name, count in Counter(state.hints.values()).items():
        about.setdefault(name, f"{count:,} unverified")
    for name in list(about):
        for above in levels.ancestors(name, separator):
            about[above] = "somewhere below here"
    return sorted(about.items(), key=lambda option: option[0].casefold())
