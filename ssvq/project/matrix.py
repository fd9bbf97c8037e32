"""From files straight to a square matrix, with no project."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ssvq.core import Progress, Records, Scoring, no_progress
from ssvq.core.arguments import require_type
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
    """Compare every pair of the records in some files.

    Parameters
    ----------
    files : path or File, or a list of them
        The records.
    scores : bool
        Give raw Smith-Waterman scores or edit distances in place of dissimilarities. Nucleotides
        are then aligned as they stand, unless `scoring` asks for both strands.
    options : ReadOptions, optional
        How to read the files.
    scoring : Scoring, optional
        How to compare the sequences.
    compute : Compute, optional
        Where the work runs.
    progress : callable, optional
        Called with the stage and the finished share of it.

    Returns
    -------
    ids : list of str
        The ID of each row and column, in input order.
    matrix : numpy.ndarray
        A record that was set aside keeps its row and column, filled with NaN.
    receipt : Receipt
        What was read, and what was merged or set aside.

    Raises
    ------
    InputError
        If a file or an argument cannot be used.
    """
    require_type("scores", scores, bool, "True or False")
    require_type("options", options, ReadOptions, "an ssvq.ReadOptions", optional=True)
    require_type("scoring", scoring, Scoring, "an ssvq.Scoring", optional=True)
    require_type("compute", compute, Compute, "an ssvq.Compute", optional=True)
    require_type("progress", progress, Callable, "a function of the stage and the share done")
    scoring = scoring or Scoring()
    if scores and scoring.both_strands is None:
        scoring = replace(scoring, both_strands=False)
    records, _, receipt, _ = read_records(files, options)
    usable = np.array([not record.set_aside for record in records.items])
    matrix = full_matrix(
        Records(records.kind, [r for r in records.items if not r.set_aside], records.given),
        scoring,
        raw=scores,
        compute=compute or Compute(),
        progress=progress,
    )
    if not usable.all():
        whole = np.full((len(usable),) * 2, np.nan)
        whole[np.ix_(usable, usable)] = matrix
        matrix = whole
    return [record.id for record in records.items], matrix, receipt
