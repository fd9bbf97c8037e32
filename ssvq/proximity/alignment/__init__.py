"""Exact alignment: scoring schemes, engines, E-values and tracebacks."""
