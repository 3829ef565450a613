"""95% percentile bootstrap intervals."""

from typing import NamedTuple

import numpy as np

from scoring.evaluation.metrics import Sums, add_up, from_sums

RESAMPLES = 1000
FEWEST_UNITS = 10
"""With fewer, a bootstrap's interval is far too narrow, so none is given."""
_MOST_UNITS = 1000

Draws = dict[str, np.ndarray]
"""Each metric on the texts as they are, and then on each resample of them."""


class Resampling:
    """Resamples of `count` texts. Two models that go through the same one are paired.

    Texts with equal `groups` are drawn together. Past a thousand, texts or groups are first dealt at random
    into a thousand bundles: a sum over bundles varies as one over texts does, and costs much less.
    """

    def __init__(self, count: int, groups: np.ndarray | None = None, seed: int = 0) -> None:
        chance = np.random.default_rng(seed)
        units = np.arange(count) if groups is None else np.unique(groups, return_inverse=True)[1]
        self.units = chance.permutation(units.max() + 1)[units] % _MOST_UNITS
        size = self.units.max() + 1
        resamples = RESAMPLES if size >= FEWEST_UNITS else 0
        drawn = chance.integers(size, size=(resamples, size)) + size * np.arange(resamples)[:, None]
        counts = np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape)
        self._counts = np.vstack([np.ones(size), counts])

    def draw(self, sums: Sums) -> Draws:
        """`sums` are over `self.units`."""
        return from_sums({name: np.tensordot(self._counts, rows, 1) for name, rows in sums.items()})


def interval(draws: np.ndarray) -> list[float] | None:
    """None unless the metric is defined on most resamples."""
    defined = draws[1:][np.isfinite(draws[1:])]
    return np.quantile(defined, [0.025, 0.975]).tolist() if len(defined) > RESAMPLES / 2 else None


class Difference(NamedTuple):
    first: float
    second: float
    difference: float
    """Below 0 where the first is better."""
    interval: list[float] | None


def compare_rmse(
    labels: np.ndarray, first: np.ndarray, second: np.ndarray, groups: np.ndarray | None = None
) -> Difference:
    """The RMSE of two sets of scores on the same texts, and a paired bootstrap of first minus second."""
    resampling = Resampling(len(labels), groups)
    ours, theirs = (
        resampling.draw(add_up(labels, scores, resampling.units, levels=False))["rmse"]
        for scores in (first, second)
    )
    return Difference(float(ours[0]), float(theirs[0]), float(ours[0] - theirs[0]), interval(ours - theirs))
