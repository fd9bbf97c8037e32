"""Readers of sequence files."""
