"""Whether a record lies near enough to a class to be called, judged from distances alone."""

from ssvq.learn.support.distances import DistanceHomology

__all__ = ["DistanceHomology"]
