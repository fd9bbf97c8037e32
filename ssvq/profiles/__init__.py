"""Multiple alignments and profile HMMs of proteins and nucleotides, made with pyhmmer."""

from ssvq.core.profiles import PROFILED_KINDS as KINDS
from ssvq.profiles.alignment import GAP, Alignment
from ssvq.profiles.building import align_family, build_profile
from ssvq.profiles.hmm import Profile

__all__ = ["GAP", "KINDS", "Alignment", "Profile", "align_family", "build_profile"]
