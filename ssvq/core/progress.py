"""How long work reports on itself."""

import time
from collections.abc import Callable

Progress = Callable[[str, float], None]
"""Called with the stage, in a curator's words, and the finished share of it (0 to 1)."""


def no_progress(stage: str, done: float) -> None:
    """Ignore progress: the default callback."""


def part_of(progress: Progress, start: float, end: float) -> Progress:
    """Return a callback for work that takes a stage from one share to another."""
    return lambda stage, done: progress(stage, float(start + (end - start) * done))


class Clock:
    """Estimates the time left in a stage from its pace since it was first heard of."""

    def __init__(self) -> None:
        self._stage, self._began, self._first = "", 0.0, 0.0

    def words(self, stage: str, done: float) -> str:
        """Describe the stage, with the time left once that can be told."""
        now = time.monotonic()
        if stage != self._stage or done < self._first:
            self._stage, self._began, self._first = stage, now, done
        if done <= self._first or now - self._began < 1:
            return stage
        left = (now - self._began) * (1 - done) / (done - self._first)
        return f"{stage}: {done:.0%}, {duration(left)} left"


def duration(seconds: float) -> str:
    """Put a rough length of time into words."""
    return f"about {seconds / 60:.0f} min" if seconds > 90 else f"about {max(seconds, 1):.0f} s"
