"""The length baseline: a straight line from the words in a sentence to the label."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from scoring.scorers.base import Scorer, chunked
from scoring.scorers.formulas import FORMULAS
from scoring.training.examples import Example


class Line(NamedTuple):
    slope: float
    intercept: float

    def __call__(self, lengths: np.ndarray) -> np.ndarray:
        return self.slope * lengths + self.intercept


def fit_line(lengths: np.ndarray, labels: np.ndarray) -> Line:
    lengths, labels = lengths[np.isfinite(lengths)], labels[np.isfinite(lengths)]
    slope = np.cov(lengths, labels, bias=True)[0, 1] / lengths.var() if np.ptp(lengths) else 0
    return Line(slope, labels.mean() - slope * lengths.mean())


def sentence_lengths(examples: Sequence[Example]) -> np.ndarray:
    """The scores of the model `length`, with NaN for a text without words."""
    scorer = Scorer("length", "formula", FORMULAS["length"])
    scores = [
        result["score"]
        for chunk in chunked(examples, lambda each: each.text)
        for result in scorer.score([each.text for each in chunk], [each.language for each in chunk])
    ]
    return np.array(scores, dtype=np.float64)
