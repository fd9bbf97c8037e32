"""Groups of similar records, found without labels."""
