"""The ONNX graph computes ESM-2, and a model's files are found or refused with a reason."""

import json
import os
import shutil
import sys

import huggingface_hub
import numpy as np
import pytest
from safetensors.numpy import load_file
from scipy.special import erf, softmax

from ssvq.core import InputError, no_progress
from ssvq.core.errors import Cancelled
from ssvq.proximity import Compute
from ssvq.proximity.embed import embeddings, models
from ssvq.proximity.embed.network import LONGEST, Network, layers_read
from tests.language.invented import HEADS, random_proteins

VOCABULARY = "0123LAGVSERTIDPKQNFYMHWCXBUZO"


def standardised(x):
    return (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5)


def textbook_states(folder, sequence, layers):
    """ESM-2 in plain float64, as its paper and transformers describe it."""
    weights = {k: v.astype(float) for k, v in load_file(folder / "model.safetensors").items()}
    x = (
        0.88
        * weights["esm.embeddings.word_embeddings.weight"][
            [VOCABULARY.index(letter) for letter in f"0{sequence}2"]
        ]
    )

    def rotate(h):
        half = h.shape[-1] // 2
        angles = np.tile(np.outer(range(len(x)), 1e4 ** -(np.arange(half) / half)), 2)
        return h * np.cos(angles) + np.dstack([-h[..., half:], h[..., :half]]) * np.sin(angles)

    def apply(name, h):
        weight, bias = (
            weights[f"esm.encoder.layer.{layer}.{name}.{p}"] for p in ("weight", "bias")
        )
        return standardised(h) * weight + bias if "Norm" in name else h @ weight.T + bias

    states = []
    for layer in range(layers):  # noqa: B007
        normal = apply("attention.LayerNorm", x)
        q, k, v = (
            apply(f"attention.self.{part}", normal).reshape(len(x), HEADS, -1).swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        mixed = softmax(rotate(q) @ rotate(k).swapaxes(1, 2) / q.shape[-1] ** 0.5, axis=-1) @ v
        x = x + apply("attention.output.dense", mixed.swapaxes(0, 1).reshape(x.shape))
        wide = apply("intermediate.dense", apply("LayerNorm", x))
        x = x + apply("output.dense", wide * (1 + erf(wide / 2**0.5)) / 2)
        states.append(standardised(x)[1:-1])
    return np.array(states)


@pytest.fixture(scope="module")
def network(tiny_model):
    return Network(tiny_model)


@pytest.mark.parametrize("sequence", ["M", "MKXBUZOW", *random_proteins(1, 200)])
def test_states_are_esm2s(network, tiny_model, sequence):
    error = network.states(sequence) - textbook_states(tiny_model, sequence, 4)
    assert np.sqrt((error**2).mean()) < 0.04


def test_the_published_models_are_read_two_thirds_up():
    assert layers_read(models.Shape(12, 480, 20, 1e-5, True)) == range(5, 9)
    assert layers_read(models.Shape(30, 640, 20, 1e-5, True)) == range(17, 21)


def test_a_long_protein_goes_in_windows_and_odd_letters_count_as_x(network):
    left, right = random_proteins(2, LONGEST - 100)
    whole = network.states(left + right)
    assert np.array_equal(whole, np.hstack([network.states(left), network.states(right)]))
    assert np.array_equal(network.states("MKJ*W"), network.states("MKXXW"))


def test_onnx_runtime_is_told_not_to_report(network):
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"


def test_a_bad_folder_is_refused_with_the_cause(tiny_model, tmp_path):
    with pytest.raises(InputError, match="esm2-35m or esm2-150m, or a folder"):
        models.check_model(models.resolve_model("protein", "esm2-35"))
    with pytest.raises(InputError, match="reads proteins"):
        models.resolve_model("nucleotide", "esm2-35m")
    with pytest.raises(InputError, match=r"has no config\.json"):
        models.check_model(str(tmp_path))
    folder = shutil.copytree(tiny_model, tmp_path / "model")
    config = json.loads((folder / "config.json").read_text())
    for change, cause in [
        ({"model_type": "bert"}, "another kind of model"),
        ({"hidden_size": 64}, "is not the ESM-2 model"),
        ({"num_hidden_layers": 30}, "is not the ESM-2 model"),
    ]:
        (folder / "config.json").write_text(json.dumps(config | change))
        with pytest.raises(InputError, match=cause):
            Network(folder)
    (folder / "config.json").write_text(json.dumps(config))
    os.truncate(folder / "model.safetensors", 5000)
    with pytest.raises(InputError, match="damaged"):
        Network(folder)


@pytest.fixture
def hub(monkeypatch):
    """Stands in for the hub, on a machine that has downloaded nothing."""
    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda *a, **k: None)
    return lambda download: monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)


def test_a_pinned_revision_is_downloaded_with_progress_and_no_telemetry(hub, tiny_model):
    asked, heard = [], []

    def download(repository, file, revision, token, tqdm_class):
        asked.append((repository, revision, huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY))
        with tqdm_class(total=136e6, initial=0, desc=file) as bar:
            bar.update(68e6)
        return tiny_model / file

    hub(download)
    assert models.resolve_model("protein", "ESM2-35M") == "esm2-35m"
    models.check_model("esm2-35m")
    assert not asked and not models.is_downloaded("esm2-35m")
    assert models.model_folder("esm2-35m", lambda _, done: heard.append(done)) == tiny_model
    pinned = "facebook/esm2_t12_35M_UR50D", "6fbf070e65b0b7291e7bbcd451118c216cff79d8", True
    assert set(asked) == {pinned} and heard[-1] == 0.5

    def cancel(stage, done):
        if done:
            raise Cancelled

    with pytest.raises(Cancelled):
        models.model_folder("esm2-35m", cancel)


def test_without_a_network_it_says_how_to_supply_a_folder(hub):
    def offline(*args, **options):
        raise huggingface_hub.errors.LocalEntryNotFoundError("no network")

    hub(offline)
    with pytest.raises(InputError, match=r"model\.safetensors from https://.*give that folder"):
        models.model_folder("esm2-150m")


def test_without_onnx_runtime_nothing_is_downloaded(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    monkeypatch.setattr(embeddings, "model_folder", lambda *_: pytest.fail("It was fetched."))
    with pytest.raises(InputError, match="Install the package onnxruntime"):
        embeddings.embed(["MKV"], "esm2-35m", None, Compute(), no_progress)
