"""Settling which class a typed or imported name means, before it is stored."""

from numbers import Real
from typing import Any

from ssvq.core import InputError, class_key, levels, tidy
from ssvq.store.classes import stored_key
from ssvq.store.state import LabelState


def text_of(label: object, of: str) -> str:
    """Return a label as tidy text, or refuse it. `of` says what it is for."""
    if isinstance(label, float) and label.is_integer():  # from a column of numbers with gaps
        label = int(label)
    # pandas hands over an empty cell as NaN, which differs from itself, or as NA or NaT.
    if not isinstance(label, str | Real) or label != label or not (name := tidy(str(label))):
        raise InputError(f"The label for {of} is empty, or not text. Nothing was changed.")
    return name


def existing(state: LabelState, label: object) -> str:
    """Return the name in use that a label means, or refuse it."""
    if (name := state.spelling(str(label))) is None:
        raise InputError(f"There is no class named {label!r}.")
    return name


class Spelling:
    """Spells the labels of one step as the project does, and its new names as first given."""

    def __init__(self, state: LabelState) -> None:
        self._state = state
        self._done: dict[str, str] = {}
        self._new: dict[str, str] = {}
        self._new_keys: set[str] = set()
        self._apart: dict[str, None] = {}
        self._inner: dict[str, None] = {}

    def __call__(self, label: object, of: str, *, instead_of: str = "") -> str:
        """Return the name to store. The class `instead_of` is being renamed, so it is no match."""
        text, separator = text_of(label, of), self._state.levels
        if text not in self._done:
            path = ""
            for part in levels.split(text, separator):
                if path:
                    self._inner[path] = None
                path = self._level(f"{path}{separator}{part}" if path else part, instead_of)
            self._done[text] = text_of(path, of)
        return self._done[text]

    @property
    def details(self) -> dict[str, Any]:
        """What the step must record, so that its names mean the same in every replay."""
        names = {"apart": self._apart, "inner": self._inner}
        return {key: list(found) for key, found in names.items() if found}

    def _level(self, path: str, instead_of: str) -> str:
        state = self._state
        name, alike = state.spelling(path), [n for n in state.spellings(path) if n != instead_of]
        if name is None and len(alike) > 1 and not state.keep_case:
            both = " or ".join(map(repr, alike))
            raise InputError(f"{path!r} could mean {both}. Nothing was changed.")
        if name is None or (name == instead_of and path != name):
            name = self._new.get(key := class_key(path, state.keep_case))
            if name is None:
                name = self._new[key] = path
                if (
                    stored_key(name) in {*map(stored_key, alike)}
                    or stored_key(name) in self._new_keys
                ):
                    self._apart[name] = None
                self._new_keys.add(stored_key(name))
        if state.kept_apart(name):
            self._apart[name] = None
        return name
