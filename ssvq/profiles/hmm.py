"""A profile HMM: aligning sequences to it, scoring them, and writing it for HMMER."""

import io
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from Bio.Seq import reverse_complement
from numpy.typing import NDArray
from pyhmmer import easel, plan7

from ssvq.core import Floats, InputError, Kind
from ssvq.core.profiles import PROFILED_KINDS
from ssvq.profiles.alignment import GAP, Alignment

MAX_COLUMNS = 3_000
"""HMMER needs 24 bytes for each column and residue, so a profile covers no more than this."""

_MAX_CELLS = 15_000_000
_MAX_TARGET = 100_000  # hmmsearch refuses a longer sequence.
_BATCH = 64
_END_RESIDUES = 5


def alphabet(kind: Kind) -> easel.Alphabet:
    """Return HMMER's alphabet for proteins or nucleotides."""
    if kind not in PROFILED_KINDS:
        raise InputError("Only proteins and nucleotides have alignments and profiles.")
    return easel.Alphabet.amino() if kind == "protein" else easel.Alphabet.dna()


def readable(text: str, kind: Kind) -> str:
    """Replace the letters that HMMER does not know by its letter for any residue."""
    if kind == "protein":
        return re.sub("[^A-Z-]", "X", text.upper())
    return re.sub("[^ACGTRYMKSWHBVDN-]", "N", text.upper().replace("U", "T"))


def digitise(sequences: Sequence[str], kind: Kind) -> easel.DigitalSequenceBlock:
    """Encode sequences for HMMER, each named by its number."""
    texts = (
        easel.TextSequence(name=str(number), sequence=readable(sequence, kind))
        for number, sequence in enumerate(sequences)
    )
    return easel.TextSequenceBlock(texts).digitize(alphabet(kind))


