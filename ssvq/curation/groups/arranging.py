"""The long work behind the groups and the map. Each is done once for a comparison."""

import numpy as np

from ssvq.core import Mask, Neighbours, Progress, Records
from ssvq.curation.groups.finding import ALIGNED_RESOLUTION, DISTANCE_RESOLUTION, cluster, map_edges
from ssvq.curation.homology import homology_of
from ssvq.curation.homology.limits import ALIGNED_KINDS
from ssvq.curation.snapshot import Snapshot
from ssvq.curation.training.runner import Trainer
from ssvq.learn.guided.graph import NEIGHBOURS
from ssvq.proximity import Compute
from ssvq.store.database import WORK_LOCK
from ssvq.store.map import Arrangement, Clusters, MapPoints

TESTED = 20
"""Only this many neighbours are tested for homology, as each test may take an alignment."""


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
            aligned = view.settings.kind in ALIGNED_KINDS
            resolution = ALIGNED_RESOLUTION if aligned else DISTANCE_RESOLUTION
            levels = cluster(neighbours, real, resolution, seed, progress)
            nearest = neighbours.indices[:, :TESTED], neighbours.distances[:, :TESTED]
            keep(Clusters(stamp, positions, levels, relatives, *nearest))
        if draw:
            from ssvq.proximity.tsne import embed

            points = embed(neighbours, map_edges(neighbours, real), seed, progress)
            keep(MapPoints(stamp, positions, points))


def _links(
    trainer: Trainer, view: Snapshot, compute: Compute, progress: Progress
) -> tuple[Neighbours, Mask]:
    """Return every record's neighbours, and which of them are real relatives."""
    proximity = trainer.compare(view, compute, progress)
    records = Records(
        view.settings.kind, [view.records.items[at] for at in view.records.comparable]
    )
    test = homology_of(records, view.settings.scoring, proximity, trainer.cache, compute, progress)
    neighbours = proximity.neighbours(NEIGHBOURS)
    tested = test.links(Neighbours._make(part[:, :TESTED] for part in neighbours))
    return neighbours, np.pad(tested, ((0, 0), (0, neighbours.indices.shape[1] - tested.shape[1])))
