"""Fold SVRs on one kernel, which add up to a single set of coefficients."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scoring.runtime import Progress

GAMMA = 0.4
C = 3.0
EPSILON = 0.2
BETWEEN_LANGUAGES = 0.75
"""The kernel's factor for two texts in different languages."""

_BLOCK = 256


@dataclass(frozen=True)
class FoldSvr:
    """The mean of the fold models."""

    support: np.ndarray
    languages: np.ndarray
    """Of each support vector."""
    coefficients: np.ndarray
    intercept: float
    gamma: float
    between_languages: float

    def predict(self, features: np.ndarray, languages: Sequence[str]) -> np.ndarray:
        shared = self.between_languages * self.coefficients
        weights = {
            code: np.where(self.languages == code, self.coefficients, shared) for code in set(languages)
        }
        scores = []
        for start in range(0, len(features), _BLOCK):
            kernel = _kernel(features[start : start + _BLOCK], self.support, self._norms, self.gamma)
            scores += [row @ weights[code] for row, code in zip(kernel, languages[start:], strict=False)]
        return np.array(scores, dtype=np.float64) + self.intercept

    @cached_property
    def _norms(self) -> np.ndarray:
        return _squared_norms(self.support)


def fit_folds(
    features: np.ndarray, languages: np.ndarray, labels: np.ndarray, folds: np.ndarray, progress: Progress
) -> tuple[FoldSvr, np.ndarray]:
    """The mean model, and each text's prediction by the fold model that never saw it."""
    from sklearn.svm import SVR

    kernel = _kernel(features, features, _squared_norms(features), GAMMA)
    np.multiply(kernel, BETWEEN_LANGUAGES, out=kernel, where=languages[:, None] != languages)
    coefficients, out_of_fold, intercepts = np.zeros(len(labels)), np.zeros(len(labels)), []
    count = folds.max() + 1
    for fold in range(count):
        seen, unseen = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
        svr = SVR(kernel="precomputed", C=C, epsilon=EPSILON).fit(kernel[np.ix_(seen, seen)], labels[seen])
        out_of_fold[unseen] = svr.predict(kernel[np.ix_(unseen, seen)])
        coefficients[seen[svr.support_]] += svr.dual_coef_[0] / count
        intercepts.append(svr.intercept_[0])
        progress((fold + 1) / count)
    used = coefficients != 0
    mean = FoldSvr(
        support=features[used],
        languages=languages[used],
        coefficients=coefficients[used].astype(np.float32),
        intercept=float(np.mean(intercepts)),
        gamma=GAMMA,
        between_languages=BETWEEN_LANGUAGES,
    )
    return mean, out_of_fold


def _squared_norms(rows: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", rows, rows)


def _kernel(rows: np.ndarray, columns: np.ndarray, column_norms: np.ndarray, gamma: float) -> np.ndarray:
    """exp(-gamma * distance). It cross-validates better than the RBF kernel, which squares the distance."""
    kernel = (-2 * rows) @ columns.T
    kernel += _squared_norms(rows)[:, None]
    kernel += column_norms
    np.sqrt(np.maximum(kernel, 0, out=kernel), out=kernel)
    kernel *= -gamma
    return np.exp(kernel, out=kernel)
