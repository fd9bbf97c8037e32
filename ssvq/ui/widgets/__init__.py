"""Controls and drawings that many pages share."""
