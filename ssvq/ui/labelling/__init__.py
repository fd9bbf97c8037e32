"""The Label and History pages: making decisions, and correcting them."""
