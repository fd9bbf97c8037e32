"""The scoring schemes on offer, their defaults, and how letters become codes."""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ssvq.core import InputError, Kind, Scoring
from ssvq.proximity.embed.models import describe_model, resolve_model

# Each matrix with the gap costs that blastp or blastn gives it. The first is the default.
# BLAST lacks two: BLOSUM80_3 is BLOSUM80 in third-bits, and NUC.4.4 is EMBOSS's EDNAFULL.
_MATRICES: dict[Kind, dict[str, tuple[float, float]]] = {
    "protein": {
        "BLOSUM62": (12, 1),
        "BLOSUM45": (16, 2),
        "BLOSUM50": (15, 2),
        "BLOSUM80": (11, 1),
        "BLOSUM90": (11, 1),
        "PAM30": (10, 1),
        "PAM70": (11, 1),
        "PAM250": (16, 2),
        "BLOSUM80_3": (16, 2),
    },
    "nucleotide": {"BLASTN": (7, 2), "MEGABLAST": (2.5, 2.5), "NUC.4.4": (16, 4)},
}
_SCALES = {"MEGABLAST": 2}
"""The engines work in whole numbers, so a scheme with half points is scored doubled."""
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
        """Return the gain from pairing symbols that differ by this much."""
        return (2 * self.indel - np.minimum(np.abs(difference), self.cap)).astype(np.int32)


# No best path takes a substitution dearer than two indels, so the first cap changes nothing.
EDIT_COSTS: dict[Kind, EditCosts] = {"chromosome": EditCosts(4.5, 9), "string": EditCosts(1, 1)}


def matrices(kind: Kind) -> list[str]:
    """List the substitution matrices for this kind, the default first."""
    return list(_MATRICES.get(kind, ()))


def resolve(kind: Kind, scoring: Scoring) -> Scoring:
    """Fill in the defaults, and refuse settings that are wrong or not for this kind."""
    if scoring.search not in ("auto", "exact", "neighbours"):
        raise InputError(f"The search must be auto, exact or neighbours, not {scoring.search!r}.")
    if scoring.both_strands and kind != "nucleotide":
        raise InputError(f"Only nucleotides have two strands; these records are of kind {kind}.")
    if scoring.steps and kind != "chromosome":
        raise InputError(f"Only chromosomes have steps; these records are of kind {kind}.")
    if scoring.language_model is not None:
        scoring = replace(scoring, language_model=resolve_model(kind, scoring.language_model))
    both_strands = kind == "nucleotide" and scoring.both_strands is not False
    scoring = replace(scoring, both_strands=both_strands)
    if kind not in _MATRICES:
        if (scoring.matrix, scoring.gap_open, scoring.gap_extend) != (None, None, None):
            raise InputError(f"Records of kind {kind} take no substitution matrix or gap costs.")
        return scoring
    name = (scoring.matrix or matrices(kind)[0]).upper()
    if name not in _MATRICES[kind]:
        choices = ", ".join(matrices(kind))
        raise InputError(f"{scoring.matrix!r} is not a {kind} matrix. Choose from {choices}.")
    usual_open, usual_extend = _MATRICES[kind][name]
    costs = gap_open, gap_extend = (
        usual_open if scoring.gap_open is None else scoring.gap_open,
        usual_extend if scoring.gap_extend is None else scoring.gap_extend,
    )
    scale = _SCALES.get(name, 1)
    in_range = 1 <= gap_open <= MAX_GAP_COST and 0 <= gap_extend <= gap_open
    if not in_range or any(cost * scale % 1 for cost in costs):
        raise InputError(
            f"Gap costs {gap_open}/{gap_extend} cannot be used with {name}: each must be a whole "
            f"{'or half ' * (scale > 1)}number, opening from 1 to {MAX_GAP_COST} and extending "
            "from 0 to the opening cost."
        )
    gap_open, gap_extend = (float(cost) if cost % 1 else int(cost) for cost in costs)
    return replace(scoring, matrix=name, gap_open=gap_open, gap_extend=gap_extend)


def describe(kind: Kind, scoring: Scoring) -> str:
    """Describe the scoring in one phrase, for a methods paragraph."""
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
    strands = ", better of both strands" if scoring.both_strands else ""
    return (
        f"Smith-Waterman local alignment ({scoring.matrix} matrix, gap opening {scoring.gap_open}, "
        f"extension {scoring.gap_extend}{strands}){describe_model(scoring.language_model)}"
    )


@dataclass(frozen=True, eq=False)
class Substitution:
    """A substitution matrix over codes 0 to len(alphabet) - 1."""

    alphabet: str
    scores: NDArray[np.int32]
    code_of: NDArray[np.uint8]
    """By ASCII value, in either case. Letters that the matrix lacks count as X or N."""
    scale: int
    """`scores`, and every score that the engines give, are this many times the published ones."""

    def encode(self, sequence: str) -> NDArray[np.uint8]:
        """Return the code of each letter."""
        return self.code_of[np.frombuffer(sequence.encode("ascii", "replace"), np.uint8)]


@cache
def substitution(name: str) -> Substitution:
    """Load the matrix of this name."""
    from Bio.Align import substitution_matrices

    if name == "BLOSUM80":  # Biopython's matrix of this name is in third-bits
        matrix = substitution_matrices.read(Path(__file__).with_name("blosum80.txt"))
    else:
        matrix = substitution_matrices.load("BLOSUM80" if name == "BLOSUM80_3" else name)
    alphabet = "".join(matrix.alphabet)
    protein = name in _MATRICES["protein"]
    # Selenocysteine and pyrrolysine score as the residues that they derive from.
    read_as = {"U": "C", "O": "K"} if protein else {"U": "T"}
    code_of = np.full(128, alphabet.index("X" if protein else "N"), np.uint8)
    for letter in [*alphabet, *read_as]:
        code_of[[ord(letter), ord(letter.lower())]] = alphabet.index(read_as.get(letter, letter))
    scale = _SCALES.get(name, 1)
    return Substitution(alphabet, scale * np.array(matrix, np.int32), code_of, scale)


def reverse_complement(sequence: str) -> str:
    """Return the other strand, in upper case."""
    return sequence.upper().translate(str.maketrans("ACGTURYKMBVDH", "TGCAAYRMKVBHD"))[::-1]


def code_points(text: str) -> NDArray[np.int32]:
    """Return the Unicode number of each character."""
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<i4")


def steps(string: str) -> NDArray[np.int32]:
    """Read a chromosome's steps: `=` is 0, A to F are +1 to +6, a to f are -1 to -6."""
    if strangers := set(string) - set(STEPS):
        raise InputError(f"{min(strangers)!r} is not a chromosome step (=, A to F, a to f).")
    points = code_points(string)
    return np.where(points >= ord("a"), ord("a") - 1 - points, (points - ord("A") + 1).clip(0))


def profile(string: str) -> NDArray[np.int32]:
    """Return a chromosome's banding profile: the running sum of its steps."""
    return np.cumsum(steps(string), dtype=np.int32)
