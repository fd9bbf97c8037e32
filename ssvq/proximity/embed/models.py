"""The language models on offer, and where their files come from. Nothing heavy is imported."""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ssvq.core import InputError, Kind, Progress, SsvqError, no_progress

CONFIG, WEIGHTS = "config.json", "model.safetensors"
DEFAULT_MODEL = "esm2-35m"
DOWNLOADING = "Downloading the language model"


@dataclass(frozen=True)
class Published:
    """One revision of a model on the Hugging Face hub."""

    title: str
    repository: str
    revision: str
    megabytes: int
    residues_a_second: int
    """Roughly, on one core with AVX2 alone. `benchmarks.language` measures it."""


LANGUAGE_MODELS = {
    "esm2-35m": Published(
        "ESM-2 35M",
        "facebook/esm2_t12_35M_UR50D",
        "6fbf070e65b0b7291e7bbcd451118c216cff79d8",
        136,
        3000,
    ),
    "esm2-150m": Published(
        "ESM-2 150M",
        "facebook/esm2_t30_150M_UR50D",
        "a695f6045e2e32885fa60af20c13cb35398ce30c",
        595,
        800,
    ),
}


class Shape(NamedTuple):
    """The size of a network, from its `config.json`."""

    layers: int
    width: int
    heads: int
    epsilon: float
    token_dropout: bool


def resolve_model(kind: Kind, name: object) -> str:
    """Return a published model's name or a folder's absolute path.

    A folder need not exist here, so that a project still opens on another machine.
    """
    if kind != "protein":
        raise InputError(f"The language model reads proteins; these records are of kind {kind}.")
    if not isinstance(name, str | os.PathLike) or not (text := str(name).strip()):
        raise InputError(f"The language model must be a name or a folder, not {name!r}.")
    return text.lower() if text.lower() in LANGUAGE_MODELS else str(_absolute(text))


def _absolute(text: str) -> Path:
    path = Path(os.path.expanduser(text))  # noqa: PTH111  (pathlib raises on an unknown user)
    return path.resolve() if not path.anchor and path.is_dir() else path


def check_model(name: str | None) -> None:
    """Refuse a resolved name that is neither a published model nor a folder that holds one."""
    if name is not None and name not in LANGUAGE_MODELS:
        read_shape(model_folder(name))


def describe_model(name: str | None) -> str:
    """Return the clause that a methods paragraph adds to the alignment's description."""
    if name is None:
        return ""
    known = LANGUAGE_MODELS.get(name)
    source = f"{known.repository}, revision {known.revision[:7]}" if known else Path(name).name
    return (
        f", plus the similarity of embeddings by the protein language model ESM-2 ({source}; "
        "Lin et al. 2023)"
    )


def embedding_seconds(name: str | None, residues: int, cores: int) -> float:
    """Estimate how long a model takes over some residues. A folder counts as the small model."""
    if name is None:
        return 0.0
    known = LANGUAGE_MODELS.get(name, LANGUAGE_MODELS[DEFAULT_MODEL])
    return residues / known.residues_a_second / cores


def is_downloaded(name: str) -> bool:
    """Say whether a published model is on this machine, without using the network."""
    return _downloaded(LANGUAGE_MODELS[name]) is not None


def model_folder(name: str, progress: Progress = no_progress) -> Path:
    """Return the folder with the files of a resolved name, downloading a published model once."""
    if known := LANGUAGE_MODELS.get(name):
        return _downloaded(known) or _download(known, progress)
    if not Path(name).is_dir():
        raise InputError(
            f"There is no language model {name!r}. Choose {' or '.join(LANGUAGE_MODELS)}, or a "
            f"folder that holds an ESM-2 model's {CONFIG} and {WEIGHTS}."
        )
    for file in (CONFIG, WEIGHTS):
        if not Path(name, file).is_file():
            raise InputError(f"The language model's folder {name} has no {file}.")
    return Path(name)


def read_shape(folder: Path) -> Shape:
    """Read a model's configuration, and refuse any that is not ESM-2's."""
    try:
        config = json.loads((folder / CONFIG).read_bytes())
        if (config["model_type"], config["position_embedding_type"]) != ("esm", "rotary"):
            raise ValueError("it describes another kind of model")
        return Shape(
            int(config["num_hidden_layers"]),
            int(config["hidden_size"]),
            int(config["num_attention_heads"]),
            float(config["layer_norm_eps"]),
            bool(config["token_dropout"]),
        )
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"{folder / CONFIG} is not the configuration of an ESM-2 model: {error}"
        ) from error


def _downloaded(model: Published) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    found = [
        try_to_load_from_cache(model.repository, file, revision=model.revision)
        for file in (CONFIG, WEIGHTS)
    ]
    return Path(str(found[0])).parent if all(isinstance(path, str) for path in found) else None


def _download(model: Published, progress: Progress) -> Path:
    import huggingface_hub
    from tqdm import tqdm

    # The variable is for the hub's native downloader; the constant was read at import.
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY = True

    class Bar(tqdm):
        """Passes the hub's count of bytes to `progress`, and draws nothing."""

        def __init__(self, *args: object, initial: int = 0, **options: object) -> None:
            super().__init__(disable=True, initial=initial)

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            progress(DOWNLOADING, min(self.n / (model.megabytes * 1e6), 1.0))

    progress(DOWNLOADING, 0.0)
    try:
        for file in (CONFIG, WEIGHTS):
            path = huggingface_hub.hf_hub_download(
                model.repository, file, revision=model.revision, token=False, tqdm_class=Bar
            )
    except SsvqError:
        raise
    except Exception as error:  # the client's errors share no base across its versions
        raise InputError(
            f"{model.title} could not be downloaded ({type(error).__name__}). Without a network, "
            f"fetch {CONFIG} and {WEIGHTS} from https://huggingface.co/{model.repository}/tree/"
            f"{model.revision} on another machine, put them in one folder, and give that folder "
            "as the language model."
        ) from error
    return Path(path).parent
