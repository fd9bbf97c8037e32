"""Refusing a bad setting when it is made, and not later when training fails."""

from collections.abc import Mapping
from dataclasses import replace
from numbers import Integral
from typing import Any

from ssvq.core import MODELS, InputError, Scoring, tidy
from ssvq.proximity import resolve
from ssvq.store.content import Settings

CHANGEABLE = ("name", "scoring", "model", "seed", "error_rate")


def checked(old: Settings, changes: Mapping[str, Any]) -> Settings:
    if unknown := sorted(changes.keys() - CHANGEABLE):
        raise InputError(f"There is no setting {unknown[0]!r}. There are: {', '.join(CHANGEABLE)}.")
    new = replace(old, **changes)
    if not tidy(new.name):
        raise InputError("The project needs a name.")
    if new.model not in MODELS:
        raise InputError(f"There is no model {new.model!r}. Choose from: {', '.join(MODELS)}.")
    if not isinstance(new.seed, Integral) or new.seed < 0:
        raise InputError(f"The seed must be a whole number from 0 up, not {new.seed!r}.")
    if not isinstance(new.scoring, Scoring):
        raise InputError(f"The scoring must be an ssvq.Scoring, not {new.scoring!r}.")
    if not isinstance(new.error_rate, float) or not 0 < new.error_rate < 1:
        raise InputError(f"The error rate must lie between 0 and 1, not {new.error_rate!r}.")
    scoring = resolve(new.kind, new.scoring)
    return replace(new, name=tidy(new.name), scoring=scoring, seed=int(new.seed))
