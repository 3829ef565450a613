"""From RSRS to CEFR: a line on the score's logarithm, for each language."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from scoring.levels import CEFR
from scoring.scorers.pieces import bounded
from scoring.training.intervals import ANY_LANGUAGE, Margins, fit_margins_by_language

FEWEST_FOR_A_LINE = 20

Line = tuple[float, float]
"""A slope and an intercept."""


@dataclass(frozen=True)
class Calibration:
    lines: dict[str, Line]
    margins: dict[str, Margins]
    languages: list[str]
    """Those that had labels."""

    @classmethod
    def fit(
        cls,
        scores: np.ndarray,
        labels: np.ndarray,
        weights: np.ndarray,
        languages: np.ndarray,
        folds: np.ndarray,
    ) -> tuple[Self, np.ndarray]:
        """The calibration, and each text's level by the lines that never saw its fold."""
        columns = (scores, labels, weights, languages)
        out_of_fold = np.empty(len(scores))
        for fold in np.unique(folds):
            lines = _fit_lines(*(column[folds != fold] for column in columns))
            for at in np.flatnonzero(folds == fold):
                out_of_fold[at] = _level(lines, languages[at], scores[at])
        margins = fit_margins_by_language(labels - out_of_fold, languages)
        return cls(_fit_lines(*columns), margins, np.unique(languages).tolist()), out_of_fold

    def level(self, language: str, score: float) -> float:
        return _level(self.lines, language, score)

    def interval(self, language: str, level: float) -> tuple[float, float]:
        below, above = self.margins.get(language, self.margins[ANY_LANGUAGE])
        return bounded(CEFR, level + below), bounded(CEFR, level + above)


def _fit_lines(
    scores: np.ndarray, labels: np.ndarray, weights: np.ndarray, languages: np.ndarray
) -> dict[str, Line]:
    codes, counts = np.unique(languages, return_counts=True)
    groups = {str(code): languages == code for code in codes[counts >= FEWEST_FOR_A_LINE]}
    groups[ANY_LANGUAGE] = np.full(len(scores), True)
    return {code: _fit_line(np.log1p(scores[own]), labels[own], weights[own]) for code, own in groups.items()}


def _fit_line(logs: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> Line:
    roots = np.sqrt(weights)
    slope, intercept = np.linalg.lstsq(np.column_stack([logs * roots, roots]), labels * roots)[0]
    return float(slope), float(intercept)


def _level(lines: dict[str, Line], language: str, score: float) -> float:
    slope, intercept = lines.get(language, lines[ANY_LANGUAGE])
    return bounded(CEFR, slope * float(np.log1p(score)) + intercept)
