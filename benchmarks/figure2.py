"""Figure 2 of Huang and Kecman: the graph models on four newsgroups, with 4 to 50 labels."""

import re
from functools import cache

import numpy as np
import pandas as pd
import snowballstemmer
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, TfidfVectorizer

from benchmarks.draws import arguments, draw_labels, print_row
from ssvq.learn.memory import ArrayProximity
from ssvq.learn.papers import graph

LABELS = (4, 10, 20, 30, 40, 50)
WIDTHS = (0.15, 0.3, None)
MODELS = {"Consistency": graph.consistency, "Harmonic": graph.harmonic}
# The errors that the paper's text gives, by the number of labels.
PAPER = {
    ("Consistency", "not stated", "plain"): {4: 46, 50: 22},
    ("Consistency", "not stated", "normalised"): {4: 22, 50: 13},
    ("Harmonic", 0.3, "normalised"): {50: 10},
}


def load(folder):
    """Cosine distances between the TF-IDF vectors of the articles, and their classes."""
    table = pd.read_csv(folder / "newsgroups" / "docs.csv.gz", na_filter=False)
    stem = cache(snowballstemmer.stemmer("porter").stemWord)

    def stems(text):
        words = re.findall("[a-z]{2,}", text.lower())
        return [stem(word) for word in words if word not in ENGLISH_STOP_WORDS]

    vectors = TfidfVectorizer(analyzer=stems, min_df=6).fit_transform(table["text"])
    kept = vectors.getnnz(axis=1) > 0
    vectors = vectors[kept]
    print(f"{vectors.shape[0]} articles, {vectors.shape[1]} words\n")
    distances = np.maximum(1 - (vectors @ vectors.T).toarray(), 0)
    np.fill_diagonal(distances, 0)
    return ArrayProximity(distances), pd.factorize(table["label"][kept], sort=True)[0]


def errors(model, affinity, truth, y):
    """Without and with normalised outputs. An article that gets no class counts as an error."""
    outputs = model(affinity, y)
    decisions = graph.decide(outputs), graph.decide(outputs, graph.normalise(outputs))
    return [100 * np.mean((decided != truth)[y < 0]) for decided in decisions]


def main(folder, draws):
    proximity, truth = load(folder)
    print_row("Model", "Width", "Outputs", *(f"{count} labels" for count in LABELS), header=True)
    for name, model in MODELS.items():
        for width in WIDTHS:
            affinity = graph.affinity(proximity, width=width)
            trials = [
                [
                    errors(model, affinity, truth, draw_labels(truth, count, seed))
                    for count in LABELS
                ]
                for seed in range(draws)
            ]
            for outputs, means in zip(
                ("plain", "normalised"), np.mean(trials, axis=0).T, strict=True
            ):
                print_row(name, width or "default", outputs, *(f"{mean:.1f}" for mean in means))
    for (name, *setting), quoted in PAPER.items():
        print_row(f"{name}, in the paper", *setting, *(quoted.get(count, "") for count in LABELS))


if __name__ == "__main__":
    main(*arguments(__doc__, draws=100))
