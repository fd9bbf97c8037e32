"""How the scale benchmarks measure: a command's time and memory, and a search's recall."""

import subprocess
import sys
import time
from typing import NamedTuple

import numpy as np

from ssvq.core import Record, Records, Scoring
from ssvq.proximity import compare
from ssvq.proximity.alignment.encoding import encode
from ssvq.proximity.alignment.engines import score_tile, self_scores
from ssvq.proximity.alignment.significance import karlin_altschul
from ssvq.proximity.dissimilarity import Dissimilarity

SPARSE = Scoring(search="neighbours")
LISTED = 30
"""The neighbours that a search may list for a record."""
# A child's peak starts at its parent's, so a small process starts the command and reports on it.
LAUNCHER = """
import resource, subprocess, sys
status = subprocess.run(sys.argv[1:]).returncode
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss * (1 if sys.platform == "darwin" else 1024))
sys.exit(status)
"""


class Cost(NamedTuple):
    cpu: float
    wall: float
    gigabytes: float
    output: str = ""

    def then(self, other):
        """The cost of this command and then another."""
        peak = max(self.gigabytes, other.gigabytes)
        return Cost(self.cpu + other.cpu, self.wall + other.wall, peak, other.output)

    def __str__(self):
        return f"{self.cpu:.1f} / {self.wall:.1f} s, {self.gigabytes:.2f} GB"


def run(*command):
    """Run a command in a process of its own."""
    start = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-c", LAUNCHER, *map(str, command)], capture_output=True, text=True
    )
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stderr}")
    *lines, last = done.stdout.splitlines()
    cpu, peak = map(float, last.split())
    return Cost(cpu, time.perf_counter() - start, peak / 1e9, "\n".join(lines))


def ssvq(*words):
    return run(sys.executable, "-m", "ssvq", *words)


def python(code, *arguments):
    return run(sys.executable, "-c", code, *arguments)


class Truth:
    """The ten best partners of a sample of records, from exact scores against all."""

    def __init__(self, sequences, rows, kind="protein", scoring=SPARSE):
        """`rows` are the records to sample, or how many to draw."""
        self._records = Records(kind, [Record(str(k), sequence=s) for k, s in enumerate(sequences)])
        self._scoring = scoring
        encoded, everyone = encode(sequences, kind, scoring), np.arange(len(sequences))
        drawn = isinstance(rows, int)
        self._rows = np.random.default_rng(0).choice(everyone, rows, False) if drawn else rows
        scores = score_tile(encoded, self._rows, everyone)
        distances = Dissimilarity(encoded, self_scores(encoded))(
            scores, self._rows[:, None], everyone
        )
        self._counts = everyone != self._rows[:, None]
        if not encoded.edit:
            lambda_, k = karlin_altschul(kind, encoded.scoring)
            space = k * encoded.lengths[self._rows, None] * encoded.lengths.sum()
            self._counts &= space * np.exp(-lambda_ * scores) < 1e-5
        self._ranks = {"score": -scores, "dissimilarity": distances}

    def found_in(self, project):
        """The neighbours that a project's cache gives."""
        near = compare(self._records, self._scoring, project / "cache").neighbours(LISTED)
        return [row[row >= 0] for row in near.indices]

    def recall(self, found, by="dissimilarity"):
        """Of records that tie for tenth place, any will do."""
        hits = wanted = 0
        for row, ranks, counts in zip(self._rows, self._ranks[by], self._counts, strict=True):
            best, listed = np.sort(ranks[counts])[:10], np.array(found[row], int)
            if len(best):
                got = ranks[listed[counts[listed]]]
                hits += (got < best[-1]).sum() + min(
                    (got == best[-1]).sum(), (best == best[-1]).sum()
                )
                wanted += len(best)
        return f"{hits / wanted:.1%}"
