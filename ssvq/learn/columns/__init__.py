"""Learning which columns of a protein family's alignment tell its classes apart."""
