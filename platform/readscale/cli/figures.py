"""What `evaluate` and `study` print."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import click

from readscale.cli.output import print_table
from scoring.evaluation.tables import BASELINE, Table, cell


def print_report(report: Mapping[str, Any], tables: Sequence[Table], format: str, *closing: str) -> None:
    if format == "json":
        click.echo(json.dumps(report, indent=2))
    else:
        for at, table in enumerate(tables):
            click.echo("\n" if at else "", nl=False)
            print_table([table.heading, "texts", "model", *table.titles], list(_rows(table)))
        for line in closing:
            click.echo(f"\n{line}")
    for warning in report["warnings"]:
        click.echo(f"Warning: {warning}", err=True)


def _rows(table: Table) -> Iterator[list[object]]:
    for block in table.blocks:
        start = [block.name, block.texts or ""]
        for label, figures in block.lines:
            values, lows, highs = zip(*(cell(label, figures, name) for name in table.metrics), strict=True)
            yield [*start, label, *(value or None for value in values)]
            start = ["", ""]
            if label != BASELINE and any(lows):
                yield [*start, "  95% low", *lows]
                yield [*start, "  95% high", *highs]
