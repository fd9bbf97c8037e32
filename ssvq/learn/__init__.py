"""The learners. They see a `Proximity` and class numbers, never sequences or files.

The scikit-learn estimators are imported on first use, as scikit-learn is slow to load.
"""

from importlib import import_module
from typing import Any

from ssvq.learn.description import describe_model as describe_model

__all__ = ["CRPC", "RPC", "SCRPC", "ConsistencyMethod", "GuidedSCRPC", "HarmonicModel"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("ssvq.learn.estimators"), name)
