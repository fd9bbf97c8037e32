"""What each model does, as sentences and references for a methods paragraph."""

_SC_RPC = (
    "Zhu X, Schleif F-M, Hammer B (2013). Semi-Supervised Vector Quantization for proximity data. "
    "Proceedings of ESANN 2013."
)
_GRAPH = (
    "Huang T-M, Kecman V (2004). Semi-supervised learning from unbalanced labeled data: an "
    "improvement. Proceedings of KES 2004."
)
_P_VALUES = (
    "Confidence, credibility and prediction sets come from conformal p-values, calibrated on "
)
_GUIDED = (
    "Classes were predicted by semi-supervised conformal relational prototype classification "
    "(SC-RPC; Zhu, Schleif and Hammer) in the geometry of the records' neighbour graph, with a "
    "further term for the best hit among each prototype's labels. "
    f"{_P_VALUES}the labels, each left out in turn."
)
_CALLS = (
    " The probability of a prediction is a logistic estimate, adapted to the held-out labels. "
    "Predictions became labels only as far as their expected error stayed within the error rate."
)
_NAMES = {
    "sc-rpc": "semi-supervised conformal relational prototype classification (SC-RPC)",
    "c-rpc": "conformal relational prototype classification (C-RPC)",
    "rpc": "relational prototype classification (RPC)",
    "consistency": "the consistency method",
    "harmonic": "the harmonic Gaussian model",
}


def describe_model(model: str) -> tuple[str, list[str]]:
    """Return sentences on how a model predicts, and the references that they cite."""
    if model == "guided":
        return _GUIDED + _CALLS, [_SC_RPC]
    name = model.removesuffix("-normalised")
    how = _NAMES[name] + ", with outputs normalised by class" * (name != model)
    prototypes = name.endswith("rpc")
    authors = "Zhu, Schleif and Hammer" if prototypes else "as described by Huang and Kecman"
    text = f"Classes were predicted by {how} ({authors}). {_P_VALUES}five-fold cross-validation."
    return text + _CALLS, [_SC_RPC if prototypes else _GRAPH]
