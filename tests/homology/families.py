"""Invented sequences, and the homology test's verdict on them."""

import random
from collections import defaultdict

import numpy as np

from ssvq.core import Record, Records, Scoring, canonical_order
from ssvq.core.support import NoCall
from ssvq.curation.homology import homology_of
from ssvq.proximity import compare

PROTEIN, DNA = "AAACDDEEFGGHIIKKLLLMNPQRSSTTVVWY", "ACGT"


class Inventor(random.Random):
    def __init__(self, letters=PROTEIN):
        super().__init__(0)
        self.letters = letters

    def sequence(self, length):
        return "".join(self.choices(self.letters, k=length))

    def unrelated(self, count, length):
        return [self.sequence(length) for _ in range(count)]

    def mutant(self, ancestor, rate):
        return "".join(self.choice(self.letters) if self.random() < rate else x for x in ancestor)

    def family(self, ancestor, count=8, rate=0.2):
        return [self.mutant(ancestor, rate) for _ in range(count)]

    def coil(self, heptads):
        places = ["LLLIVMA", "EEKKQRAD", "EEKKQRAD", "LLLLA", "EEKQ", "EEKKQRAD", "EKKQR"]
        return "".join(self.choice(place) for _ in range(heptads) for place in places)


class Verdict:
    """Groups of sequences, judged for the class of the nearest labelled record.

    `labels` maps a group to its class; the rest are unlabelled.
    """

    def __init__(self, groups, labels, kind="protein", cache=None):
        items = [
            Record(f"{name} {number}", name, sequence)
            for name, sequences in groups.items()
            for number, sequence in enumerate(sequences)
        ]
        self.records = Records(kind, [items[at] for at in canonical_order(items)])
        self.classes = sorted(set(labels.values()))
        given = [labels.get(record.description) for record in self.records.items]
        self.y = y = np.array([self.classes.index(name) if name else -1 for name in given])
        self.proximity, labelled = compare(self.records, Scoring(), None), np.flatnonzero(y >= 0)
        block = self.proximity.block(np.arange(len(y)), labelled).copy()
        block[labelled, np.arange(len(labelled))] = np.inf
        self.predicted = y[labelled[block.argmin(axis=1)]]
        self.homology = homology_of(self.records, Scoring(), self.proximity, cache)
        self.support = self.homology.support(y, self.predicted)
        self.rows = defaultdict(list)
        for row, record in enumerate(self.records.items):
            self.rows[record.description].append(row)

    def reasons(self, group):
        return {NoCall(code) for code in self.support.no_call[self.rows[group]]}

    def calls(self, group):
        """The classes that the group's records would be given; None for no call."""
        no_call = self.support.no_call
        return {None if no_call[r] else self.classes[self.predicted[r]] for r in self.rows[group]}

    def both(self, group):
        pairs = np.column_stack([self.predicted, self.support.second])[self.rows[group]]
        return {"+".join(sorted(self.classes[at] for at in pair if at >= 0)) for pair in pairs}
