"""The language model: agreement with transformers, speed, and top hits among remote homologues.

python -m benchmarks.language agreement DATA_FOLDER [--model NAME]    needs torch and transformers
python -m benchmarks.language speed DATA_FOLDER [--model NAME]        the same
python -m benchmarks.language hits DATA_FOLDER [--model NAME] [--cache FOLDER]
python -m benchmarks.language constants DATA_FOLDER [--cache FOLDER]
python -m benchmarks.language loop DATA_FOLDER [--sets NAME...] [--cache FOLDER]

The first two read `scop40`, and the next two `cath20`. See `avx2_only.c` for AVX2 alone. A set
is named as in `benchmarks.sets`; with strangers, `loop` also reports the calls.
"""

import argparse
import time
import zlib
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd

from benchmarks.sets import Case, load
from ssvq.core import Records, Scoring, canonical_order, no_progress
from ssvq.curation.homology import homology_of
from ssvq.io import read_records
from ssvq.learn.train import Space
from ssvq.proximity import Compute, compare, dissimilarity
from ssvq.proximity.embed import embeddings, space
from ssvq.proximity.embed.models import LANGUAGE_MODELS, model_folder, read_shape
from ssvq.proximity.embed.network import layers_read, tokens

HUB_NEIGHBOURS = 10
BATCH_TOKENS = 1024


def sample(data, count):
    items = read_records(data / "scop40" / "seqs.fasta").records.items
    return [items[at].sequence for at in canonical_order(items)[:count]]


def reference(model, dtype="float32"):
    """Return transformers' tokenizer and model, on one core."""
    import torch
    from transformers import AutoTokenizer, EsmModel

    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    folder = model_folder(model)
    network = EsmModel.from_pretrained(folder, add_pooling_layer=False, dtype=getattr(torch, dtype))
    known = LANGUAGE_MODELS[model]
    return AutoTokenizer.from_pretrained(known.repository, revision=known.revision), network.eval()


def agreement(args):
    sequences, (tokenizer, network) = sample(args.data, args.proteins), reference(args.model)
    read, theirs = layers_read(read_shape(model_folder(args.model))), []
    for sequence in sequences:
        inputs = tokenizer(sequence, return_tensors="pt")
        assert inputs["input_ids"][0].tolist() == tokens(sequence).tolist()
        hidden = network(**inputs, output_hidden_states=True).hidden_states
        states = np.array([hidden[layer][0, 1:-1].numpy() for layer in read])
        states = (states - states.mean(2, keepdims=True)) / states.std(2, keepdims=True)
        theirs.append(embeddings.pool(states))
    theirs, ours = np.array(theirs), embeddings.embed_tile(args.model, sequences).astype(float)
    centre, spread = theirs.mean(axis=0), theirs.std(axis=0)
    each = [np.corrcoef((pair - centre) / spread)[0, 1] for pair in np.stack([ours, theirs], 1)]
    print(
        f"correlation of standardised embeddings: mean {np.mean(each):.4f}, least {min(each):.4f}"
    )
    first, second = (space.Axes.of(rows).project(rows) for rows in (ours, theirs))
    difference = np.abs(first @ first.T - second @ second.T)
    print(f"difference in similarity: mean {difference.mean():.4f}, most {difference.max():.4f}")


def speed(args):
    sequences = sorted(sample(args.data, args.proteins), key=len)

    def report(name, run, batches):
        run(batches[0])
        began = time.process_time()
        for batch in batches:
            run(batch)
        rate = sum(map(len, sequences)) / (time.process_time() - began)
        print(f"{name}: {rate:,.0f} residues a CPU second", flush=True)

    alone, batched = [[sequence] for sequence in sequences], [[]]
    for sequence in sequences:  # of similar lengths, so that little is padding
        if batched[-1] and (len(batched[-1]) + 1) * len(sequence) > BATCH_TOKENS:
            batched.append([])
        batched[-1].append(sequence)
    report("ssvq", lambda batch: embeddings.embed_tile(args.model, batch), alone)
    for dtype in args.types:
        tokenizer, network = reference(args.model, dtype)

        def run(batch, tokenizer=tokenizer, network=network):
            network(**tokenizer(batch, return_tensors="pt", padding=True))

        if dtype == "float32":
            report(f"transformers, {dtype}, one at a time", run, alone)
        report(f"transformers, {dtype}, batched", run, batched)
        last = layers_read(read_shape(model_folder(args.model)))[-1]
        network.encoder.layer = network.encoder.layer[:last]
        report(f"transformers, {dtype}, batched, stopped at layer {last}", run, batched)


