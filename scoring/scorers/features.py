"""What `embedding-svm` knows of a text: its encoder vector and its word features."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

import numpy as np

from scoring.encoders.cache import CachedEncoder
from scoring.runtime import Progress
from scoring.scorers.base import chunked
from scoring.scorers.pieces import Piece
from scoring.text.features import word_features

NORMS = (0.9, 0.33)
"""How much the encoder vector and the word features weigh in a distance."""


_described: ContextVar[dict[Any, dict[Any, np.ndarray]]] = ContextVar("described")


@contextmanager
def described_once() -> Iterator[None]:
    """Within this block, a second model gets what a first has worked out. Nothing outlives the outermost."""
    token = _described.set(_described.get({}))
    try:
        yield
    finally:
        _described.reset(token)


def describe(pieces: Sequence[Piece], encoder: CachedEncoder) -> tuple[np.ndarray, np.ndarray]:
    """A row of each kind per piece. Each sentence is encoded once, however many pieces it is in."""
    known = _described.get({})
    parts = [(piece.cased,) if encoder.spec.whole else piece.sentences for piece in pieces]
    sentences = [sentence for each in parts for sentence in each]
    # The encoder leaves Python's lock free, so the word features are worked out meanwhile.
    with ThreadPoolExecutor(1) as pool:
        words = pool.submit(_rows, pieces, _word_features, known.setdefault(Piece, {}))
        encoded = _rows(
            sentences, lambda new: np.column_stack(encoder.encode(new)), known.setdefault(encoder.spec, {})
        )
    vectors, tokens = encoded[:, :-1], encoded[:, -1:]
    starts = np.cumsum([0, *map(len, parts[:-1])])
    return np.add.reduceat(vectors * tokens, starts) / np.add.reduceat(tokens, starts), words.result()


def describe_all(pieces: Sequence[Piece], encoder: CachedEncoder, progress: Progress) -> list[np.ndarray]:
    """The same for any number of pieces."""
    described, done = [], 0
    for chunk in chunked(pieces, attrgetter("text")):
        described.append(describe(chunk, encoder))
        progress((done := done + len(chunk)) / len(pieces))
    return list(map(np.concatenate, zip(*described, strict=True)))


def _word_features(pieces: list[Piece]) -> np.ndarray:
    return word_features([piece.text for piece in pieces], [piece.language for piece in pieces])


def _rows[Key](
    keys: Sequence[Key], work_out: Callable[[list[Key]], np.ndarray], known: dict[Key, np.ndarray]
) -> np.ndarray:
    if new := [key for key in dict.fromkeys(keys) if key not in known]:
        known.update(zip(new, work_out(new), strict=True))
    return np.array([known[key] for key in keys])


@dataclass(frozen=True)
class Scaling:
    """Standardises each feature, then sets how much each block of them weighs."""

    centre: np.ndarray
    factor: np.ndarray

    @classmethod
    def fit(cls, *blocks: np.ndarray, norms: Iterable[float] = NORMS) -> Scaling:
        centres, factors = [], []
        for block, norm in zip(blocks, norms, strict=True):
            known = np.ma.masked_invalid(block, copy=False)
            spread = known.std(axis=0, dtype=np.float64).filled(0) * np.sqrt(block.shape[1])
            centres.append(known.mean(axis=0, dtype=np.float64).filled(0))
            factors.append(np.divide(norm, spread, out=np.zeros_like(spread), where=spread > 1e-4))
        return cls(np.concatenate(centres, dtype=np.float32), np.concatenate(factors, dtype=np.float32))

    def __call__(self, *blocks: np.ndarray) -> np.ndarray:
        """A feature that is not known becomes the average one."""
        features = np.hstack(blocks, dtype=np.float32)
        features -= self.centre
        features *= self.factor
        return np.nan_to_num(features, copy=False)
