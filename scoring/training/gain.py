"""Which texts to rate next, so that a model learns most.

A correction is the mean of a Gaussian process. Rating a text lowers the process's variance at that text
(uncertainty) and at all texts like it (coverage). A text's gain is that fall, summed over the candidates.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import numpy as np

from scoring.encoders.cache import CachedEncoder, stored_texts
from scoring.runtime import Progress
from scoring.scorers.correction import GAMMA, NOISE, NORMS
from scoring.scorers.features import Scaling, describe_all
from scoring.scorers.pieces import whole_piece
from scoring.text.reading import read
from scoring.training.kernel import kernel

CANDIDATES = 2000
"""How many texts of a language are weighed at a time, and against how many rated ones."""
CHOSEN = 200
RANDOM_EVERY = 5

_MOST_CHARACTERS = 3000


@stored_texts()
def most_gainful(
    candidates: Sequence[str],
    rated: Sequence[str],
    language: str,
    encoder: CachedEncoder,
    progress: Progress,
) -> list[int]:
    """Positions of up to `CHOSEN` candidates, best first. A text without words is never among them."""
    readings = [read(text[:_MOST_CHARACTERS], language) for text in (*candidates, *rated)]
    worded = np.flatnonzero([bool(reading.spans) for reading in readings])
    if not (choices := int((worded < len(candidates)).sum())):
        return []
    blocks = describe_all([whole_piece(readings[index]) for index in worded], encoder, progress)
    features = Scaling.fit(*blocks, norms=NORMS[:2])(*blocks).astype(np.float64)
    return worded[list(islice(by_gain(features[:choices], features[choices:]), CHOSEN))].tolist()


def with_random_share(best: list[int], at_random: Iterable[int]) -> list[int]:
    """Every fifth is a random one, which keeps ordinary texts among the labels."""
    drawn = list(islice(at_random, len(best) // (RANDOM_EVERY - 1)))
    mixed = [each for each in best if each not in drawn]
    for number, each in enumerate(drawn, 1):
        mixed.insert(number * RANDOM_EVERY - 1, each)
    return mixed


def by_gain(candidates: np.ndarray, rated: np.ndarray) -> Iterator[int]:
    """Each next candidate is the best one once those before it are rated."""
    between = kernel(rated, candidates, GAMMA)
    among_rated = kernel(rated, rated, GAMMA) + NOISE * np.eye(len(rated))
    covariance = kernel(candidates, candidates, GAMMA) - between.T @ np.linalg.solve(among_rated, between)
    variances, reach = covariance.diagonal().copy(), np.einsum("ij,ij->i", covariance, covariance)
    # The covariance as it stands is `covariance - explained.T @ explained`, which is never formed.
    explained, free = np.empty_like(covariance), np.ones(len(candidates), bool)
    for step in range(len(candidates)):
        best = int(np.argmax(np.where(free, reach / (variances + NOISE), -np.inf)))
        yield best
        before, free[best] = explained[:step], False
        explained[step] = new = (covariance[best] - before[:, best] @ before) / np.sqrt(
            variances[best] + NOISE
        )
        reach += new**2 * (new @ new) - 2 * new * (covariance @ new - before @ new @ before)
        variances -= new**2
