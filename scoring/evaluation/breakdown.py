"""Metrics with their intervals: overall, by language and by domain."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypedDict, cast

import numpy as np

from scoring.evaluation.bootstrap import Draws, Resampling, interval
from scoring.evaluation.metrics import add_up, known
from scoring.training.examples import Example


class Figures(TypedDict, total=False):
    """A metric is absent where it does not apply, and null where these texts do not define it."""

    n: int
    rmse: float | None
    pearson: float | None
    spearman: float | None
    pearson_levels: float | None
    macro_f1: float | None
    kappa: float | None
    within_one: float | None
    interval_coverage: float | None
    intervals: dict[str, list[float] | None]


class Breakdown(TypedDict):
    overall: Figures
    languages: dict[str, Figures]
    mean_of_languages: Figures
    domains: dict[str, Figures]


class Scores(NamedTuple):
    values: np.ndarray
    same_scale: bool = True
    covered: np.ndarray | None = None
    """Whether each text's prediction interval holds its label."""


class Groups:
    """Labelled texts by language and domain. Every model meets the same resamples of a group."""

    def __init__(self, examples: Sequence[Example], *, levels: bool) -> None:
        self.labels = np.array([each.label for each in examples], dtype=np.float64)
        self._levels = levels
        self._languages = _positions(each.language for each in examples)
        self._domains = _positions(each.domain for each in examples)

    def break_down(self, scores: Scores, minus: Scores | None = None) -> Breakdown:
        """The metrics of `scores`, or their paired differences from those of `minus`."""
        sides = [scores] if minus is None else [self._upright(scores), self._upright(minus)]

        def figures(rows: np.ndarray, draws: Draws | None = None) -> Figures:
            return {"n": len(rows), **_summary(draws or self._draw(rows, sides))}

        languages = {code: self._draw(rows, sides) for code, rows in self._languages.items()}
        return {
            "overall": figures(np.arange(len(self.labels))),
            "languages": {code: figures(self._languages[code], draws) for code, draws in languages.items()},
            "mean_of_languages": _summary(_mean(list(languages.values()))),
            "domains": {name: figures(rows) for name, rows in self._domains.items()},
        }

    def _draw(self, rows: np.ndarray, sides: Sequence[Scores]) -> Draws:
        # Languages need seeds of their own, or their mean would vary too much.
        resampling = Resampling(len(rows), seed=rows[0])
        first, *others = (
            resampling.draw(
                add_up(
                    self.labels[rows],
                    side.values[rows],
                    resampling.units,
                    levels=self._levels,
                    same_scale=side.same_scale,
                    covered=None if side.covered is None else side.covered[rows],
                )
            )
            for side in sides
        )
        return (
            {name: first[name] - others[0][name] for name in first if name in others[0]} if others else first
        )

    def _upright(self, scores: Scores) -> Scores:
        """Flesch falls as levels rise, so a model in its own units is compared by the strength of its r."""
        falls = not scores.same_scale and scores.values @ (self.labels - self.labels.mean()) < 0
        return Scores(-scores.values if falls else scores.values, scores.same_scale)


def _positions(names: Iterable[str]) -> dict[str, np.ndarray]:
    positions = defaultdict(list)
    for position, name in enumerate(names):
        positions[name].append(position)
    return {name: np.array(positions[name]) for name in sorted(positions) if name}


def _mean(groups: Sequence[Draws]) -> Draws:
    """A group that was too small to resample leaves the mean without resamples too."""
    size = min(len(draws["pearson"]) for draws in groups)
    return {name: np.mean([draws[name][:size] for draws in groups], axis=0) for name in groups[0]}


def _summary(draws: Draws) -> Figures:
    """A metric that no resample moves, such as a share of 100%, is not certain, so it gets no interval."""
    intervals = {name: interval(each) if np.ptp(each) else None for name, each in draws.items()}
    return cast(Figures, {**{name: known(each[0]) for name, each in draws.items()}, "intervals": intervals})
