"""Plots as SVG, for pages that link `workers/plots.css`.

Positions are percentages, so a plot fills any width while its letters keep their size.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from django.template.loader import render_to_string

from scoring.evaluation.metrics import Picture
from scoring.levels import LEVELS

_MOST_TICKS = 6


class Mark(NamedTuple):
    """A value of None is left out."""

    value: float | None
    interval: Sequence[float] | None = None

    @property
    def reach(self) -> list[float]:
        return [] if self.value is None else [self.value, *(self.interval or ())]


class Axis:
    """Runs between round numbers that hold all the values."""

    def __init__(self, values: Iterable[float], *, whole: bool = False, upward: bool = False) -> None:
        values = list(values) or [0]
        low, high = min(values), max(values)
        least = max(((high - low) or 1) / (_MOST_TICKS - 1), 1 if whole else 0.001)
        power = 10 ** math.floor(math.log10(least))
        step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least)
        first = math.floor(low / step)
        self._ticks = [index * step for index in range(first, max(math.ceil(high / step), first + 1) + 1)]
        self._upward = upward

    def __call__(self, value: float) -> str:
        share = (value - self._ticks[0]) / (self._ticks[-1] - self._ticks[0])
        return f"{100 * (1 - share if self._upward else share):.2f}"

    @property
    def ticks(self) -> list[tuple[str, str]]:
        return [(self(tick), f"{tick:,g}".replace("-", "−")) for tick in self._ticks]


class LogAxis(Axis):
    """Runs between powers of ten."""

    def __init__(self, values: Iterable[float]) -> None:
        super().__init__(map(math.log10, values), whole=True)

    def __call__(self, value: float) -> str:
        return super().__call__(math.log10(value))

    @property
    def ticks(self) -> list[tuple[str, str]]:
        return [(self(10**power), f"{10**power:,.0f}") for power in self._ticks]


def scores_against_labels(picture: Picture, *, same_scale: bool = True) -> str:
    if "confusion" in picture:
        return _confusion(picture["confusion"])
    labels, scores = zip(*picture["points"], strict=True)
    across = Axis(labels + scores if same_scale else labels)
    up = Axis(labels + scores if same_scale else scores, upward=True)
    dots = [(across(label), up(score)) for label, score in picture["points"]]
    return _render(
        "scatter",
        x=across.ticks,
        y=up.ticks,
        x_title="Label",
        y_title="Score",
        dots=dots,
        diagonal=same_scale,
    )


def lines(
    series: Mapping[str, Mapping[float, Mark]], *, x_title: str, y_title: str, log: bool = False
) -> str:
    """For each name, a line through its marks at whole numbers, with their intervals as a band."""
    places = [x for marks in series.values() for x in marks]
    across = LogAxis(places) if log else Axis(places, whole=True)
    up = Axis((y for marks in series.values() for mark in marks.values() for y in mark.reach), upward=True)
    drawn = []
    for name, marks in series.items():
        known = [(across(x), mark.reach) for x, mark in sorted(marks.items()) if mark.reach]
        ends = [(x, reach[1:] or reach * 2) for x, reach in known]
        band = [(x, up(low)) for x, (low, _) in ends] + [(x, up(high)) for x, (_, high) in reversed(ends)]
        dots = [(x, up(reach[0]), f"{reach[0]:.3f}") for x, reach in known]
        drawn.append({"name": name, "dots": dots, "band": band})
    return _render(
        "lines",
        x=across.ticks,
        y=up.ticks,
        x_title=x_title,
        y_title=y_title,
        series=drawn,
        names=list(series),
    )


def intervals(
    rows: Sequence[tuple[str, Sequence[Mark]]], *, title: str, names: Sequence[str] = (), zero: bool = False
) -> str:
    """A labelled row of marks, one for each of up to three `names`. `zero` draws a line at 0."""
    across = Axis([*(x for _, marks in rows for mark in marks for x in mark.reach), *([0] if zero else [])])
    drawn = [
        (
            label,
            [
                (f"{100 * (at + 1) // (len(marks) + 1)}", [*map(across, mark.reach)])
                for at, mark in enumerate(marks)
            ],
        )
        for label, marks in rows
    ]
    return _render(
        "intervals", x=across.ticks, x_title=title, rows=drawn, names=names, zero=zero and across(0)
    )


def _confusion(counts: list[list[int]]) -> str:
    """Shaded by the share of each label's texts. It lies as the scatter does, with labels across."""
    size = 100 / len(LEVELS)
    cells = [
        {
            "x": f"{label * size:.2f}",
            "y": f"{100 - (level + 1) * size:.2f}",
            "count": count,
            "shade": f"{0.6 * count / sum(row):.2f}",
        }
        for label, row in enumerate(counts)
        for level, count in enumerate(row)
        if count
    ]
    middles = [f"{(at + 0.5) * size:.2f}" for at in range(len(LEVELS))]
    x, y = (list(zip(each, LEVELS, strict=True)) for each in (middles, middles[::-1]))
    return _render("confusion", x=x, y=y, x_title="Label", y_title="Model's level", cells=cells)


def _render(plot: str, **context: Any) -> str:
    return render_to_string(f"plots/{plot}.html", context)
