"""Refusing a bad setting when it is made, and not later when training fails."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from numbers import Integral
from typing import Any

from ssvq.core import MODELS, InputError, Scoring, tidy
from ssvq.proximity import resolve
from ssvq.proximity.embed.models import check_model
from ssvq.store.content import Settings

CHANGEABLE = ("name", "scoring", "model", "seed", "error_rate", "levels", "keep_case")


def checked(old: Settings, changes: Mapping[str, Any]) -> Settings:
    """Return the settings after some changes, with the scoring's defaults filled in."""
    if unknown := sorted(changes.keys() - CHANGEABLE):
        raise InputError(f"There is no setting {unknown[0]!r}. There are: {', '.join(CHANGEABLE)}.")
    new = replace(old, **changes)
    if not isinstance(new.name, str) or not tidy(new.name):
        raise InputError("The project needs a name.")
    if new.model not in MODELS:
        raise InputError(f"There is no model {new.model!r}. Choose from: {', '.join(MODELS)}.")
    if not isinstance(new.seed, Integral) or new.seed < 0:
        raise InputError(f"The seed must be a whole number from 0 up, not {new.seed!r}.")
    if not isinstance(new.scoring, Scoring):
        raise InputError(f"The scoring must be an ssvq.Scoring, not {new.scoring!r}.")
    if not isinstance(new.error_rate, float) or not 0 < new.error_rate < 1:
        raise InputError(f"The error rate must lie between 0 and 1, not {new.error_rate!r}.")
    if not isinstance(new.levels, str) or any(map(str.isalnum, new.levels)):
        raise InputError(f"Levels are separated by punctuation, such as ';', not {new.levels!r}.")
    if not isinstance(new.keep_case, bool):
        raise InputError(f"keep_case is True or False, not {new.keep_case!r}.")
    scoring = resolve(new.kind, new.scoring)
    # Only when it is chosen: later its folder may be on another machine.
    if scoring.language_model not in (None, old.scoring.language_model):
        check_model(scoring.language_model)
    return replace(
        new,
        name=tidy(new.name),
        scoring=scoring,
        seed=int(new.seed),
        levels=new.levels.strip() or (new.levels and " "),
    )


def merged(now: Settings, seen: Settings, changes: Mapping[str, Any]) -> Settings:
    """Apply only what the curator changed in the settings `seen`, so that others' changes hold."""
    if not isinstance(seen, Settings):
        raise InputError("`seen` must be the settings of an earlier snapshot.")
    wanted, mine = checked(seen, changes), {}
    for name in CHANGEABLE:
        before, new, today = (getattr(each, name) for each in (seen, wanted, now))
        if new == before:
            continue
        if today not in (before, new):
            shown = (
                ", ".join(map(str, filter(None, asdict(today).values())))
                if name == "scoring"
                else today
            )
            raise InputError(
                f"Meanwhile the {name.replace('_', ' ')} has been changed to {shown}. "
                "Nothing was saved. Save again to overrule that."
            )
        mine[name] = new
    return checked(now, mine)
