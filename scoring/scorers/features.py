"""What `embedding-svm` knows of a text: its encoder vector and its word features."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from scoring.encoders.cache import CachedEncoder
from scoring.scorers.pieces import Piece
from scoring.text.features import word_features

_EMBEDDING_NORM = 0.9
_WORDS_NORM = 0.33


def describe(pieces: Sequence[Piece], encoder: CachedEncoder) -> tuple[np.ndarray, np.ndarray]:
    """A row of each kind per piece. Each sentence is encoded once, however many pieces it is in."""
    rows: dict[str, int] = {}
    members = [rows.setdefault(sentence, len(rows)) for piece in pieces for sentence in piece.sentences]
    # The encoder leaves Python's lock free, so the word features are worked out meanwhile.
    with ThreadPoolExecutor(1) as pool:
        words = pool.submit(word_features, [each.text for each in pieces], [each.language for each in pieces])
        vectors, tokens = encoder.encode(list(rows))
    starts = np.cumsum([0, *(len(piece.sentences) for piece in pieces[:-1])])
    sums = np.add.reduceat((vectors * tokens[:, None])[members], starts)
    return sums / np.add.reduceat(tokens[members], starts)[:, None], words.result()


@dataclass(frozen=True)
class Scaling:
    """Standardises each feature, then sets how much the two kinds weigh."""

    centre: np.ndarray
    factor: np.ndarray

    @classmethod
    def fit(cls, vectors: np.ndarray, words: np.ndarray) -> "Scaling":
        features = np.ma.masked_invalid(np.hstack([vectors, words]))
        spread = features.std(axis=0).filled(0)
        blocks = ((vectors.shape[1], _EMBEDDING_NORM), (words.shape[1], _WORDS_NORM))
        weights = np.concatenate([np.full(width, norm / np.sqrt(width)) for width, norm in blocks])
        factor = np.divide(weights, spread, out=np.zeros_like(weights), where=spread > 1e-5)
        return cls(features.mean(axis=0).filled(0).astype(np.float32), factor.astype(np.float32))

    def __call__(self, vectors: np.ndarray, words: np.ndarray) -> np.ndarray:
        """A feature that is not known becomes the average one."""
        return np.nan_to_num((np.hstack([vectors, words]) - self.centre) * self.factor)
