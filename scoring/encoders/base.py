"""Turning texts into vectors, whatever runs the transformer."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from scoring.encoders.windows import Window, WindowCutter


class Embeddings(NamedTuple):
    vectors: np.ndarray
    """A row per text: the mean of its tokens' vectors."""
    tokens: np.ndarray
    """How many tokens each mean is over."""


class Encoder(ABC):
    backend: str

    def __init__(self, folder: Path) -> None:
        self._cut = WindowCutter(folder)

    def encode(self, texts: Sequence[str]) -> Embeddings:
        """Embed one or more texts of any length, each whole."""
        windows, starts = self._cut(texts)
        return join_windows(self._means(windows), [len(window) for window in windows], starts)

    @abstractmethod
    def _means(self, windows: list[Window]) -> np.ndarray:
        """The mean token vector of each window, in order."""


def join_windows(means: np.ndarray, lengths: Sequence[int], starts: Sequence[int]) -> Embeddings:
    weights = np.array(lengths, dtype=np.float32)
    tokens = np.add.reduceat(weights, starts)
    return Embeddings(np.add.reduceat(means * weights[:, None], starts) / tokens[:, None], tokens)
