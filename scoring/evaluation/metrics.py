"""How close scores come to labels.

Every metric is a function of sums over texts, so a bootstrap needs only one matrix product.
"""

from typing import TypedDict

import numpy as np

from scoring.levels import LEVELS

Metrics = dict[str, float | None]
Sums = dict[str, np.ndarray]
"""Each array has a row for each set of texts."""

_LEVELS = np.arange(len(LEVELS))
_GAPS = np.abs(_LEVELS[:, None] - _LEVELS)
_MOST_POINTS = 500


class Picture(TypedDict, total=False):
    """Scores against labels: a table of levels with a row for each label, or else some (label, score)."""

    confusion: list[list[int]]
    points: list[list[float]]


def measure(labels: np.ndarray, scores: np.ndarray, *, levels: bool, same_scale: bool = True) -> Metrics:
    """Errors mean something only on the labels' own scale, and whole levels only on the CEFR scale."""
    sums = add_up(labels, scores, np.zeros(len(labels), int), levels=levels, same_scale=same_scale)
    return {"n": len(labels), **{name: known(values[0]) for name, values in from_sums(sums).items()}}


def known(value: float) -> float | None:
    """A metric is not defined where, say, one side does not vary."""
    return float(value) if np.isfinite(value) else None


def picture(labels: np.ndarray, scores: np.ndarray, *, levels: bool) -> Picture:
    if levels:
        return {"confusion": _confusion(labels, scores, np.zeros(len(labels), int))[0].tolist()}
    shown = np.random.default_rng(0).permutation(len(labels))[:_MOST_POINTS]
    return {"points": np.column_stack([labels[shown], scores[shown]]).round(3).tolist()}


def add_up(
    labels: np.ndarray,
    scores: np.ndarray,
    units: np.ndarray,
    *,
    levels: bool,
    same_scale: bool = True,
    covered: np.ndarray | None = None,
) -> Sums:
    """A row for each unit, which are numbered from 0. `covered` says whose interval holds the label."""
    sums = {
        "n": np.bincount(units),
        "pearson": _moments(labels, scores, units),
        "spearman": _moments(_ranks(labels), _ranks(scores), units),
    }
    if same_scale:
        sums["squared_errors"] = np.bincount(units, (labels - scores) ** 2)
    if same_scale and levels:
        sums["pearson_levels"] = _moments(labels, _whole_levels(scores), units)
        sums["confusion"] = _confusion(labels, scores, units)
    if covered is not None:
        sums["covered"] = np.bincount(units, covered)
    return sums


def from_sums(sums: Sums) -> dict[str, np.ndarray]:
    """Each metric for each row, or NaN."""
    n = sums["n"]
    with np.errstate(divide="ignore", invalid="ignore"):
        metrics: dict[str, np.ndarray] = {
            name: _correlation(sums[name] / n[:, None])
            for name in ("pearson", "spearman", "pearson_levels")
            if name in sums
        }
        if "squared_errors" in sums:
            metrics["rmse"] = np.sqrt(sums["squared_errors"] / n)
        if "confusion" in sums:
            metrics |= _level_metrics(sums["confusion"], n)
        if "covered" in sums:
            metrics["interval_coverage"] = sums["covered"] / n
    return metrics


def _moments(first: np.ndarray, second: np.ndarray, units: np.ndarray) -> np.ndarray:
    x, y = _standardised(first), _standardised(second)
    return np.column_stack([np.bincount(units, column) for column in (x, y, x * x, y * y, x * y)])


def _standardised(values: np.ndarray) -> np.ndarray:
    """So that a variance from sums loses no digits, whatever the units."""
    values = values.astype(np.float64)
    return (values - values.mean()) / values.std() if np.ptp(values) else np.zeros(len(values))


def _correlation(means: np.ndarray) -> np.ndarray:
    x, y, xx, yy, xy = means.T
    variances = np.array([xx - x * x, yy - y * y])
    correlation = (xy - x * y) / np.sqrt(variances.prod(axis=0))
    return np.where(variances.min(axis=0) > 1e-12, correlation.clip(-1, 1), np.nan)


def _ranks(values: np.ndarray) -> np.ndarray:
    """Ties share their mean rank. Importing SciPy's would cost a second."""
    _, positions, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (counts.cumsum() - counts / 2)[positions]


def _whole_levels(scores: np.ndarray) -> np.ndarray:
    """`nearest_level`, counted from 0."""
    return np.floor(scores - 0.5).clip(0, len(LEVELS) - 1).astype(int)


def _confusion(labels: np.ndarray, scores: np.ndarray, units: np.ndarray) -> np.ndarray:
    shape = (units.max() + 1, *_GAPS.shape)
    cells = np.ravel_multi_index((units, _whole_levels(labels), _whole_levels(scores)), shape)
    return np.bincount(cells, minlength=np.prod(shape)).reshape(shape)


def _level_metrics(confusion: np.ndarray, n: np.ndarray) -> dict[str, np.ndarray]:
    """As in scikit-learn, macro-F1 leaves out a level that neither side has."""
    labelled, scored = confusion.sum(axis=2), confusion.sum(axis=1)
    f1 = 2 * confusion.diagonal(axis1=1, axis2=2) / (labelled + scored)
    by_chance = ((labelled @ _GAPS**2) * scored).sum(axis=1) / n
    return {
        "macro_f1": np.nanmean(f1, axis=1),
        "kappa": 1 - np.tensordot(confusion, _GAPS**2) / by_chance,
        "within_one": np.tensordot(confusion, _GAPS <= 1) / n,
    }
