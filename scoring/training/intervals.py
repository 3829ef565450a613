"""Prediction intervals from the errors on texts that a model did not see."""

import numpy as np

COVERAGE = 0.8
_FEWEST_FOR_A_LANGUAGE = 200

Margins = tuple[float, float]
"""What to add to a score for the two ends of its interval."""

ANY_LANGUAGE = "*"


def fit_margins(errors: np.ndarray) -> Margins:
    """`errors` are labels minus predictions. The interval always holds the score itself."""
    tail = (1 - COVERAGE) / 2
    # Weibull's positions keep the coverage right with few errors, where the usual ones fall short.
    low, high = np.quantile(errors, [tail, 1 - tail], method="weibull")
    return min(float(low), 0), max(float(high), 0)


def fit_margins_by_language(errors: np.ndarray, languages: np.ndarray) -> dict[str, Margins]:
    codes, counts = np.unique(languages, return_counts=True)
    own = {
        str(code): fit_margins(errors[languages == code]) for code in codes[counts >= _FEWEST_FOR_A_LANGUAGE]
    }
    return own | {ANY_LANGUAGE: fit_margins(errors)}
