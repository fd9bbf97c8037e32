"""Classifying new sequences against a project, which is left as it is."""
