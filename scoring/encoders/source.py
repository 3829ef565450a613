"""Finding an encoder's files, in a folder or on the Hugging Face Hub."""

import hashlib
import json
import sys
from dataclasses import dataclass
from pathlib import Path

from scoring.errors import Refusal
from scoring.runtime import Runtime

FILES = ("config.json", "tokenizer.json", "model.safetensors")
_SHARD_INDEX = "model.safetensors.index.json"
_SAFE_VALUES = {
    "transformers_weights": (),
    "quantization_config": (),
    "attn_implementation": ("eager", "sdpa"),
    "experts_implementation": ("eager", "grouped_mm", "batched_mm"),
}
_FETCHING_KERNELS = ("mra", "rwkv", "yoso")


@dataclass(frozen=True)
class EncoderSpec:
    """The exact encoder that a head was fitted on."""

    id: str
    """A Hub name, or the path of a folder."""
    revision: str | None
    digest: str
    """SHA-256 of its tokenizer and weights."""
    layers: int
    """How many of its first layers are used."""
    pooled: int = 1
    """How many of those, from the top, are averaged into a token's vector."""
    smoothed: bool = False
    """Whether its channels are evened out before they are cut to eight bits."""
    whole: bool = False
    """Whether it reads a text in one piece with its capitals, and not sentence by sentence in lower case."""


def pin_encoder(id: str, layers: int | None) -> EncoderSpec:
    """Fix the encoder that a name or folder stands for today. A shallower one is used whole."""
    if Path(id).is_dir() or Path(id).is_absolute() or id.startswith("."):
        id, revision = str(Path(id).resolve()), None
        folder = _checked(Path(id))
    else:
        folder = _download(id, None)
        revision = folder.name
    config = json.loads((folder / "config.json").read_bytes())
    depth = config.get("num_hidden_layers") or config.get("n_layers") or config.get("n_layer") or layers or 1
    return EncoderSpec(id, revision, _digest(folder), min(layers or depth, depth), smoothed=True)


def find_encoder(spec: EncoderSpec, runtime: Runtime) -> Path:
    """The folder with exactly these weights. Other weights would give wrong scores, and no sign of it."""
    for copy in _copies(runtime.encoder_folder) if runtime.encoder_folder else ():
        if _digest(copy) == spec.digest:
            return copy
    if runtime.encoder_folder and spec.revision:
        raise Refusal(
            f"READSCALE_ENCODER names {runtime.encoder_folder}, which is not a copy of {spec.id} and holds "
            f"none. Unset it, or run `hf download {spec.id} --revision {spec.revision} --local-dir FOLDER` "
            "with a new folder inside it."
        )
    folder = _download(spec.id, spec.revision) if spec.revision else _checked(Path(spec.id))
    if _digest(folder) != spec.digest:
        raise Refusal(
            f"The encoder in {folder} is not the one that this model was trained on. "
            "Restore its files, or train the model again."
        )
    return folder


def _copies(folder: Path) -> list[Path]:
    """The folder that READSCALE_ENCODER names is an encoder, or has a folder for each of several."""
    inner = sorted(config.parent for config in folder.glob("*/config.json") if not _missing(config.parent))
    return inner if inner and _missing(folder) else [_checked(folder), *inner]


def _weight_files(folder: Path) -> list[str]:
    if (folder / FILES[2]).is_file() or not (folder / _SHARD_INDEX).is_file():
        return [FILES[2]]
    names = sorted(set(json.loads((folder / _SHARD_INDEX).read_bytes())["weight_map"].values()))
    if any(Path(name).name != name or not name.endswith(".safetensors") for name in names):
        raise Refusal(f"The encoder in {folder} keeps weights outside its safetensors files. Choose another.")
    return names


def _check_config(folder: Path) -> None:
    """Transformers follows these keys to a pickle or to code on the Hub, whatever it was told."""
    config = json.loads((folder / FILES[0]).read_bytes())
    asking = [key for key, safe in _SAFE_VALUES.items() if config.get(key) not in (None, *safe)]
    if asking := asking + ["model_type"] * (config.get("model_type") in _FETCHING_KERNELS):
        raise Refusal(
            f"With its {' and '.join(asking)}, the config.json in {folder} asks for other weights or code, "
            "which Readscale never loads. Choose another encoder."
        )


def _missing(folder: Path) -> list[str]:
    return [name for name in (*FILES[:2], *_weight_files(folder)) if not (folder / name).is_file()]


def _checked(folder: Path) -> Path:
    if not folder.is_dir():
        raise Refusal(f"The encoder folder {folder} does not exist. Check the path.")
    if missing := _missing(folder):
        raise Refusal(f"The encoder folder {folder} lacks {', '.join(missing)}. Put a whole copy there.")
    return folder


def _download(id: str, revision: str | None) -> Path:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError

    try:
        folder = Path(hf_hub_download(id, FILES[0], revision=revision)).parent
        if _missing(folder):
            print(f"Downloading {id} (once).", file=sys.stderr)
            hf_hub_download(id, FILES[1], revision=folder.name)
            try:
                hf_hub_download(id, FILES[2], revision=folder.name)
            except EntryNotFoundError:  # A large model comes in several files.
                hf_hub_download(id, _SHARD_INDEX, revision=folder.name)
                for name in _weight_files(folder):
                    hf_hub_download(id, name, revision=folder.name)
    except Exception as error:  # The Hub's client raises from several unrelated families.
        cause = (str(error).strip() or type(error).__name__).splitlines()[0]
        raise Refusal(
            f"Cannot download the encoder {id} from the Hugging Face Hub: {cause}\n"
            f"Check the name and the network, or copy its {', '.join(FILES)} into a folder "
            "and set READSCALE_ENCODER to that folder."
        ) from None
    return folder


def _digest(folder: Path) -> str:
    _check_config(folder)
    digest = hashlib.sha256()
    for name in (FILES[1], *_weight_files(folder)):
        with (folder / name).open("rb") as file:
            hashlib.file_digest(file, lambda: digest)
    return digest.hexdigest()
