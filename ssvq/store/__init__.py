"""A project's folder: the SQLite file, which holds all that a person entered, and results."""

from sqlite3 import Connection

__all__ = ["Connection"]  # other layers only pass it on, from a transaction to the store
