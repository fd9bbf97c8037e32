"""Readers of a curator's own proximities."""
