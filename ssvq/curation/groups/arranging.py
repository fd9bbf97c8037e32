"""The long work behind the groups and the map. Each is done once for a comparison."""

import numpy as np

from ssvq.core import Mask, Neighbours, Progress
from ssvq.curation.groups.finding import cluster
from ssvq.curation.snapshot import Snapshot
from ssvq.curation.training.runner import Trainer
from ssvq.proximity import Compute
from ssvq.store.database import WORK_LOCK
from ssvq.store.map import Arrangement, Clusters, MapPoints

NEIGHBOURS = 80


def arrange(trainer: Trainer, compute: Compute, progress: Progress, *, draw: bool) -> None:
    """Find the groups and, with `draw`, the map's points, unless the cache has them."""
    with trainer.alone("map.lock" if draw else "groups.lock", progress):
        view = trainer.snapshot()
        stamp, seed = view.settings.comparison, view.settings.seed

        def missing(kind: type[Arrangement]) -> bool:
            old = kind.load(trainer.cache / kind.FILE)
            return old is None or old.fingerprint != stamp

        def keep(made: Arrangement) -> None:
            with trainer.alone(WORK_LOCK, progress):
                made.save(trainer.cache)

        if not (missing(Clusters) or (draw and missing(MapPoints))):
            return
        with trainer.alone(WORK_LOCK, progress):
            neighbours, real = _links(trainer, view, compute, progress)
        positions = np.array(view.records.comparable)
        if missing(Clusters):
            relatives = np.bincount(neighbours.indices[real], minlength=len(positions))
            keep(Clusters(stamp, positions, cluster(neighbours, real, seed, progress), relatives))
        if draw:
            from ssvq.proximity.tsne import embed

            keep(MapPoints(stamp, positions, embed(neighbours, real, seed, progress)))


def _links(
    trainer: Trainer, view: Snapshot, compute: Compute, progress: Progress
) -> tuple[Neighbours, Mask]:
    """Return every record's neighbours, and which of them are real relatives."""
    neighbours = trainer.compare(view, compute, progress).neighbours(NEIGHBOURS)
    return neighbours, neighbours.indices >= 0
