"""A student: a public encoder's first layers, narrowed and trained to imitate a larger encoder.

Its weights are one file, and every model that uses it keeps a copy.
"""

import hashlib
import json
import shutil
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open

from scoring.encoders.source import EncoderSpec
from scoring.errors import Refusal
from scoring.weights import read_weights, write_weights

FILE = "student.safetensors"
_STEPS = ".steps"


@dataclass(frozen=True, kw_only=True)
class StudentSpec(EncoderSpec):
    """The inherited fields name the encoder whose tokenizer and token vectors it reads."""

    student: str
    """SHA-256 of its file."""
    file: Path = field(compare=False)

    def weights(self) -> dict[str, np.ndarray]:
        stored = read_weights(self.file)
        return {
            name: array.astype(np.float32) * stored.get(name + _STEPS, 1)
            for name, array in stored.items()
            if not name.endswith(_STEPS)
        }


def write_student(path: Path, source: EncoderSpec, weights: dict[str, np.ndarray]) -> None:
    """The layers' matrices are rounded as the ONNX export rounds them, so every backend has the same."""
    from scoring.encoders.quantisation import quantise_columns

    stored = {name: array.astype(np.float16) for name, array in weights.items()}
    for name, matrix in weights.items():
        if matrix.ndim == 2 and name.startswith("model."):
            rounded, steps = quantise_columns(matrix.T)
            stored |= {name: rounded.T, name + _STEPS: steps[:, None]}
    write_weights(path, stored, {"encoder": json.dumps(asdict(source))})


def pin_student(path: Path) -> StudentSpec:
    try:
        with safe_open(path, "numpy") as file:
            source = json.loads(file.metadata()["encoder"])
        return StudentSpec(**source, student=_digest(path), file=path.resolve())
    except OSError, SafetensorError, LookupError, TypeError, ValueError:
        raise Refusal(f"{path} is not a model's {FILE}. Name such a file, or an encoder's folder.") from None


def pinned(spec: EncoderSpec) -> dict[str, Any]:
    """What tells this encoder from all others, wherever its files are."""
    return {name: value for name, value in asdict(spec).items() if name != "file"}


def save_spec(spec: EncoderSpec, folder: Path) -> dict[str, Any]:
    """The entry for a manifest. A student is copied into the folder, unless its base has it there."""
    if isinstance(spec, StudentSpec) and not _find(spec.student, folder):
        shutil.copyfile(spec.file, folder / FILE)
    return pinned(spec)


def load_spec(entry: dict[str, Any], folder: Path) -> EncoderSpec:
    if "student" not in entry:
        return EncoderSpec(**entry)
    if file := _find(entry["student"], folder):
        return StudentSpec(**entry, file=file)
    raise Refusal(f"The {FILE} of the model in {folder} is missing or changed. Restore or retrain it.")


def _find(digest: str, folder: Path) -> Path | None:
    return next((file for file in sorted(folder.rglob(FILE)) if _digest(file) == digest), None)


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
