"""Kernel ridge regression on a fixed number of centres (Nyström's method), at a linear cost."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import linalg

from scoring.runtime import Progress, part
from scoring.training.kernel import BLOCK, kernel, language_factors

_TEXTS_PER_CENTRE = 10
JITTER = 1e-3


class Points(NamedTuple):
    features: np.ndarray
    languages: np.ndarray


class Ridge(NamedTuple):
    coefficients: np.ndarray
    """Of each centre, fitted on all texts."""
    intercept: float
    out_of_fold: np.ndarray


def choose_centres(texts: Points, most: int, seed: int) -> Points:
    """The texts themselves or, if they are too many, k-means centres within each language."""
    sample = np.random.default_rng(seed).permutation(len(texts.features))[: most * _TEXTS_PER_CENTRE]
    centres, languages = texts.features[sample[:most]], texts.languages[sample[:most]]
    if len(sample) > most:
        for code in np.unique(languages):
            members = texts.features[sample[texts.languages[sample] == code]]
            centres[languages == code] = _k_means(members, centres[languages == code])
    return Points(centres, languages)


def _k_means(members: np.ndarray, start: np.ndarray) -> np.ndarray:
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning

    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # Texts may repeat.
        return KMeans(len(start), init=start, max_iter=3).fit(members).cluster_centers_


@dataclass(frozen=True)
class Problem:
    texts: Points
    targets: np.ndarray
    weights: np.ndarray
    centres: Points
    gamma: float

    def fit(self, folds: np.ndarray, penalties: Sequence[float], progress: Progress) -> Ridge:
        """The first penalty is used unless another is clearly better out of fold."""
        norm = self._norm()
        whole = self._sums(np.arange(len(folds)), part(progress, 0, 0.4))
        predictions = np.empty((len(folds), len(penalties)))
        numbers = np.unique(folds)
        for fold, (start, end) in zip(numbers, pairwise(np.linspace(0.4, 1, len(numbers) + 1)), strict=True):
            held = np.flatnonzero(folds == fold)
            rest = whole - self._sums(held, part(progress, float(start), float(end)))
            solutions = np.column_stack([_solve(rest, norm, penalty) for penalty in penalties])
            for rows, design in self._blocks(held):
                predictions[rows] = design[:, :-1] @ solutions
        best = self._best(predictions)
        *coefficients, intercept = _solve(whole, norm, penalties[best])
        return Ridge(np.array(coefficients), float(intercept), predictions[:, best])

    def _between(self, features: np.ndarray, languages: np.ndarray) -> np.ndarray:
        values = kernel(features, self.centres.features, self.gamma)
        return values * language_factors(languages, self.centres.languages)

    def _norm(self) -> np.ndarray:
        """The matrix of what is penalised. The intercept, which comes last, is free."""
        among = self._between(*self.centres).astype(np.float64)
        among[np.diag_indices_from(among)] = 1 + JITTER
        return np.pad(among, (0, 1))

    def _blocks(self, chosen: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each text: its kernel with every centre, a 1 for the intercept, and its target."""
        for rows in np.split(chosen, range(BLOCK, len(chosen), BLOCK)):
            values = self._between(self.texts.features[rows], self.texts.languages[rows])
            yield rows, np.column_stack([values, np.ones(len(rows)), self.targets[rows]])

    def _sums(self, chosen: np.ndarray, progress: Progress) -> np.ndarray:
        """The normal equations of these texts, with the right-hand side as the last column."""
        sums, done = np.zeros((len(self.centres.features) + 2,) * 2), 0
        for rows, design in self._blocks(chosen):
            design *= np.sqrt(self.weights[rows])[:, None]
            sums += design.T @ design
            progress((done := done + len(rows)) / len(chosen))
        return sums[:-1]

    def _best(self, predictions: np.ndarray) -> int:
        losses = self.weights[:, None] * (predictions - self.targets[:, None]) ** 2
        gains = losses[:, :1] - losses
        return int(np.argmax(gains.mean(axis=0) - 2 * gains.std(axis=0) / np.sqrt(len(gains))))


def _solve(sums: np.ndarray, norm: np.ndarray, penalty: float) -> np.ndarray:
    matrix = penalty * norm
    matrix += sums[:, :-1]
    return linalg.cho_solve(linalg.cho_factor(matrix.T, overwrite_a=True), sums[:, -1])
