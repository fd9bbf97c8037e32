"""What a curator is shown about a record or a class."""