def cath(data):
    """Return the records, their superfamilies, and which are queries or in the tuning third."""
    items = read_records(data / "cath20" / "seqs.fasta").records.items
    table = pd.read_csv(data / "cath20" / "labels.csv", dtype=str, index_col="id")
    table = table.loc[[record.id for record in items]]
    tuning = np.array([zlib.crc32(label.encode()) % 3 == 0 for label in table["label"]])
    return items, table["label"].to_numpy(), (table["is_query"] == "1").to_numpy(), tuning


def top_hits(items, model, cache):
    """Rank as `ssvq matrix` would, less half of each target's mean distance to its neighbours."""
    proximity = compare(
        Records("protein", items), Scoring(search="exact", language_model=model), cache
    )
    hubness = proximity.neighbours(HUB_NEIGHBOURS).distances.mean(axis=1) / 2
    everyone, best = np.arange(len(items)), []
    for rows in np.array_split(everyone, 1 + len(items) // 500):
        block = proximity.block(rows, everyone) - hubness
        block[np.arange(len(rows)), rows] = np.inf
        best.append(block.argmin(axis=1))
    return np.concatenate(best)


def print_hits(name, labels, best, queries):
    right = pd.Series(100.0 * (labels[best] == labels))[queries]
    by_family = right.groupby(labels[queries]).mean().mean()
    print(f"{name}: {right.mean():.1f}% of queries, {by_family:.1f}% by superfamily", flush=True)


def hits(args):
    items, labels, queries, tuning = cath(args.data)
    best = top_hits(items, None if args.model == "none" else args.model, args.cache)
    print_hits("all", labels, best, queries)
    print_hits("superfamilies that chose no constant", labels, best, queries & ~tuning)


def constants(args):
    """Vary each constant alone, on a third of the superfamilies."""
    items, labels, queries, tuning = cath(args.data)
    items = [items[at] for at in np.flatnonzero(tuning)]

    def without(*parts):
        kept = [part for part in range(4) if part not in parts]
        return lambda wanted, *_: np.array([rows[s].reshape(4, -1)[kept].ravel() for s in wanted])

    trials = [
        ("as released", space, "AXES", space.AXES),
        ("the mean alone", space, "embed", without(1, 2, 3)),
        ("no trends", space, "embed", without(1, 2)),
        ("no range", space, "embed", without(3)),
    ]
    for module, name, values in [
        (space, "AXES", (256, 512)),
        (space, "WHITENING", (0.0, 0.5)),
        (dissimilarity, "MOST_MODEL_EVIDENCE", (15.0, 50.0)),
        (dissimilarity, "MODEL_STEEPNESS", (1.3, 3.0)),
        (dissimilarity, "TRUSTED_LENGTH", (1, 100)),
    ]:
        trials += [(f"{name} = {value}", module, name, value) for value in values]
    sequences, folder = (
        list({r.sequence for r in items}),
        args.cache and args.cache / embeddings.model_key(args.model),
    )
    rows = dict(
        zip(
            sequences,
            embeddings.embed(sequences, args.model, folder, Compute(), no_progress),
            strict=True,
        )
    )
    for title, module, name, value in trials:
        with patch.object(space, "embed", without()), patch.object(module, name, value):
            best = top_hits(items, args.model, None)
        print_hits(title, labels[tuning], best, queries[tuning])


def loop(args):
    """Print errors (%) over the members after 100 and 200 labels from the queue."""
    scoring = Scoring(language_model=args.model)
    for name in args.sets:
        plain = load(args.data, name, args.cache)
        proximity = compare(plain.records, scoring, plain.cache)
        case = Case.of(plain.records, plain.truth, proximity, plain.cache)
        case.space = Space(proximity, homology_of(plain.records, scoring, proximity, plain.cache))
        members, rows = case.truth >= 0, []
        for seed in range(args.seeds):
            for asked, fit in case.loop(200, seed):
                if len(asked) in (100, 200):
                    right = case.right(asked, fit)
                    shares = ~right[members], (right & fit.called)[members], fit.called[~members]
                    rows.append([len(asked), *(100 * x.sum() / max(len(x), 1) for x in shares)])
        columns = ["labels", "error", "members called right", "strangers called"]
        print(name, pd.DataFrame(rows, columns=columns).groupby("labels").mean().round(2), sep="\n")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (agreement, speed, hits, constants, loop)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("part", choices=parts)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="esm2-35m", help="for hits, also `none`")
    parser.add_argument("--cache", type=Path, help="keeps the embeddings between runs")
    parser.add_argument("--proteins", type=int, default=100)
    parser.add_argument("--types", nargs="+", default=["float32", "bfloat16"])
    parser.add_argument("--seeds", type=int, default=5)
    sets = ["scop40", "kinases", "toxins", "scop40+other_folds.fasta"]
    parser.add_argument("--sets", nargs="+", default=sets)
    arguments = parser.parse_args()
    parts[arguments.part](arguments)
