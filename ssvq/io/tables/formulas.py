"""Keeping text from running as a spreadsheet formula, reversibly."""

import re

# OWASP's list with the full-width forms. A spreadsheet set to split on semicolons ignores our
# quotes, so a cell can also begin after a semicolon or a line break. Text that already looks
# guarded is guarded again, so that `unguard` is an exact inverse.
_FORMULA = r"""(?='*(?:\t|(?:[^\S\r\n]|")*[=+\-@\uff1d\uff0b\uff0d\uff20]))"""
_RISKY_START = re.compile(rf"(?='*[\r\n])|{_FORMULA}")
_RISKY_INSIDE = re.compile(rf"([;\r\n]){_FORMULA}")
_GUARDED_INSIDE = re.compile(rf"([;\r\n])'{_FORMULA}")


def starts_formula(text: str) -> bool:
    """Say whether a spreadsheet could run a cell that begins with this text."""
    return _RISKY_START.match(text) is not None


def guard(text: str) -> str:
    """Put an apostrophe wherever a formula could begin."""
    if ";" in text or "\n" in text or "\r" in text:
        text = _RISKY_INSIDE.sub(r"\1'", text)
    return f"'{text}" if _RISKY_START.match(text) else text


def unguard(text: str) -> str:
    """Take off the apostrophes that `guard` added."""
    if "'" not in text:
        return text
    if text[0] == "'" and starts_formula(text):
        text = text[1:]
    return _GUARDED_INSIDE.sub(r"\1", text)
