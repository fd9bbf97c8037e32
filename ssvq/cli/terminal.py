"""What the command line prints."""

from __future__ import annotations

import shutil
import sys
from io import TextIOWrapper
from typing import TYPE_CHECKING, ClassVar

from ssvq.cli.flags.reading import with_flag

if TYPE_CHECKING:
    import pandas as pd
    from tqdm import tqdm

TERMINAL_SECONDS, LOG_SECONDS = 0.5, 30
_BARS = " .:-=+*#%@"


def use_utf8() -> None:
    """Write redirected output as UTF-8, since Windows' default code page lacks most letters."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            encoding = None if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def say(*lines: str, prefix: str = "") -> None:
    """Print messages on standard error, each with the flag of any option that it names."""
    Meter.clear()
    print(prefix + "\n".join(map(with_flag, lines)), file=sys.stderr)


class Meter:
    """A progress callback that draws on standard error: nothing for quick work, little in a log."""

    _bar: ClassVar[tqdm | None] = None
    """The terminal has one line for progress, which all meters share."""

    def __call__(self, stage: str, done: float) -> None:
        """Show that this share of a stage is done."""
        bar = Meter._bar
        if bar is None or bar.desc != stage or done < bar.n:
            from tqdm import tqdm

            self.clear()
            pause = TERMINAL_SECONDS if sys.stderr.isatty() else LOG_SECONDS
            columns, lines = shutil.get_terminal_size()
            bar = Meter._bar = tqdm(
                desc=stage,
                total=1.0,
                initial=done,
                delay=pause,
                mininterval=pause,
                miniters=0,
                leave=False,
                ncols=columns - 1,  # tqdm itself draws nothing where a terminal gives no size
                nrows=lines,
                smoothing=0,
                bar_format="{desc}: {percentage:3.0f}%|{bar}| {remaining} left",
            )
        bar.n = min(done, 1.0)
        bar.update(0)
        if done >= 1:
            self.clear()

    @staticmethod
    def clear() -> None:
        """Wipe the progress line, so that other output starts on a clean one."""
        if Meter._bar is not None:
            Meter._bar.close()
            Meter._bar = None


def curves(table: pd.DataFrame) -> str:
    """Tabulate the error of each method by labels spent, then draw each curve in one line."""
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