@dataclass(frozen=True)
class Profile:
    """A profile HMM of a family. Threads may share one."""

    kind: Kind
    hmm: plan7.HMM
    members: tuple[int, ...] = ()
    """Which of the sequences given to `build_profile` went in."""

    @classmethod
    def from_text(cls, text: str, kind: Kind) -> "Profile":
        """Read what `text` wrote."""
        with plan7.HMMFile(io.BytesIO(text.encode())) as file:
            hmm = next(file)
        return cls(kind, hmm)

    @property
    def columns(self) -> int:
        """The number of match states."""
        return self.hmm.M

    def align(self, sequences: Sequence[str]) -> Alignment:
        """Align each sequence as hmmalign does, related or not, on its better strand.

        A sequence's row does not depend on the other sequences.
        """
        reverse = self.other_strand(sequences)
        turned = [
            reverse_complement(text) if flip else text
            for text, flip in zip(sequences, reverse, strict=True)
        ]
        places = np.full((len(turned), self.columns), -1, np.int32)
        for at in range(0, len(turned), _BATCH):
            places[at : at + _BATCH] = self._places(turned[at : at + _BATCH])
        return Alignment(turned, places, reverse)

    def other_strand(self, sequences: Sequence[str]) -> NDArray[np.bool_]:
        """Mark the nucleotide sequences whose reverse complement matches the profile better."""
        if self.kind != "nucleotide":
            return np.zeros(len(sequences), bool)
        backward = [reverse_complement(text) for text in sequences]
        return self.quick_scores(backward) > self.quick_scores(sequences)

    def quick_scores(self, sequences: Sequence[str]) -> Floats:
        """Score by HMMER's ungapped filter, in bits. Strong matches overflow to infinity."""
        optimised, scores = self._optimised.copy(), np.full(len(sequences), -np.inf)
        for number, sequence in enumerate(digitise(sequences, self.kind)):
            if length := len(sequence):
                optimised.L = length
                null = length * math.log(length / (length + 1)) - math.log(length + 1)
                scores[number] = (optimised.msv_filter(sequence) - null) / math.log(2)
        return scores

    def scores(self, sequences: Sequence[str], above: float | None = None) -> Floats:
        """Return each sequence's bit score as hmmsearch gives it; NaN where it finds nothing.

        Parameters
        ----------
        sequences
            Nucleotides are scored on their better strand.
        above
            Sequences that score clearly less than this may be given NaN, which is much quicker.
        """
        return self.search(self.targets(sequences), len(sequences), above)[0]

    def targets(self, sequences: Sequence[str]) -> easel.DigitalSequenceBlock:
        """Encode sequences for `search`. Every profile of this kind can use the result."""
        targets = []
        for number, whole in enumerate(sequences):
            for text in [whole, reverse_complement(whole)] if self.kind != "protein" else [whole]:
                for start in _window_starts(len(text), _MAX_TARGET, 2 * MAX_COLUMNS):
                    piece = readable(text[start : start + _MAX_TARGET], self.kind)
                    targets.append(easel.TextSequence(name=str(number), sequence=piece))
        return easel.TextSequenceBlock(targets).digitize(self.hmm.alphabet)

    def search(
        self,
        targets: easel.DigitalSequenceBlock,
        count: int,
        above: float | None = None,
        filters: bool = True,
    ) -> Floats:
        """Return (2, count): the bit scores of whole sequences, and of their best domains.

        Without `filters` it is as slow and as sensitive as `hmmsearch --max`.
        """
        forward = 1e-5
        if above is not None:
            # The Forward filter's score is before corrections, so leave it a margin.
            statistics = self.hmm.evalue_parameters
            excess = 0.9 * above - 10 - (statistics.f_tau or 0)
            forward = min(forward, max(math.exp(-(statistics.f_lambda or 0) * excess), 1e-300))
        pipeline = plan7.Pipeline(self.hmm.alphabet, F3=forward, T=0.0, domT=0.0)
        if not filters:
            pipeline.F1, pipeline.F2, pipeline.F3, pipeline.bias_filter = 1.0, 1.0, 0.01, False
        scores = np.full((2, count), np.nan)
        for hit in pipeline.search_hmm(self._optimised.copy(), targets):
            at = int(hit.name)
            scores[:, at] = np.fmax(scores[:, at], [hit.score, hit.best_domain.score])
        return scores

    def text(
        self, name: str, accession: str, description: str, gathering: tuple[float, float] | None
    ) -> str:
        """Return the profile in HMMER's text format.

        The name and accession are single words. `gathering` is for sequences and for domains.
        """
        hmm, out = self.hmm.copy(), io.BytesIO()
        hmm.name, hmm.accession, hmm.description = name, accession or None, description or None
        hmm.command_line = hmm.creation_time = None
        if gathering is not None:
            hmm.cutoffs.gathering = gathering
        hmm.write(out)
        return out.getvalue().decode()

    @cached_property
    def _optimised(self) -> plan7.OptimizedProfile:
        return self.hmm.to_profile(plan7.Background(self.hmm.alphabet)).to_optimized()

    def _places(self, sequences: Sequence[str]) -> NDArray[np.int32]:
        width = _MAX_CELLS // self.columns
        starts = [self._best_window(text, width) for text in sequences]
        pieces = [text[at : at + width] for text, at in zip(sequences, starts, strict=True)]
        block, aligner = digitise(pieces, self.kind), plan7.TraceAligner()
        traces = aligner.compute_traces(self.hmm, block)
        aligned = aligner.align_traces(
            self.hmm, block, traces, digitize=False, all_consensus_cols=True
        )
        cells = np.frombuffer("".join(aligned.alignment).encode(), np.uint8)
        cells = cells.reshape(len(pieces), -1)
        columns = np.frombuffer((aligned.reference or "").encode(), np.uint8) == ord("x")
        filled = cells >= ord("A")
        counts = filled.cumsum(axis=1, dtype=np.int32)[:, columns] + np.c_[starts] - 1
        places = np.where(cells[:, columns] == GAP, -1, counts).astype(np.int32)
        for row, text in zip(places, sequences, strict=True):
            _extend_ends(row, len(text))
        return places

    def _best_window(self, sequence: str, width: int) -> int:
        """Return where the best part starts, in a sequence that is too long to align whole."""
        starts = _window_starts(len(sequence), width, min(2 * self.columns, 4 * width // 5))
        if len(starts) == 1:
            return 0
        windows = self.targets([sequence[start : start + width] for start in starts])
        scores = self.search(windows, len(starts), filters=False)[0]
        return starts[int(np.nan_to_num(scores, nan=-np.inf).argmax())]


def _window_starts(length: int, width: int, overlap: int) -> range:
    return range(0, max(length - overlap, 1) if length > width else 1, width - overlap)


def _extend_ends(places: NDArray[np.int32], length: int) -> None:
    """Fill the few columns that a local alignment drops for a mismatch near either end."""
    columns = np.flatnonzero(places >= 0)
    if not len(columns):
        return
    first, last = columns[0], columns[-1]
    if (left := min(first, places[first])) <= _END_RESIDUES:
        places[first - left : first] = places[first] + np.arange(-left, 0)
    if (right := min(len(places) - last, length - places[last]) - 1) <= _END_RESIDUES:
        places[last + 1 : last + 1 + right] = places[last] + np.arange(1, right + 1)
