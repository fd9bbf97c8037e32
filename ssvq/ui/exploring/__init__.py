"""The Groups, Exemplars and Map pages."""
