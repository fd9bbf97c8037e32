"""One embedding for each protein: computed in tiles, and kept on disk as they finish."""

import hashlib
import time
from collections.abc import Sequence
from pathlib import Path
from uuid import uuid4

import numpy as np
from numpy.typing import NDArray

from ssvq.core import Floats, Indices, Progress
from ssvq.core.arrays import read_arrays, save_arrays
from ssvq.proximity.cache.files import places, sequence_keys
from ssvq.proximity.embed.models import LANGUAGE_MODELS, WEIGHTS, model_folder
from ssvq.proximity.embed.network import import_runtime, load_network
from ssvq.proximity.workers.pool import Compute, map_tiles, runs

STAGE = "Reading the proteins with the language model"
FORMAT = 2
"""Raise this when embeddings change meaning."""
TILE_RESIDUES = 2000
SAVE_SECONDS = 10


def pool(states: Floats) -> Floats:
    """Summarise a protein's states, (layers, residues, width), in one vector.

    The mean says what the protein is made of, and the range keeps its rare motifs. The two
    slowest cosine waves along the chain say what lies near either end and what in the middle.
    """
    residues = states.shape[1]
    waves = np.cos(np.outer(np.arange(3), np.arange(residues) + 0.5) * np.pi / residues)
    trends = np.einsum("kr,rw->kw", waves.astype(np.float32), states.mean(axis=0)) / residues
    return np.concatenate([*trends, np.ptp(states, axis=1).mean(axis=0)])


def embed_tile(model: str, sequences: Sequence[str]) -> NDArray[np.float16]:
    """Embed a few proteins. A cluster's worker finds the model as this machine does."""
    network = load_network(model_folder(model))
    return np.array([pool(network.states(sequence)) for sequence in sequences], np.float16)


def model_key(model: str) -> str:
    """Return a folder name for everything that decides an embedding."""
    if model in LANGUAGE_MODELS:
        version = LANGUAGE_MODELS[model].revision
    else:
        with (model_folder(model) / WEIGHTS).open("rb") as file:
            version = hashlib.file_digest(file, "sha256").hexdigest()
    return f"embeddings-{FORMAT}-{version[:16]}"


def embed(
    sequences: Sequence[str], model: str, folder: Path | None, compute: Compute, progress: Progress
) -> NDArray[np.float16]:
    """Return a row for each of some distinct proteins, embedding those that `folder` lacks."""
    keys = sequence_keys(sequences)
    rows: dict[int, NDArray[np.float16]] = {}
    for path in sorted(folder.glob("part-*.npz")) if folder else ():
        if saved := read_arrays(path):
            here, where = places(keys, saved["keys"])
            rows.update(zip(where.tolist(), saved["rows"][here], strict=True))
        else:
            path.unlink(missing_ok=True)

    unsaved: list[int] = []

    def save() -> None:
        if folder and unsaved:
            folder.mkdir(parents=True, exist_ok=True)
            new = np.array([rows[number] for number in unsaved])
            save_arrays(folder / f"part-{uuid4().hex}.npz", keys=keys[unsaved], rows=new)
        unsaved.clear()

    if lacking := [number for number in range(len(keys)) if number not in rows]:
        if not compute.scheduler:
            import_runtime()  # without it, a download would be in vain
        model_folder(model, progress)  # any download happens once, here, with its own progress
        lengths = np.array([len(sequence) for sequence in sequences])
        tiles: list[Indices] = runs(np.array(lacking), lengths[lacking] / TILE_RESIDUES)
        done, total = lengths.sum() - lengths[lacking].sum(), lengths.sum()
        jobs = ((model, [sequences[number] for number in tile]) for tile in tiles)
        progress(STAGE, done / total)
        saved_at = time.monotonic()
        try:
            for number, found in map_tiles(embed_tile, jobs, compute):
                rows.update(zip(tiles[number].tolist(), found, strict=True))
                unsaved.extend(tiles[number].tolist())
                if time.monotonic() - saved_at > SAVE_SECONDS:
                    save()
                    saved_at = time.monotonic()
                done += lengths[tiles[number]].sum()
                progress(STAGE, done / total)
        finally:
            save()
    return np.array([rows[number] for number in range(len(keys))])
