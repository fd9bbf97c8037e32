"""Checking the names that records carry: suspects, synonyms, and old names against new."""
