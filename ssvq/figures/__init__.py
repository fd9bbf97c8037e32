"""Plots and drawings, shared by the pages and the report."""
