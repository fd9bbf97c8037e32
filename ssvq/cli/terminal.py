"""What the command line prints."""

from __future__ import annotations

import sys
import time
from collections import Counter
from typing import TYPE_CHECKING

from ssvq.core.progress import Clock

if TYPE_CHECKING:
    import pandas as pd

    from ssvq.project import Project

_BARS = " .:-=+*#%@"


def say(*lines: str) -> None:
    print(*lines, sep="\n", file=sys.stderr)


class Meter:
    """Progress on standard error: nothing for quick work, and little in a log file."""

    def __init__(self) -> None:
        self._clock, self._shown = Clock(), time.monotonic()
        self._pause, self._end = (1, "\r") if sys.stderr.isatty() else (30, "\n")

    def __call__(self, stage: str, done: float) -> None:
        words = self._clock.words(stage, done)
        if time.monotonic() - self._shown > self._pause:
            self._shown = time.monotonic()
            print(f"{words:<70}", end=self._end, file=sys.stderr, flush=True)


def curves(table: pd.DataFrame) -> str:
    """The error of each method by labels spent, then each curve in one line."""
    errors = 100 * table.pivot(index="labels", columns="method", values="error")
    errors = errors[table["method"].unique()]
    heights = ((errors / (errors.max().max() or 1)) ** 0.5 * (len(_BARS) - 1)).round().astype(int)
    width = max(map(len, errors.columns))
    return "\n".join(
        [
            "Error (%) over all records with a known answer",
            errors.reset_index().to_string(index=False, float_format="%.1f"),
            "",
            *(f"{name:>{width}} |{''.join(_BARS[h] for h in heights[name])}|" for name in heights),
        ]
    )


def status_lines(project: Project) -> list[str]:
    from ssvq.curation.quality import audit, checks

    view = project.snapshot()
    settings, state = view.settings, view.state
    sources = Counter(event.source for event in state.labels.values())
    aside = sum(bool(record.set_aside) for record in view.records.items)
    lines = [
        f"Project: {settings.name}",
        f"Records: {len(view.records.items):,} ({settings.kind}); {aside:,} set aside, "
        f"{len(state.excluded):,} excluded, {len(state.parked):,} parked",
        f"Labels: {len(state.labels):,} in {len(state.classes):,} classes; {sources['curator']:,} "
        f"by curators, {sources['imported']:,} imported, {sources['accepted']:,} accepted",
        f"Steps: {state.revision:,}",
    ]
    if view.result is None:
        lines.append("Model: none yet; `ssvq next` trains one")
    else:
        age = "up to date" if not view.stale else "behind; `ssvq next` retrains it"
        lines.append(f"Model: {settings.model}, {age}; {view.model.fit.in_set_b.sum():,} in set B")
        lines.append(f"Advice: {audit.advice(view, project.rounds())}")
    for record, proposals in state.conflicts.items():
        held = repr(state.labels[record].label) if record in state.labels else "no label"
        others = ", ".join(repr(event.label) for event in proposals)
        lines.append(f"Conflict: {record} has {held}; imported: {others}")
    if twins := checks.split_twins(view):
        lines.append(f"Same sequence, different labels: {', '.join(twins)}")
    return lines
