import re
from pathlib import Path
from typing import TYPE_CHECKING

import click

from scoring.levels import CEFR, EASE

if TYPE_CHECKING:
    from annotations.services.importing.report import FileReport, Report

_EXAMPLES = 5


@click.command("import")
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--dataset", required=True, metavar="NAME", help="It is made if it does not exist.")
@click.option("--lang", default="", metavar="CODE", help="The language of texts that give none.")
@click.option("--split", default="", metavar="NAME", help="train, val or test, for texts that give none.")
@click.option("--scale", type=click.Choice([CEFR, EASE]), help="The scale of the labels.")
@click.option("--column", metavar="NAME", help="The column of texts.")
@click.option("--label-column", metavar="NAME", help="The column of labels.")
@click.option(
    "--map",
    "pairs",
    multiple=True,
    metavar="ROLE=NAME",
    help="Another column, as in domain=Genre. Repeatable.",
)
@click.option("--encoding", default="", metavar="NAME", help="The encoding, if the detected one is wrong.")
@click.option("--sheet", default="", metavar="NAME", help="The sheet of a workbook.")
@click.option("--dry-run", is_flag=True, help="Store nothing, and show in full what would happen.")
def command(
    files: tuple[Path, ...],
    dataset: str,
    lang: str,
    split: str,
    scale: str | None,
    column: str | None,
    label_column: str | None,
    pairs: tuple[str, ...],
    encoding: str,
    sheet: str,
    dry_run: bool,
) -> None:
    """Import tables, documents or folders into a dataset.

    Either every row is imported or none is, and importing a file again adds nothing. A document becomes
    sentences to rate.

    \b
    Examples:
      readscale import sentences.xlsx --dataset pilot --dry-run
      readscale import corpus/*.csv --dataset pilot --lang fr
    """
    from readscale.database import open_database

    open_database()
    from annotations.services.importing.options import Options, Source, name_columns
    from annotations.services.imports import import_files
    from scoring.files.documents import expand_folders

    options = Options(lang, split, scale or "", encoding, sheet, name_columns(column, label_column, pairs))
    sources = [Source(path, str(path)) for path in expand_folders(files)]
    print_report(import_files(sources, dataset, options, dry_run=dry_run))


def print_report(report: Report) -> None:
    for file in report.files:
        _print_file(file, report.dry_run)
    for kind, finding in report.findings.items():
        if finding.count:
            _say(f"\n{finding.title}: {finding.count:,}")
            shown = finding.examples if report.dry_run or kind == "changed" else finding.examples[:_EXAMPLES]
            for example in shown:
                _say(f"  {example.where} ({example.detail}): {example.text}")
            if finding.count > len(shown):
                _say(f"  and {finding.count - len(shown):,} more")
    _say("")
    if report.new_raters:
        _say(f"New raters, who cannot log in: {', '.join(report.new_raters[:50])}")
    if report.languages:
        _say("Languages: " + ", ".join(f"{code} {count:,}" for code, count in report.languages.items()))
    _say(report.summary)


def _print_file(file: FileReport, in_full: bool) -> None:
    _say(f"{file.name}: {file.rows:,} rows" + (f", {file.encoding}" if file.encoding else ""))
    if file.columns:
        _say("  Columns: " + ", ".join(f"{name} ({use})" for name, use in file.columns.items()))
    for note in file.notes + [f"> {text}" for text in file.first_texts if in_full]:
        _say(f"  {note}")


def _say(line: str) -> None:
    """Control characters from a file cannot reach the terminal."""
    click.echo(re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", line))
