"""The homology test, as a methods paragraph describes it."""

from ssvq.core import Kind, Scoring
from ssvq.curation.homology import limits


def methods_sentences(kind: Kind, scoring: Scoring) -> str:
    """Say what a prediction needed to become a label."""
    if kind not in limits.ALIGNED_KINDS:
        return (
            "A prediction was called only if a chain of near neighbours in the same class led to "
            "a labelled member, with no step longer than is usual within that class."
        )
    repeats = "low complexity, coiled coils" if kind == "protein" else "low complexity"
    words = (
        "A prediction was called only if a chain of local alignments within the class led to a "
        f"labelled member (E-value over the project at most {limits.EVALUE:g}, or "
        f"{limits.LAST_EVALUE:g} for the record's own link). Matches confined to {repeats}, shared "
        "terminal tags or a region that the class's other members lack were discounted, as were "
        f"those with under {limits.WEAK:.0%} of the evidence, and a lower identity, than its "
        "labelled members had with each other."
    )
    if scoring.language_model:
        words += (
            " Where no alignment was significant, a link could rest on a language-model "
            f"similarity of at least {limits.MODEL_SIMILARITY:g}."
        )
    return words
