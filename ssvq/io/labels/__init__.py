"""Readers of labels."""
