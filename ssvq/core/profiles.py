"""Which records have profiles. It is kept here so that asking does not load HMMER."""

PROFILED_KINDS = ("protein", "nucleotide")
