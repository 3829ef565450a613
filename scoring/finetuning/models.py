"""The kinds `finetune` and `roberta-svm`: the same tuned towers, under a linear head or an SVR each."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVR

from scoring.finetuning.towers import Towers
from scoring.runtime import Progress, Runtime, part
from scoring.scorers.pieces import Piece, PieceModel
from scoring.training.examples import TrainingSet
from scoring.training.options import Options
from scoring.weights import read_weights, write_weights

GAMMA = 0.3
"""For vectors that are centred and have a mean square length of one."""
C = 1.0
EPSILON = 0.1
MOST_FOR_AN_SVR = 20_000
"""Its time grows by the square of their number, so a larger fold's SVR learns from a sample."""


@dataclass(frozen=True)
class LinearHead:
    towers: Towers
    weights: dict[str, np.ndarray]

    @classmethod
    def fit(
        cls, data: TrainingSet, options: Options, runtime: Runtime, progress: Progress
    ) -> tuple[Self, np.ndarray]:
        towers, heads, vectors = Towers.tune(data, options, runtime, part(progress, 0, 0.99))
        head = cls(towers, cls._fit_weights(heads, vectors, data, options.seed))
        progress(1)
        return head, head.fold_scores(vectors)[np.arange(len(vectors)), data.folds]

    @staticmethod
    def _fit_weights(
        heads: np.ndarray, vectors: np.ndarray, data: TrainingSet, seed: int
    ) -> dict[str, np.ndarray]:
        return {"heads": heads}

    def fold_scores(self, vectors: np.ndarray) -> np.ndarray:
        """Scores by text and fold, from vectors by text, fold and dimension."""
        heads = self.weights["heads"]
        return np.einsum("tfd,fd->tf", vectors, heads[:, :-1], dtype=np.float64) + heads[:, -1]

    def predict(self, pieces: Sequence[Piece]) -> np.ndarray:
        return self.fold_scores(self.towers.by_fold([piece.cased for piece in pieces])).mean(axis=1)

    def save(self, folder: Path) -> dict[str, Any]:
        write_weights(folder / "heads.safetensors", self.weights)
        return self.towers.save(folder)

    @classmethod
    def load(cls, folder: Path, manifest: dict[str, Any], runtime: Runtime) -> Self:
        return cls(Towers.load(folder, manifest, runtime), read_weights(folder / "heads.safetensors"))


class SvrHead(LinearHead):
    """Each fold's SVR learns from the texts that its tower was tuned on, and no others."""

    @staticmethod
    def _fit_weights(
        heads: np.ndarray, vectors: np.ndarray, data: TrainingSet, seed: int
    ) -> dict[str, np.ndarray]:
        weights: dict[str, np.ndarray] = {}
        for fold in range(vectors.shape[1]):
            seen = np.random.default_rng(seed).permutation(np.flatnonzero(data.folds != fold))[
                :MOST_FOR_AN_SVR
            ]
            own, unit = vectors[seen, fold], data.labels[seen].std() or 1
            gamma = GAMMA / max(own.var(axis=0).sum(), 1e-9)
            svr = SVR(kernel="precomputed", C=C * unit, epsilon=EPSILON * unit)
            svr.fit(
                rbf_kernel(own, gamma=gamma),
                data.labels[seen],
                data.weights[seen] / data.weights[seen].mean(),
            )
            weights |= {
                f"{fold}.support": own[svr.support_],
                f"{fold}.coefficients": svr.dual_coef_[0],
                f"{fold}.gamma_and_intercept": np.array([gamma, svr.intercept_[0]]),
            }
        return weights

    def fold_scores(self, vectors: np.ndarray) -> np.ndarray:
        scores = np.empty(vectors.shape[:2])
        for fold in range(vectors.shape[1]):
            gamma, intercept = self.weights[f"{fold}.gamma_and_intercept"]
            support, coefficients = self.weights[f"{fold}.support"], self.weights[f"{fold}.coefficients"]
            for start in range(0, len(vectors), 1024):
                block = vectors[start : start + 1024, fold].astype(np.float64)
                scores[start : start + 1024, fold] = (
                    rbf_kernel(block, support, gamma) @ coefficients + intercept
                )
        return scores


class Finetune(PieceModel):
    head_class = LinearHead
    scores_passage_sentences = False


class RobertaSvm(Finetune):
    head_class = SvrHead
