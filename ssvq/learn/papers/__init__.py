"""The models of the two papers, as published."""
