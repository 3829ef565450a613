"""A version folder's arrays."""

from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from scoring.errors import Refusal


def write_weights(path: Path, weights: dict[str, np.ndarray], notes: dict[str, str] | None = None) -> None:
    # safetensors scrambles arrays that are not in C order.
    path.write_bytes(save({name: np.ascontiguousarray(array) for name, array in weights.items()}, notes))


def read_weights(path: Path) -> dict[str, np.ndarray]:
    try:
        return load_file(path)
    except (OSError, SafetensorError) as error:
        raise Refusal(
            f"The weights in {path.parent} cannot be read ({error}). Restore or retrain it."
        ) from None
