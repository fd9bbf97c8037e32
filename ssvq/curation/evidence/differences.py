"""The substitutions, insertions and deletions between two nearly identical sequences."""

import re

from ssvq.proximity import PairAlignment
from ssvq.proximity.alignment.scoring import reverse_complement

NEAR_IDENTICAL = 0.9
MOST = 15
"""Sequences with more differences than this are not described one by one."""
_SHORT_END = 10


def differences(pair: PairAlignment, query: str, reference: str) -> list[str] | None:
    """List what turns the reference into the query, numbered on the reference as it was given.

    `G238S` is a substitution, `del12-14` a deletion and `ins12KL` an insertion after position 12.
    Returns None if the two are not nearly identical, or if both go on well beyond the match.
    """
    if pair.identity < NEAR_IDENTICAL:
        return None
    top, bottom, (start, stop) = pair.top, pair.bottom, pair.a_span
    if pair.reverse:
        top, bottom, query = map(reverse_complement, (top, bottom, query))
        start, stop = len(query) - stop, len(query) - start
    first, last = pair.b_span
    # A local alignment stops short of a substitution near either end, so it is extended there.
    before, after = min(start, first), min(len(query) - stop, len(reference) - last)
    if max(before, after) > _SHORT_END:
        return None
    top = query[start - before : start] + top + query[stop : stop + after]
    bottom = reference[first - before : first] + bottom + reference[last : last + after]
    steps = "".join(
        "i" if old == "-" else "d" if new == "-" else "=" if new == old else "s"
        for new, old in zip(top, bottom, strict=True)
    )
    found = []
    for run in re.finditer("s|i+|d+", steps):
        at, size = run.start(), len(run[0])
        place = first - before + at - bottom.count("-", 0, at)
        if run[0] == "s":
            found.append(f"{bottom[at]}{place + 1}{top[at]}")
        elif run[0][0] == "i":
            found.append(f"ins{place}{top[at : at + size]}")
        else:
            found.append(f"del{place + 1}" + f"-{place + size}" * (size > 1))
    for end, extra in ("start", start - first), ("end", len(query) - stop - len(reference) + last):
        if extra:
            found.append(f"{abs(extra):,} {'more' if extra > 0 else 'fewer'} at the {end}")
    return found if len(found) <= MOST else None
