"""The prefilter, which chooses the pairs to align in a large set."""
