"""Scores that are kept on disk as they are computed."""
