"""Random sequences, and families of their mutated copies."""

import random

from ssvq.figures.logo import LETTERS


def drawn(length, kind="protein", seed=0):
    return "".join(random.Random(seed).choices(LETTERS[kind], k=length))


def family(ancestor, count, kind="protein", change=0.15):
    draw = random.Random(ancestor)
    return [
        "".join(draw.choice(LETTERS[kind]) if draw.random() < change else a for a in ancestor)
        for _ in range(count)
    ]
