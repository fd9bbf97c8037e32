"""Refusing an argument of the wrong type where it is given, and not deep in the work."""

import reprlib
from typing import Any

from ssvq.core.errors import InputError


def require_type(name: str, value: object, kind: Any, words: str, optional: bool = False) -> None:
    """Raise `InputError` unless the value is of this type, which `words` name for the user.

    True and False do not pass for numbers. With `optional`, None passes.
    """
    if value is None and optional:
        return
    if not isinstance(value, kind) or (isinstance(value, bool) and kind is not bool):
        raise InputError(f"{name} must be {words}, not {reprlib.repr(value)}.")
