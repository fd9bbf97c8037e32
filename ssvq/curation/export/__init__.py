"""What goes into the exported table and the hand-over."""
