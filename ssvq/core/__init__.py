"""The types that every layer shares, and the errors."""

from ssvq.core.errors import Cancelled, InputError, ProjectError, SsvqError
from ssvq.core.fit import MODELS, Fit, Prediction, Prototypes, Reason, confidence, credibility
from ssvq.core.labels import PEOPLE, GivenLabel, Source, class_key, tidy
from ssvq.core.progress import Progress, no_progress
from ssvq.core.proximity import Floats, Indices, Mask, Neighbours, Proximity
from ssvq.core.records import GivenProximity, Kind, Record, Records, Scoring, canonical_order

__all__ = [
    "MODELS",
    "PEOPLE",
    "Cancelled",
    "Fit",
    "Floats",
    "GivenLabel",
    "GivenProximity",
    "Indices",
    "InputError",
    "Kind",
    "Mask",
    "Neighbours",
    "Prediction",
    "Progress",
    "ProjectError",
    "Prototypes",
    "Proximity",
    "Reason",
    "Record",
    "Records",
    "Scoring",
    "Source",
    "SsvqError",
    "canonical_order",
    "class_key",
    "confidence",
    "credibility",
    "no_progress",
    "tidy",
]
