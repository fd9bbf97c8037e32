"""Turning a curator's decisions about whole classes into steps for the log."""

from collections.abc import Iterable, Mapping
from dataclasses import fields
from math import isfinite
from numbers import Real
from typing import Any

from ssvq.core import InputError, levels, tidy
from ssvq.curation.decisions import unseen
from ssvq.curation.decisions.names import Spelling, existing, text_of
from ssvq.store.classes import ClassFacts, is_automatic
from ssvq.store.log import Action
from ssvq.store.state import LabelState

_SEPARATORS = ";>/|\\"


def rename(state: LabelState, old: str, new: str, seen: int | None) -> Action | None:
    """Rename a class and those below it. Onto another class's name, this is a merge."""
    unseen.check_classes(state, [str(old), text_of(new, "the class")], seen)
    old, spell = existing(state, old), Spelling(state)
    if (new := spell(new, "the class", instead_of=old)) == old:
        return None
    if new in state.known and levels.within(new, old, state.levels):
        raise InputError(f"{old} cannot be merged into {new}, which lies below it.")
    verb = "merge" if new in state.known else "rename"
    return Action(verb, old=old, new=new, details=_details(state) | spell.details)


def delete(state: LabelState, name: str, seen: int | None) -> Action:
    """Clear the labels and hints of a class, and of those below it."""
    unseen.check_classes(state, [str(name)], seen)
    return Action("delete", old=existing(state, name), details=_details(state))


def _details(state: LabelState) -> dict[str, Any]:
    return {"levels": state.levels} if state.levels else {}


def set_parent(state: LabelState, name: str, parent: str | None, seen: int | None) -> Action | None:
    """Move a class, with those below it, under another class or to the top."""
    name = existing(state, unseen.name_today(state, str(name), seen))
    path = [levels.leaf(name, state.levels)]
    if parent is not None:
        above = unseen.name_today(state, text_of(parent, "the parent"), seen)
        path.insert(0, Spelling(state)(above, "the parent"))
        if levels.within(path[0], name, state.levels):
            raise InputError(f"{name} cannot be placed below itself.")
    action = rename(state, name, state.levels.join(path), None)
    if action and action.verb == "merge":
        raise InputError(f"There is already a class {action.new}. Merge the two, or rename one.")
    return action


def unused_separator(names: Iterable[str]) -> str:
    """Choose a separator of levels that splits none of these names."""
    text = "".join(names)
    for separator in _SEPARATORS:
        if separator not in text:
            return separator
    raise InputError("Set what separates the levels of a class's path first.")


def standardise_paths(state: LabelState) -> Action | None:
    """Read the names as paths once the separator has been set, so that ``A; B;`` is ``A;B``."""
    if not (state.levels and any(state.levels in name for name in state.known)):
        return None
    inner = {above for name in state.known for above in levels.ancestors(name, state.levels)}
    return Action("levels", details=_details(state) | {"inner": sorted(inner)})


def describe(
    state: LabelState, name: str, facts: Mapping[str, Any], seen: int | None
) -> Action | None:
    """Change some of a class's facts."""
    name = existing(state, unseen.name_today(state, str(name), seen))
    allowed = [field.name for field in fields(ClassFacts)]
    if unknown := sorted(facts.keys() - allowed):
        raise InputError(f"A class has no {unknown[0]!r}. It has: {', '.join(allowed)}.")
    old = state.facts(name)
    new = {key: _checked(key, value) for key, value in facts.items()}
    new = {key: value for key, value in new.items() if value != getattr(old, key)}
    if "accession" in new:
        _check_accession(state, new["accession"])
    for other in unseen.unseen_steps(state, seen):
        about = other.verb == "describe" and state.follow(other.details["class"], other.revision)
        if about == name and new.keys() & other.details["facts"].keys():
            unseen.refuse_after(other)
    return Action("describe", details={"class": name, "facts": new}) if new else None


def _checked(key: str, value: Any) -> Any:
    if key == "threshold":
        if value is None or (isinstance(value, Real) and isfinite(value)):
            return value if value is None else float(value)
        raise InputError(f"The threshold must be a number, or None, not {value!r}.")
    if key in ("accession", "definition"):
        if isinstance(value, str):
            return value.strip()
        raise InputError(f"The {key} must be text, not {value!r}.")
    items = value.splitlines() if isinstance(value, str) else value
    items = list(items) if isinstance(items, Iterable) else [items]
    if all(isinstance(item, str) for item in items):
        return tuple(dict.fromkeys(filter(None, items if key == "seed" else map(tidy, items))))
    raise InputError(f"The {key.replace('_', '-')} must be a list of texts, not {value!r}.")


def _check_accession(state: LabelState, accession: str) -> None:
    if len(accession.split()) != 1 or not (accession.isascii() and accession.isprintable()):
        raise InputError("An accession is one word of ASCII letters, digits and punctuation.")
    if is_automatic(accession):
        raise InputError(f"Accessions like {accession} are given by ssvq. Choose another form.")
    if holder := next((n for n in state.known if state.facts(n).accession == accession), None):
        raise InputError(f"{accession} is already the accession of {holder}.")
