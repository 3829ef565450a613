"""Labelled texts, as they are given and as a kind of model is fitted on them."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from scoring.text.reading import Reading

CORRECTING = "embedding-svm"
"""The kind that takes a base."""


@dataclass(frozen=True)
class Example:
    """A labelled text, for training or evaluation."""

    text: str
    language: str
    label: float
    domain: str = ""
    split: str = ""
    weight: float = 1
    fold: int | None = None
    """None leaves it to training."""
    transliterated: bool = False


class Base(NamedTuple):
    """The model that a correction is learnt for."""

    folder: Path | None
    """A formula has none."""
    name: str
    version: str


@dataclass(frozen=True)
class TrainingSet:
    """The examples that have words. Each field has an entry for each of them."""

    readings: list[Reading]
    labels: np.ndarray
    weights: np.ndarray
    """Their mean is 1."""
    folds: np.ndarray
    """Numbered from 0, with none empty."""
    domains: np.ndarray
    splits: np.ndarray

    @property
    def languages(self) -> np.ndarray:
        return np.array([reading.language for reading in self.readings])
