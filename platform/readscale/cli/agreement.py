import json
from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from readscale.cli.output import print_table
from scoring.errors import Refusal

if TYPE_CHECKING:
    from annotations.services.agreement import FullReport
    from scoring.stats.agreement import Agreement


@click.command("agreement")
@click.argument("dataset")
@click.option("--format", "shape", type=click.Choice(["table", "json"]), default="table", show_default=True)
def command(dataset: str, shape: str) -> None:
    """Show how well a dataset's raters agree, and how harsh each is.

    It uses the ratings from campaigns and from imported `rating:<name>` columns. Severity is in levels, and
    a positive one rates texts harder than the average rater does.

    \b
    Example:
      readscale agreement cefr-sp --format json
    """
    from readscale.database import open_database

    open_database()
    from annotations.services.agreement import dataset_report
    from annotations.services.datasets import find_dataset

    report = dataset_report(find_dataset(dataset))
    if not report.ratings:
        raise Refusal(
            f"The dataset {dataset} has no ratings, and imported labels are not raters. "
            "Run a rate or rank campaign on it, or import columns named rating:<name>."
        )
    if shape == "json":
        click.echo(json.dumps(asdict(report), ensure_ascii=False, indent=2))
    else:
        _print_report(report)


def _print_report(report: FullReport) -> None:
    parts = [_agreement_row(part.name, part) for part in report.languages + report.domains]
    print_table(
        ["", "texts", "alpha", "95% interval", "kappa", "exact", "within one"],
        [_agreement_row("all", report), *parts],
    )
    click.echo()
    print_table(
        ["rater", "ratings", "shared", "group", "severity", "consistency"],
        [
            [
                each.name,
                each.ratings,
                each.shared,
                each.group,
                _figure(each.severity, "+.2f"),
                _figure(each.consistency),
            ]
            for each in report.raters
        ],
    )
    if report.pairs:
        click.echo()
        print_table(
            ["raters", "texts", "kappa", "exact", "within one"],
            [
                [
                    ", ".join(pair.raters),
                    pair.texts,
                    _figure(pair.kappa),
                    f"{pair.exact:.0%}",
                    f"{pair.within_one:.0%}",
                ]
                for pair in report.pairs
            ],
        )
    for note in report.notes:
        click.echo(f"\n{note}")


def _agreement_row(name: str, part: Agreement) -> list[object]:
    interval = part.interval and "{:.3f} to {:.3f}".format(*part.interval)
    shares = [_figure(part.exact, ".0%"), _figure(part.within_one, ".0%")]
    return [name, part.texts, _figure(part.alpha_ordinal, ".3f"), interval, _figure(part.kappa), *shares]


def _figure(value: float | None, shape: str = ".2f") -> str | None:
    return None if value is None else format(value, shape)
