"""ESM-2's encoder (Lin et al. 2023) as an ONNX graph, built straight from its weights."""

import os
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from threading import Lock
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ssvq.core import Floats, InputError
from ssvq.proximity.embed.models import WEIGHTS, Shape, read_shape

LONGEST = 1022
"""ESM-2 was trained on at most this many residues at a time."""
LAYERS_READ = 4
_LETTERS, _FIRST_LETTER, _START, _END = "LAGVSERTIDPKQNFYMHWCXBUZO", 4, 0, 2
_UNMASKED = 0.88
"""Training hid 12% of the tokens, and the model scales its input to match."""
_LARGEST_WEIGHT = 63
"""Weights have 7 bits, as sums of 8-bit ones overflow on processors without VNNI."""
_LOADING = Lock()


def layers_read(shape: Shape) -> range:
    """Return the layers whose output is used, counted from 1.

    They end two thirds of the way up. Later layers serve the guessing of single residues.
    """
    last = max(round(2 * shape.layers / 3), 1)
    return range(max(last - LAYERS_READ, 0) + 1, last + 1)


def tokens(sequence: str) -> NDArray[np.int64]:
    """Return ESM-2's tokens for a protein. A letter that it does not know counts as X."""
    numbers = (_LETTERS.find(letter if letter in _LETTERS else "X") for letter in sequence)
    return np.array([_START, *(_FIRST_LETTER + number for number in numbers), _END], np.int64)


def import_runtime() -> ModuleType:
    """Return ONNX Runtime, or say how to get it."""
    # Unless told otherwise before it is imported, ONNX Runtime reports its use to Microsoft.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    try:
        import onnxruntime
    except ImportError as error:
        raise InputError(
            f"The language model needs ONNX Runtime, which is not available here ({error}). "
            "Install the package onnxruntime. On Intel Macs and before macOS 14, it needs "
            "Python 3.13 or older."
        ) from error
    return onnxruntime


class Network:
    """A model, ready to run. Threads may share it; each call uses one core."""

    def __init__(self, folder: Path) -> None:
        onnxruntime = import_runtime()
        from safetensors import SafetensorError, safe_open

        onnxruntime.disable_telemetry_events()
        shape = read_shape(folder)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 4
        try:
            with safe_open(folder / WEIGHTS, "np") as weights:
                graph = _Graph(weights, shape).encoder()
        except (SafetensorError, OSError, ValueError, TypeError) as error:
            raise InputError(
                f"{folder / WEIGHTS} is damaged, or is not the ESM-2 model that its folder "
                f"describes: {error}"
            ) from error
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])

    def states(self, sequence: str) -> Floats:
        """Return (layers read, residues, width), each residue's state standardised.

        A protein goes through alone: activations are rounded to 8 bits on a scale that a batch
        would share. One longer than `LONGEST` goes in equal windows.
        """
        windows = -(-len(sequence) // LONGEST)
        cuts = [len(sequence) * number // windows for number in range(windows + 1)]
        parts = (
            self._session.run(None, {"tokens": tokens(sequence[start:stop])[None]})[0][:, 1:-1]
            for start, stop in pairwise(cuts)
        )
        return np.concatenate(list(parts), axis=1)


def load_network(folder: Path) -> Network:
    """Return the model in a folder, loading it once for all the threads of a process."""
    with _LOADING:
        return _load(folder, (folder / WEIGHTS).stat().st_mtime_ns)


@lru_cache(1)
def _load(folder: Path, changed: int) -> Network:
    return Network(folder)


class _Graph:
    """Collects the nodes and constants of an ONNX graph."""

    def __init__(self, weights: Any, shape: Shape) -> None:
        self._weights, self._shape = weights, shape
        self._prefix = "esm." if any(key.startswith("esm.") for key in list(weights.keys())) else ""
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def encoder(self) -> bytes:
        """Return the whole model, from `tokens` to the stacked states of the layers read."""
        from onnx import TensorProto, helper

        shape, read = self._shape, layers_read(self._shape)
        table = self._weight("embeddings.word_embeddings.weight", -1, shape.width)
        x = self._node("Gather", table * np.float32(_UNMASKED**shape.token_dropout), "tokens")
        size = shape.width // shape.heads
        angles = np.outer(np.arange(LONGEST + 2), 10000.0 ** -(np.arange(0, size, 2) / size))
        turns = [np.zeros(1, np.int64), *np.array([np.cos(angles), np.sin(angles)], np.float32)]
        rotation = [self._constant(part) for part in turns]
        states, ones = [], np.ones(shape.width, np.float32)
        for number in range(read.stop - 1):
            x = self._layer(x, f"encoder.layer.{number}", rotation)
            if number + 1 in read:
                states.append(self._node("LayerNormalization", x, ones))
        output = self._node("Concat", *states, axis=0)
        graph = helper.make_graph(
            self._nodes,
            "esm2",
            [helper.make_tensor_value_info("tokens", TensorProto.INT64, [1, "length"])],
            [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)],
            self._constants,
        )
        operators = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(graph, opset_imports=operators, ir_version=8).SerializeToString()

    def _layer(self, x: str, name: str, rotation: list[str]) -> str:
        normal = self._normalise(x, f"{name}.attention.LayerNorm")
        query, key, value = (
            self._linear(normal, f"{name}.attention.self.{part}")
            for part in ("query", "key", "value")
        )
        query, key = (self._extra("RotaryEmbedding", part, *rotation) for part in (query, key))
        mixed = self._extra("MultiHeadAttention", query, key, value, num_heads=self._shape.heads)
        x = self._node("Add", x, self._linear(mixed, f"{name}.attention.output.dense"))
        wide = self._linear(self._normalise(x, f"{name}.LayerNorm"), f"{name}.intermediate.dense")
        return self._node("Add", x, self._linear(self._extra("Gelu", wide), f"{name}.output.dense"))

    def _normalise(self, x: str, name: str) -> str:
        parts = (self._weight(f"{name}.{part}", self._shape.width) for part in ("weight", "bias"))
        return self._node("LayerNormalization", x, *parts, epsilon=self._shape.epsilon)

    def _linear(self, x: str, name: str) -> str:
        """Add a dense layer in integer arithmetic, with a scale for each output."""
        bias = self._weight(f"{name}.bias", -1)
        weight = self._weight(f"{name}.weight", len(bias), -1)
        scale = np.abs(weight).max(axis=1).clip(1e-12) / np.float32(_LARGEST_WEIGHT)
        whole = np.rint(weight / scale[:, None]).astype(np.int8).T
        return self._extra("DynamicQuantizeMatMul", x, whole, scale, "", bias)

    def _weight(self, name: str, *shape: int) -> Floats:
        found = self._weights.get_tensor(self._prefix + name).astype(np.float32, copy=False)
        if found.reshape(shape).shape != found.shape:
            raise ValueError(f"{name} has the shape {found.shape}")
        return found

    def _constant(self, array: NDArray[Any]) -> str:
        from onnx.numpy_helper import from_array

        self._constants.append(from_array(array, f"constant{len(self._constants)}"))
        return self._constants[-1].name

    def _node(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        from onnx.helper import make_node

        names = [part if isinstance(part, str) else self._constant(part) for part in inputs]
        self._nodes.append(make_node(operator, names, [f"node{len(self._nodes)}"], **attributes))
        return self._nodes[-1].output[0]

    def _extra(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        """Add one of ONNX Runtime's own fused operators."""
        return self._node(operator, *inputs, domain="com.microsoft", **attributes)
