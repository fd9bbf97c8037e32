"""From files straight to a square matrix, with no project."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ssvq.core import Progress, Records, Scoring, no_progress
from ssvq.io import FileLike, ReadOptions, Receipt, read_records
from ssvq.proximity import Compute, full_matrix


def pair_matrix(
    files: FileLike | Sequence[FileLike],
    *,
    scores: bool = False,
    options: ReadOptions | None = None,
    scoring: Scoring | None = None,
    compute: Compute | None = None,
    progress: Progress = no_progress,
) -> tuple[list[str], NDArray[Any], Receipt]:
    """IDs in input order, and their dissimilarities or else raw scores or edit distances.

    A record that was set aside keeps its row and column, filled with NaN.
    """
    records, _, receipt, _ = read_records(files, options)
    usable = np.array([not record.set_aside for record in records.items])
    matrix = full_matrix(
        Records(records.kind, [r for r in records.items if not r.set_aside], records.given),
        scoring or Scoring(),
        raw=scores,
        compute=compute or Compute(),
        progress=progress,
    )
    if not usable.all():
        whole = np.full((len(usable),) * 2, np.nan)
        whole[np.ix_(usable, usable)] = matrix
        matrix = whole
    return [record.id for record in records.items], matrix, receipt
