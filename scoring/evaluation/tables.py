"""Evaluations and studies as tables, for the terminal and for pages."""

from collections.abc import Mapping
from functools import reduce
from operator import getitem
from typing import Any, NamedTuple

from scoring.evaluation.plans import STUDIES, TITLES
from scoring.evaluation.report import Evaluation
from scoring.evaluation.studies import Study

BASELINE = "length baseline"
DIFFERENCE = "difference"


class Cell(NamedTuple):
    """A figure and the ends of its interval, as text. What is missing is empty."""

    value: str
    low: str
    high: str


class Block(NamedTuple):
    """Named lines of figures on some texts. The first is the model's, and the last the baseline's."""

    name: str
    texts: int | None
    lines: list[tuple[str, Mapping[str, Any]]]


class Table(NamedTuple):
    heading: str
    blocks: list[Block]

    @property
    def metrics(self) -> list[str]:
        """Those that apply to a model."""
        return [name for name in TITLES if any(name in line for _, line in self.blocks[0].lines[:-1])]

    @property
    def titles(self) -> list[str]:
        return [TITLES[name] for name in self.metrics]


def evaluation_tables(report: Evaluation) -> list[Table]:
    """By language, with the figures for all texts last, and by domain where there are domains."""
    sides: list[tuple[str, Any]] = [(report["model"], report)]
    if "against" in report:
        sides = [(f"{each['model']}@{each['version']}", each) for each in (report, report["against"])]
        sides.append((DIFFERENCE, report["difference"]))
    sides.append((BASELINE, report["baseline"]))

    def block(name: str, *path: str) -> Block:
        lines: list[tuple[str, Any]] = [(label, reduce(getitem, path, side)) for label, side in sides]
        return Block(name, lines[0][1].get("n"), lines)

    # PostgreSQL does not keep the order of a stored report's keys.
    languages = [block(code, "languages", code) for code in sorted(report["languages"])]
    domains = [block(name, "domains", name) for name in sorted(report["domains"])]
    if len(languages) > 1:
        languages += [block("mean", "mean_of_languages"), block("pooled", "overall")]
    return [table for table in (Table("language", languages), Table("domain", domains)) if table.blocks]


def study_table(study: Study) -> Table:
    heading, name = {
        "curve": ("trained on", "{source}"),
        "domains": ("held out", "{target}"),
        "languages": ("transfer", "{source} → {target}"),
    }[study["study"]]
    blocks = [
        Block(
            name.format(**row),
            row["figures"]["n"],
            [(study["kind"], row["figures"]), (BASELINE, row["baseline"])],
        )
        for row in study["rows"]
    ]
    return Table(heading, blocks)


def cell(label: str, figures: Mapping[str, Any], metric: str) -> Cell:
    shape = "+z.3f" if label == DIFFERENCE else "z.3f"
    numbers = [figures.get(metric), *(figures["intervals"].get(metric) or (None, None))]
    return Cell(*("" if number is None else format(number, shape) for number in numbers))


def summary(report: Evaluation) -> str:
    if "against" in report:
        return _verdict(report)
    overall, baseline = report["overall"], report["baseline"]["overall"]
    figures = [
        f"{TITLES[metric]} {value} ({BASELINE} {cell(BASELINE, baseline, metric).value or 'none'})"
        for metric in ("pearson", "rmse")
        if (value := cell("", overall, metric).value)
    ]
    return f"On {overall['n']:,} texts: {', '.join(figures) or 'no figure is defined'}."


def study_summary(study: Study) -> str:
    title = STUDIES[study["study"]]
    named = [(block.lines[0][1]["pearson"], block.name) for block in study_table(study).blocks]
    found = sorted(each for each in named if each[0] is not None)
    ends = dict.fromkeys(f"{r:.3f} ({name})" for r, name in found[:1] + found[-1:])
    return f"{title}: r {' to '.join(ends) or 'is not defined'}."


def _verdict(report: Evaluation) -> str:
    """What a comparison shows: by RMSE where both models have one, or else by r."""
    figures: Mapping[str, Any] = report["difference"]["overall"]
    metric, better = ("rmse", -1) if "rmse" in figures else ("pearson", 1)
    ours, theirs = (f"{each['model']}@{each['version']}" for each in (report, report["against"]))
    value, low, high = cell(DIFFERENCE, figures, metric)
    ends = [better * end for end in figures["intervals"][metric] or (0, 0)]
    if min(ends) <= 0 <= max(ends):
        finding = f"These texts do not tell {ours} and {theirs} apart"
    else:
        finding = f"{ours} is {'better' if ends[0] > 0 else 'worse'} than {theirs}"
    evidence = (
        f": the difference in {TITLES[metric]} is {value} (95% interval {low} to {high})" if low else ""
    )
    return f"{finding}{evidence}."
