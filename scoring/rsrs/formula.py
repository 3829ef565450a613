"""The ranked sentence readability score (Martinc et al. 2021), with the changes of ReadMe++."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from scoring.rsrs.settings import MOST_PENALTY


def ranked_score(losses: np.ndarray, unknown: np.ndarray) -> float:
    """The mean loss, each weighted by the root of its rank, or by its rank where it is `unknown`."""
    rising = np.argsort(losses, kind="stable")
    ranks = np.arange(1, len(losses) + 1)
    weights = np.where(unknown[rising], ranks, np.sqrt(ranks))
    return float(np.mean(weights * losses[rising]))


class RankedText(NamedTuple):
    """A text's sentences before any penalty."""

    scores: np.ndarray
    word_counts: np.ndarray
    transliterated: bool

    def penalised(self, penalty: float) -> np.ndarray:
        """A transliterated name has a high loss, though it makes a sentence no harder."""
        return np.maximum(self.scores - self.transliterated * penalty / self.word_counts, 0)


def text_scores(texts: Sequence[RankedText], penalty: float) -> np.ndarray:
    return np.array([text.penalised(penalty).mean() for text in texts])


def fit_penalty(texts: Sequence[RankedText], hardness: np.ndarray) -> float:
    """The smallest whole λ whose scores correlate best with how hard the texts are."""

    def agreement(penalty: int) -> float:
        scores = text_scores(texts, penalty)
        return float(np.mean(scores * (hardness - hardness.mean())) / (scores.std() + 1e-9))

    return float(max(range(MOST_PENALTY + 1), key=agreement))
