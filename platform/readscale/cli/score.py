import sys
from functools import cache
from itertools import chain
from pathlib import Path

import click

from readscale.cli.options import encoding_option, lang_option, model_option, transliterated_option
from scoring.errors import Refusal


@click.command("score")
@click.argument("files", nargs=-1, type=click.Path(path_type=Path))
@click.option("--text", "texts", multiple=True, help="A text to score. May be repeated.")
@model_option
@lang_option
@click.option("--column", help="The column of a table that holds the texts.")
@click.option("--sheet", help="The sheet of a workbook.")
@transliterated_option
@encoding_option
@click.option("--format", type=click.Choice(["table", "jsonl", "csv"]), default="table", show_default=True)
def command(
    files: tuple[Path, ...],
    texts: tuple[str, ...],
    model: str | None,
    lang: str | None,
    column: str | None,
    sheet: str | None,
    transliterated: bool,
    encoding: str | None,
    format: str,
) -> None:
    """Score texts, documents, folders or the rows of tables.

    With no FILES and no --text, standard input is one text. A file that cannot be read is reported,
    the others are still scored, and the exit code is 1.

    \b
    Examples:
      readscale score --text "The dog slept on the floor."
      readscale score essay.docx chapters/
      readscale score sentences.xlsx --format csv > scored.csv
    """
    from tqdm import tqdm

    from readscale.cli.inputs import given_texts
    from readscale.cli.scores import PRINTERS
    from readscale.library import open_model
    from scoring.files.records import Sources

    sources = Sources(files, given_texts(texts, files, encoding), lang, encoding, column, sheet)
    scored = sources.scored(cache(lambda: open_model(model)), transliterated)
    if first := next(scored, None):
        # A counter on a terminal, unless results are streaming onto it.
        hidden = not sys.stderr.isatty() or (format != "table" and sys.stdout.isatty())
        counted = tqdm(chain([first], scored), "Scored", unit=" texts", delay=2, leave=False, disable=hidden)
        PRINTERS[format](sources, counted)
    elif not sources.failures:
        raise Refusal("There is nothing to score: the table has no rows under its header.")
    for failure in sources.failures:
        click.ClickException(failure).show()
    if sources.failures:
        raise SystemExit(1)
