"""What a curator stores: labels, imports and settings."""
