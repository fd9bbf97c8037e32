"""The scoring schemes on offer, their defaults, and how letters become codes."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from numpy.typing import NDArray

from ssvq.core import InputError, Kind, Scoring

# Each matrix with the gap costs that its usual program gives it. The first is the default.
_MATRICES: dict[Kind, dict[str, tuple[int, int]]] = {
    "protein": {
        "BLOSUM62": (12, 1),
        "BLOSUM45": (17, 2),
        "BLOSUM50": (15, 2),
        "BLOSUM80": (16, 2),
        "BLOSUM90": (11, 1),
        "PAM30": (10, 1),
        "PAM70": (11, 1),
        "PAM250": (16, 2),
    },
    "nucleotide": {"BLASTN": (7, 2), "MEGABLAST": (7, 2), "NUC.4.4": (16, 4)},
}
MAX_GAP_COST = 1000
STEPS = "fedcba=ABCDEF"


@dataclass(frozen=True)
class EditCosts:
    """Substituting y for x costs min(|x - y|, cap).

    The edit distance is indel * (m + n) less the best total *gain*, where pairing two symbols
    gains the two indels that it saves less its own cost. Gaps are then free, and gains whole.
    """

    indel: float
    cap: int

    def gain(self, difference: NDArray[np.integer]) -> NDArray[np.int32]:
        return (2 * self.indel - np.minimum(np.abs(difference), self.cap)).astype(np.int32)


# No best path takes a substitution dearer than two indels, so the first cap changes nothing.
EDIT_COSTS: dict[Kind, EditCosts] = {"chromosome": EditCosts(4.5, 9), "string": EditCosts(1, 1)}


def matrices(kind: Kind) -> list[str]:
    """The substitution matrices for this kind, the default first."""
    return list(_MATRICES.get(kind, ()))


def resolve(kind: Kind, scoring: Scoring) -> Scoring:
    """Fill in the defaults, and refuse settings that are wrong or not for this kind."""
    if scoring.search not in ("auto", "exact", "neighbours"):
        raise InputError(f"The search must be auto, exact or neighbours, not {scoring.search!r}.")
    if scoring.both_strands and kind != "nucleotide":
        raise InputError(f"Only nucleotides have two strands; these records are of kind {kind}.")
    if scoring.steps and kind != "chromosome":
        raise InputError(f"Only chromosomes have steps; these records are of kind {kind}.")
    if kind not in _MATRICES:
        if (scoring.matrix, scoring.gap_open, scoring.gap_extend) != (None, None, None):
            raise InputError(f"Records of kind {kind} take no substitution matrix or gap costs.")
        return scoring
    name = (scoring.matrix or matrices(kind)[0]).upper()
    if name not in _MATRICES[kind]:
        choices = ", ".join(matrices(kind))
        raise InputError(f"{scoring.matrix!r} is not a {kind} matrix. Choose from {choices}.")
    usual_open, usual_extend = _MATRICES[kind][name]
    gap_open = usual_open if scoring.gap_open is None else scoring.gap_open
    gap_extend = usual_extend if scoring.gap_extend is None else scoring.gap_extend
    if gap_open not in range(1, MAX_GAP_COST + 1) or gap_extend not in range(int(gap_open) + 1):
        raise InputError(
            f"Gap costs {gap_open}/{gap_extend} cannot be used: opening must be a whole number "
            f"from 1 to {MAX_GAP_COST}, and extending a whole number from 0 to the opening cost."
        )
    return replace(scoring, matrix=name, gap_open=int(gap_open), gap_extend=int(gap_extend))


def describe(kind: Kind, scoring: Scoring) -> str:
    """One phrase for a methods paragraph."""
    scoring = resolve(kind, scoring)
    if kind == "matrix":
        return "the proximities supplied with the records"
    if kind == "string":
        return "edit distance with unit costs"
    if kind == "chromosome":
        return (
            f"weighted edit distance on the {'step symbols' if scoring.steps else 'band profiles'} "
            f"(substitution |x - y|, insertion or deletion {EDIT_COSTS[kind].indel})"
        )
    return (
        f"Smith-Waterman local alignment ({scoring.matrix} matrix, gap opening {scoring.gap_open}, "
        f"extension {scoring.gap_extend}{', better of both strands' * scoring.both_strands})"
    )


@dataclass(frozen=True, eq=False)
class Substitution:
    """A substitution matrix over codes 0 to len(alphabet) - 1."""

    alphabet: str
    scores: NDArray[np.int32]
    code_of: NDArray[np.uint8]
    """By ASCII value, in either case. Letters that the matrix lacks count as X or N."""

    def encode(self, sequence: str) -> NDArray[np.uint8]:
        return self.code_of[np.frombuffer(sequence.encode("ascii", "replace"), np.uint8)]


@cache
def substitution(name: str) -> Substitution:
    from Bio.Align import substitution_matrices

    matrix = substitution_matrices.load(name)
    alphabet = "".join(matrix.alphabet)
    protein = name in _MATRICES["protein"]
    # Selenocysteine and pyrrolysine score as the residues that they derive from.
    read_as = {"U": "C", "O": "K"} if protein else {"U": "T"}
    code_of = np.full(128, alphabet.index("X" if protein else "N"), np.uint8)
    for letter in [*alphabet, *read_as]:
        code_of[[ord(letter), ord(letter.lower())]] = alphabet.index(read_as.get(letter, letter))
    return Substitution(alphabet, np.array(matrix, np.int32), code_of)


def reverse_complement(sequence: str) -> str:
    return sequence.upper().translate(str.maketrans("ACGTURYKMBVDH", "TGCAAYRMKVBHD"))[::-1]


def code_points(text: str) -> NDArray[np.int32]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<i4")


def steps(string: str) -> NDArray[np.int32]:
    """A chromosome's steps in density: `=` is 0, A to F are +1 to +6, a to f are -1 to -6."""
    if strangers := set(string) - set(STEPS):
        raise InputError(f"{min(strangers)!r} is not a chromosome step (=, A to F, a to f).")
    points = code_points(string)
    return np.where(points >= ord("a"), ord("a") - 1 - points, (points - ord("A") + 1).clip(0))


def profile(string: str) -> NDArray[np.int32]:
    """A chromosome's banding profile: the running sum of its steps."""
    return np.cumsum(steps(string), dtype=np.int32)
