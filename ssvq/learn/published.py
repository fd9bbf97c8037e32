"""A published model's predictions, in the form of the default model's."""

from dataclasses import replace

import numpy as np

from ssvq.core import Floats, Indices, Prediction
from ssvq.core.fit import Rule
from ssvq.core.support import NoCall
from ssvq.learn.calls import CallOptions, least_called
from ssvq.learn.guided.model import CANDIDATES, Supporter
from ssvq.learn.papers.conformal import own_scores, p_values, set_b
from ssvq.learn.papers.models import IMPOSSIBLE


def published_prediction(
    scores: Floats, y: Indices, guided: Prediction, supporter: Supporter, rule: Rule
) -> Prediction:
    """Rank classes by the model's (n, L) `scores`, with the paper's p-values and set B.

    The papers give no probability, so each class keeps the one that the `guided` model gave it.
    """
    error_rate, threshold = rule.error_rate, rule.threshold
    own = own_scores(scores, y)
    p = p_values(-own[own > IMPOSSIBLE], -scores)
    order = np.argsort(-scores, axis=1, kind="stable")[:, :CANDIDATES]
    reached = np.take_along_axis(scores, order, axis=1) > IMPOSSIBLE
    padding = (0, 0), (0, CANDIDATES - order.shape[1])
    candidates = np.pad(np.where(reached, order, -1), padding, constant_values=-1)
    same = (candidates[:, :, None] == guided.candidates[:, None]) & (candidates >= 0)[:, :, None]
    chances = (same * guided.chances[:, None]).sum(axis=2)
    support = supporter(candidates[:, 0])
    options = CallOptions(candidates[:, :1], chances[:, :1], chances[:, :1], support, error_rate)
    call, no_call = options.call(max(threshold, least_called(options, y < 0)))
    return replace(
        guided,
        candidates=candidates,
        chances=chances,
        p_values=np.pad(np.take_along_axis(p, order, axis=1), padding),
        set_size=(p > error_rate).sum(axis=1),
        call=call,
        no_call=np.where(candidates[:, 0] < 0, NoCall.UNRELATED, no_call),
        second=support.second,
        in_set_b=set_b(p) | (call < 0),
    )
