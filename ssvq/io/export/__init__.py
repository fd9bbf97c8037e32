"""Writers of tables, the hand-over zip and project archives."""
