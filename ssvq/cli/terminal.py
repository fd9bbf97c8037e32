"""What the command line prints."""

from __future__ import annotations

import sys
import time
from typing import TYPE_CHECKING

from ssvq.core.progress import Clock

if TYPE_CHECKING:
    import pandas as pd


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
