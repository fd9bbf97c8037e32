"""How far the labels and predictions can be trusted."""
