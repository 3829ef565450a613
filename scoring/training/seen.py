"""Which texts a model learnt from. A version keeps short digests of them, and not the texts."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from scoring.text.cleaning import identity
from scoring.weights import read_weights, write_weights

_FILE = "seen.safetensors"


def text_digests(texts: Iterable[str]) -> np.ndarray:
    digests = (
        hashlib.blake2b(identity(text).encode(errors="replace"), digest_size=8).digest() for text in texts
    )
    return np.frombuffer(b"".join(digests), dtype="<i8")


def write_seen(folder: Path, digests: np.ndarray, out_of_fold: np.ndarray) -> None:
    """`out_of_fold` has a prediction or NaN for each digest. Of a repeated digest, the first counts."""
    distinct, first = np.unique(digests, return_index=True)
    write_weights(folder / _FILE, {"digests": distinct, "out_of_fold": out_of_fold[first].astype(np.float32)})


def read_seen(folder: Path) -> np.ndarray | None:
    """None for a version of format 1, which kept no record."""
    return read_weights(folder / _FILE)["digests"] if (folder / _FILE).exists() else None


def recall_out_of_fold(folder: Path, digests: np.ndarray) -> np.ndarray:
    """What the model said of each text before it learnt from it, or NaN. Its score now would flatter it."""
    if not (folder / _FILE).exists():
        return np.full(len(digests), np.nan)
    seen = read_weights(folder / _FILE)
    nearest = np.searchsorted(seen["digests"][:-1], digests)
    return np.where(seen["digests"][nearest] == digests, seen["out_of_fold"][nearest], np.nan).astype(float)
