"""Placing the records on the map."""

import numpy as np

from ssvq.core import Progress
from ssvq.curation.training.runner import Trainer
from ssvq.proximity import Compute
from ssvq.store.database import WORK_LOCK
from ssvq.store.map import LAYOUT_FILE, Layout, load_layout, save_layout


def draw_map(trainer: Trainer, compute: Compute, progress: Progress) -> None:
    from ssvq.proximity.tsne import embed

    with trainer.alone("map.lock", progress):
        view, old = trainer.snapshot(), load_layout(trainer.cache / LAYOUT_FILE)
        if old and old.fingerprint == view.settings.comparison:
            return
        with trainer.alone(WORK_LOCK, progress):
            proximity = trainer.compare(view, compute, progress)
        points = embed(proximity, view.settings.seed, progress)
        layout = Layout(view.settings.comparison, np.array(view.records.comparable), points)
        with trainer.alone(WORK_LOCK, progress):
            save_layout(trainer.cache / LAYOUT_FILE, layout)
