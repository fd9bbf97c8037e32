"""Invented proteins and an invented model."""

import json

import numpy as np
from safetensors.numpy import save_file

LETTERS = np.array(list("ACDEFGHIKLMNPQRSTVWY"))
LAYERS, WIDTH, HEADS = 6, 32, 4


def write_tiny_model(folder, seed=0):
    """The files of an ESM-2 as transformers saves it."""
    random = np.random.default_rng(seed)
    weights = {"esm.embeddings.word_embeddings.weight": random.normal(size=(33, WIDTH))}
    dense = {f"attention.self.{part}": (WIDTH, WIDTH) for part in ("query", "key", "value")}
    dense |= {"attention.output.dense": (WIDTH, WIDTH), "intermediate.dense": (4 * WIDTH, WIDTH)}
    dense |= {"output.dense": (WIDTH, 4 * WIDTH)}
    for layer in range(LAYERS):
        prefix = f"esm.encoder.layer.{layer}"
        for name, shape in dense.items():
            weights[f"{prefix}.{name}.weight"] = random.normal(size=shape) / shape[1] ** 0.5
            weights[f"{prefix}.{name}.bias"] = random.normal(size=shape[0]) / 10
        for name in ("attention.LayerNorm", "LayerNorm"):
            weights[f"{prefix}.{name}.weight"] = random.uniform(0.7, 1.5, WIDTH)
            weights[f"{prefix}.{name}.bias"] = random.normal(size=WIDTH) / 10
    folder.mkdir(exist_ok=True)
    save_file({k: v.astype(np.float32) for k, v in weights.items()}, folder / "model.safetensors")
    config = {"model_type": "esm", "position_embedding_type": "rotary", "token_dropout": True}
    config |= {"num_hidden_layers": LAYERS, "hidden_size": WIDTH, "num_attention_heads": HEADS}
    (folder / "config.json").write_text(json.dumps(config | {"layer_norm_eps": 1e-5}))
    return folder


def random_proteins(count, length=60, seed=99):
    return ["".join(row) for row in np.random.default_rng(seed).choice(LETTERS, (count, length))]


def fasta(path, sequences, prefix="p"):
    path.write_text("".join(f">{prefix}{n}\n{text}\n" for n, text in enumerate(sequences)))
    return path


class Enzymes:
    """Twelve clades of one family. Each clade has members of all four classes."""

    SITES = (20, 47, 71)
    """0-based."""
    POCKETS = ("DWG", "KAF", "DAP", "YWF")

    def __init__(self, count=360, length=90, seed=0):
        random = np.random.default_rng(seed)

        def mutated(rows, rate):
            changed = random.random(rows.shape) < rate
            return np.where(changed, random.choice(LETTERS, rows.shape), rows)

        root = random.choice(LETTERS, length)
        self.clade, self.truth = random.integers(12, size=count), np.arange(count) % 4
        rows = mutated(mutated(np.tile(root, (12, 1)), 0.2)[self.clade], 0.15)
        rows[:, self.SITES] = np.array([list(pocket) for pocket in self.POCKETS])[self.truth]
        self.root, self.sequences = "".join(root), ["".join(row) for row in rows]
