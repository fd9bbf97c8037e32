"""The commands. Each module's `register` adds its own to the parser."""
