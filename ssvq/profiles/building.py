"""Building a family's profile from unaligned sequences."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from hashlib import blake2b

import numpy as np
from pyhmmer import easel, plan7

from ssvq.core import InputError, Kind, Mask
from ssvq.profiles.alignment import Alignment
from ssvq.profiles.hmm import MAX_COLUMNS, Profile, alphabet, digitise, readable

_ROUNDS = 2
_MAX_ROUNDS = 5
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
    letters = alphabet(kind)
    numbers = {text: number for number, text in enumerate(sequences) if text}
    if not numbers:
        raise InputError("A profile needs at least one sequence.")
    sample = sorted(numbers, key=lambda text: blake2b(text.encode()).digest())[:limit]
    first = _most_typical(sample, kind) if start is None else sequences[start]
    sample = [first, *(text for text in sample if text != first)][:limit]

    background = plan7.Background(letters)
    single = digitise([first[:MAX_COLUMNS]], kind)[0]
    hmm = _builder(letters, final=len(sample) == 1).build(single, background)[0]
    profile, inside = Profile(kind, hmm), np.arange(len(sample)) == 0
    for done in range(1, 1 + _MAX_ROUNDS * (len(sample) > 1)):
        joining = _matches(profile, sample) & ~inside
        inside |= joining
        final = done == _MAX_ROUNDS or (done >= _ROUNDS and not joining.any())
        aligned = profile.align([sample[at] for at in np.flatnonzero(inside)])
        profile = Profile(kind, _from_alignment(aligned, kind, _builder(letters, final, sharp)))
        if final:
            break
    return replace(profile, members=tuple(numbers[sample[at]] for at in np.flatnonzero(inside)))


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
