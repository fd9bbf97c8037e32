"""Building a family's profile from unaligned sequences."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from hashlib import blake2b
from itertools import compress

import numpy as np
from pyhmmer import easel, plan7

from ssvq.core import InputError, Kind, Mask
from ssvq.profiles.alignment import Alignment
from ssvq.profiles.hmm import MAX_COLUMNS, Profile, alphabet, digitise, readable

_ROUNDS = 2
_MAX_ROUNDS = 5
_RESTARTS = 3
_FEW = 4
_JOINING_BITS = 6.0
"""About one unrelated sequence in 2,000 scores more."""
_WORD = {"protein": 3, "nucleotide": 8}


def build_profile(
    sequences: Sequence[str],
    kind: Kind,
    *,
    start: int | None = None,
    limit: int = 100,
    sharp: bool = False,
) -> Profile:
    """Build a profile HMM from unaligned sequences, much as jackhmmer does.

    It begins with one sequence, and is rebuilt from those that match it until no more join. A
    sequence that never matches stays out. The order of the sequences makes no difference.

    Parameters
    ----------
    sequences
        Proteins, or nucleotides on either strand.
    kind
        "protein" or "nucleotide".
    start
        The number of the sequence to begin with, which also sets the strand. By default, the one
        that shares most short words with the others.
    limit
        The most distinct sequences to build from.
    sharp
        Count every sequence in full, as `hmmbuild --enone` does. That tells close families
        apart better, and finds remote relatives less well.

    Raises
    ------
    InputError
        If there are no sequences, or the kind has no profiles.
    """
    alphabet(kind)  # refuses other kinds
    numbers = {text: number for number, text in enumerate(sequences) if text}
    if not numbers:
        raise InputError("A profile needs at least one sequence.")
    sample = sorted(numbers, key=lambda text: blake2b(text.encode()).digest())[:limit]
    first = _most_typical(sample, kind) if start is None else sequences[start]
    sample = [first, *(text for text in sample if text != first)][:limit]
    profile, inside = _grow(first, sample, kind, sharp)

    # The most typical sequence may stand for a tight minority, so try again among the rest.
    left = [text for text in sample if text not in inside]
    for _ in range(_RESTARTS if start is None else 0):
        if len(left) < max(_FEW, len(inside)):
            break
        other, reached = _grow(_most_typical(left, kind), sample, kind, sharp)
        if len(reached) > len(inside):
            profile, inside = other, reached
        left = [text for text in left if text not in reached]
    return replace(profile, members=tuple(numbers[text] for text in inside))


def _grow(first: str, sample: list[str], kind: Kind, sharp: bool) -> tuple[Profile, list[str]]:
    """Return the profile that grows from one sequence of a sample, and those that went in."""
    letters, single = alphabet(kind), digitise([first[:MAX_COLUMNS]], kind)[0]
    hmm = _builder(letters, final=len(sample) == 1).build(single, plan7.Background(letters))[0]
    profile, inside = Profile(kind, hmm), [first]
    for done in range(1, 1 + _MAX_ROUNDS * (len(sample) > 1)):
        outside = [text for text in sample if text not in inside]
        joining = list(compress(outside, _matches(profile, outside)))
        inside += joining
        final = done == _MAX_ROUNDS or (done >= _ROUNDS and not joining)
        hmm = _from_alignment(profile.align(inside), kind, _builder(letters, final, sharp))
        profile = Profile(kind, hmm)
        if final:
            break
    return profile, inside


def align_family(sequences: Sequence[str], kind: Kind, *, start: int | None = None) -> Alignment:
    """Align sequences with each other, through the profile that `build_profile` makes of them."""
    return build_profile(sequences, kind, start=start).align(sequences)


def _most_typical(sequences: list[str], kind: Kind) -> str:
    """Choose by the words shared with the others, which passes over fragments and fusions."""
    size = _WORD[kind]
    words = [{text[at : at + size] for at in range(len(text) - size + 1)} for text in sequences]
    counts = Counter(word for own in words for word in own)
    usual = max(1.0, float(np.median([len(own) for own in words])))
    shared = [sum(counts[word] for word in own) / max(len(own), usual) for own in words]
    return sequences[int(np.argmax(shared))]


def _builder(letters: easel.Alphabet, final: bool, sharp: bool = False) -> plan7.Builder:
    """Skip most of the calibration, which is the costly part, for a profile that is rebuilt."""
    if not final:
        return plan7.Builder(letters, EmN=5, EvN=5, EfN=5)
    return plan7.Builder(letters, effective_number="none" if sharp else "entropy")


def _matches(profile: Profile, sequences: list[str]) -> Mask:
    """Mark the sequences that match better than chance, by the quick filter or the full score."""
    found = profile.quick_scores(sequences) > 3 * _JOINING_BITS
    rest = np.flatnonzero(~found)
    targets = profile.targets([sequences[at] for at in rest])
    found[rest] = profile.search(targets, len(rest), filters=False)[0] > _JOINING_BITS
    return found


def _from_alignment(aligned: Alignment, kind: Kind, builder: plan7.Builder) -> plan7.HMM:
    rows = [
        easel.TextSequence(name=str(number), sequence=readable(row, kind))
        for number, row in enumerate(aligned.with_insertions())
    ]
    digital = easel.TextMSA(name="family", sequences=rows).digitize(builder.alphabet)
    return builder.build_msa(digital, plan7.Background(builder.alphabet))[0]
