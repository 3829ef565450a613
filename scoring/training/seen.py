"""Which texts a model learnt from. A version keeps short digests of them, and not the texts."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from scoring.text.cleaning import plain
from scoring.weights import read_weights, write_weights

_FILE = "seen.safetensors"


def text_digests(texts: Iterable[str]) -> np.ndarray:
    """Equal for texts that differ only in capitals, spacing or the shape of their quotes."""
    digests = (
        hashlib.blake2b(plain(text).encode(errors="replace"), digest_size=8).digest() for text in texts
    )
    return np.frombuffer(b"".join(digests), dtype="<i8")


def write_seen(folder: Path, digests: np.ndarray) -> None:
    write_weights(folder / _FILE, {"digests": np.unique(digests)})


def read_seen(folder: Path) -> np.ndarray | None:
    """None for a version of format 1, which kept no record."""
    return read_weights(folder / _FILE)["digests"] if (folder / _FILE).exists() else None
