"""The tables and plots of an evaluation's page, and of a study's."""

from functools import partial
from typing import Any

from scoring.evaluation.plans import STUDIES, TITLES
from scoring.evaluation.tables import (
    BASELINE,
    DIFFERENCE,
    Block,
    Cell,
    Table,
    cell,
    evaluation_tables,
    study_table,
)
from scoring.recipes import flat_options
from workers import plots


def evaluation_context(report: Any) -> dict[str, Any]:
    tables = evaluation_tables(report)
    models = [report, report["against"]] if "against" in report else [report]
    names = [label for label, _ in tables[0].blocks[0].lines[: len(models)]]
    pictures = [
        (
            f"{name} against the labels",
            plots.scores_against_labels(each["picture"], same_scale="rmse" in each["overall"]),
        )
        for name, each in zip(names, models, strict=True)
    ]
    if "against" in report:
        metric = "rmse" if "rmse" in report["difference"]["overall"] else "pearson"
        drawn = [(f"Difference by {each.heading}", _difference(each, metric, names)) for each in tables]
    else:
        drawn = [(f"Correlation by {each.heading}", _intervals(each, "pearson")) for each in tables]
    return {
        "title": f"{' against '.join(names)} on {report['dataset']}",
        "sections": [_section(table) for table in tables],
        "plots": pictures + drawn,
        "fitted_on": "these very texts",
    }


def study_context(study: Any) -> dict[str, Any]:
    table = study_table(study)
    draw = partial(_curve, study) if study["study"] == "curve" else partial(_intervals, table)
    return {
        "title": f"{STUDIES[study['study']]} of {study['kind']} on {study['dataset']}",
        "sections": [_section(table)],
        "plots": [
            (heading, draw(metric))
            for heading, metric in (("Correlation", "pearson"), ("Error", "rmse"))
            if metric in table.metrics
        ],
        "options": sorted(flat_options(study["options"]).items()),
        "fitted_on": "the same texts as the model",
    }


def _section(table: Table) -> dict[str, Any]:
    def lines(block: Block) -> list[tuple[str, list[Cell]]]:
        return [(label, [cell(label, line, name) for name in table.metrics]) for label, line in block.lines]

    return {
        "heading": table.heading,
        "titles": table.titles,
        "blocks": [(block.name, block.texts, lines(block)) for block in table.blocks],
    }


def _intervals(table: Table, metric: str) -> str:
    rows = [(block.name, [_mark(figures, metric) for _, figures in block.lines]) for block in table.blocks]
    return plots.intervals(rows, title=TITLES[metric], names=[label for label, _ in table.blocks[0].lines])


def _difference(table: Table, metric: str, names: list[str]) -> str:
    rows = [(block.name, [_mark(dict(block.lines)[DIFFERENCE], metric)]) for block in table.blocks]
    side = "Below" if metric == "rmse" else "Above"
    return plots.intervals(rows, title=f"{TITLES[metric]}. {side} 0, {names[0]} is better", zero=True)


def _curve(study: Any, metric: str) -> str:
    series = {
        name: {row["training_texts"]: _mark(row[side], metric) for row in study["rows"]}
        for name, side in ((study["kind"], "figures"), (BASELINE, "baseline"))
    }
    return plots.lines(series, x_title="Training texts", y_title=TITLES[metric], log=True)


def _mark(figures: Any, metric: str) -> plots.Mark:
    return plots.Mark(figures[metric], figures["intervals"][metric])
