"""Fold SVRs on one kernel, which add up to a single set of coefficients."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scoring.runtime import Progress, part
from scoring.training.kernel import BETWEEN_LANGUAGES, BLOCK, kernel, language_factors, squared_norms

GAMMA = 0.4
C = 3.0
EPSILON = 0.2

MOST_EXACT = 20_000
"""The exact kernel takes memory by the square of the number of texts: about 4 GB here."""
CENTRES = 4000
"""How many support vectors the approximation has, unless it is told."""

_PENALTIES = (0.1, 0.02, 0.5)
_SCORING_BLOCK = 256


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
        for start in range(0, len(features), _SCORING_BLOCK):
            values = kernel(features[start : start + _SCORING_BLOCK], self.support, self.gamma, self._norms)
            scores += [row @ weights[code] for row, code in zip(values, languages[start:], strict=False)]
        return np.array(scores, dtype=np.float64) + self.intercept

    @cached_property
    def _norms(self) -> np.ndarray:
        return squared_norms(self.support)


def fit_folds(
    features: np.ndarray,
    languages: np.ndarray,
    labels: np.ndarray,
    folds: np.ndarray,
    progress: Progress,
    *,
    weights: np.ndarray,
    most_support: int | None = None,
    seed: int = 0,
) -> tuple[FoldSvr, np.ndarray]:
    """The model, and each text's prediction by a fit that never saw it. The support vectors fit in bytes."""
    if len(labels) <= (most_support or MOST_EXACT):
        coefficients, intercept, out_of_fold = _fit_exactly(
            features, languages, labels, weights, folds, progress
        )
        used = coefficients != 0
        support, languages, coefficients = _rounded(features[used]), languages[used], coefficients[used]
    else:
        from scoring.training.ridge import Points, Problem, choose_centres

        texts = Points(features, languages)
        centres, languages = choose_centres(texts, most_support or CENTRES, seed)
        support = _rounded(centres)
        problem = Problem(texts, labels, weights, Points(support, languages), GAMMA)
        coefficients, intercept, out_of_fold = problem.fit(folds, _PENALTIES, part(progress, 0.1, 1))
    model = FoldSvr(support, languages, coefficients.astype(np.float32), intercept, GAMMA, BETWEEN_LANGUAGES)
    return model, out_of_fold


def to_bytes(support: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A byte for each number and a step for each column, whose product is nearly `support`."""
    steps = np.maximum(np.abs(support).max(axis=0, initial=0), 1e-9) / 127
    return np.rint(support / steps).astype(np.int8), steps.astype(np.float32)


def _rounded(support: np.ndarray) -> np.ndarray:
    return np.multiply(*to_bytes(support))


def _fit_exactly(
    features: np.ndarray,
    languages: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    folds: np.ndarray,
    progress: Progress,
) -> tuple[np.ndarray, float, np.ndarray]:
    """Each text's mean coefficient, the mean intercept, and the out-of-fold predictions."""
    from sklearn.svm import SVR

    values = kernel(features, features, GAMMA)
    for start in range(0, len(values), BLOCK):
        values[start : start + BLOCK] *= language_factors(languages[start : start + BLOCK], languages)
    count = folds.max() + 1
    coefficients, intercepts = np.zeros((len(labels), count), np.float32), np.zeros(count)
    for fold in range(count):
        seen = np.flatnonzero(folds != fold)
        svr = SVR(kernel="precomputed", C=C, epsilon=EPSILON)
        svr.fit(_among(values, seen), labels[seen], weights[seen])
        coefficients[seen[svr.support_], fold], intercepts[fold] = svr.dual_coef_[0], svr.intercept_[0]
        progress((fold + 1) / count)
    by_fold = values @ coefficients + intercepts
    return coefficients.mean(axis=1), float(intercepts.mean()), by_fold[np.arange(len(labels)), folds]


def _among(values: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """In the double precision that libsvm takes, with no second copy on the way."""
    among = np.empty((len(chosen), len(chosen)))
    for row, text in zip(among, chosen, strict=True):
        row[:] = values[text, chosen]
    return among
