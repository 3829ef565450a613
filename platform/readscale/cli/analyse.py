import json
from collections.abc import Sequence
from pathlib import Path

import click

from readscale.cli.options import encoding_option, lang_option, model_option, transliterated_option
from readscale.cli.output import excerpt, print_table
from scoring.errors import Refusal
from scoring.results import Report


@click.command("analyse")
@click.argument("file", required=False, type=click.Path(path_type=Path))
@click.option("--text", help="The text, in place of a FILE.")
@click.option("--target", metavar="LEVEL", help="Mark the sentences above this level, such as B1.")
@model_option
@lang_option
@transliterated_option
@encoding_option
@click.option("--format", type=click.Choice(["table", "json"]), default="table", show_default=True)
def command(
    file: Path | None,
    text: str | None,
    target: str | None,
    model: str | None,
    lang: str | None,
    transliterated: bool,
    encoding: str | None,
    format: str,
) -> None:
    """Show what makes one text or document hard.

    \b
    Examples:
      readscale analyse essay.docx --target B1
      readscale analyse --model rsrs --text "Its gait was slow."
    """
    from readscale.cli.inputs import given_texts
    from readscale.library import analyse
    from scoring.files.documents import read_document

    if file and text is not None:
        raise Refusal("Give a file or --text, not both.")
    if text is None:
        text = read_document(file, encoding=encoding) if file else given_texts([], [], encoding)[0]
    report = analyse(text, model, lang, target, transliterated)
    if format == "json":
        click.echo(json.dumps({"text": text, **report}))
    else:
        _print(text, report)


def _print(text: str, report: Report) -> None:
    from scoring.analysis import doubts, rarest_words

    for doubt in doubts(report):
        click.echo(doubt)
    if report["score"] is None:
        return
    _print_verdict(report)
    _print_sentences(text, report)
    if most := max(report["levels"].values(), default=0):
        bars = [[level, count, "#" * round(30 * count / most)] for level, count in report["levels"].items()]
        _print_section(["level", "sentences", ""], bars)
    if "words" in report:
        most_loss = max(word["loss"] for word in report["words"]) or 1
        losses = [
            [
                f"{word['loss']:6.2f}",
                excerpt(text[word["start"] : word["end"]], 30),
                "#" * round(30 * word["loss"] / most_loss),
            ]
            for word in report["words"]
        ]
        _print_section(["  loss", "word", ""], losses)
    formulas = [
        [name, "not defined for this language" if s is None else s] for name, s in report["formulas"].items()
    ]
    _print_section(["formula", "score"], formulas)
    if words := rarest_words(text, report):
        click.echo(f"\nHard words, rarest first: {', '.join(words)}")


def _print_verdict(report: Report) -> None:
    verdict = f"{report['level'] or report['scale']}: score {report['score']:.2f}"
    if interval := report["interval"]:
        verdict += f", 80% interval {interval[0]:.1f} to {interval[1]:.1f}"
    if "percentile" in report:
        verdict += f", easier than {report['percentile']:.0f}% of the model's training texts"
    click.echo(verdict)
    sentences = len(report["sentences"])
    click.echo(f"Language: {report['language']}. Words: {report['word_count']}. Sentences: {sentences}.")
    if report["target"]:
        click.echo(f"Sentences above {report['target']}, marked !: {len(report['above_target'])}.")


def _print_sentences(text: str, report: Report) -> None:
    above = set(report["above_target"])
    rows = [
        [
            "!" * (at in above),
            each["level"],
            f"{each['score']:.2f}",
            excerpt(text[each["start"] : each["end"]]),
        ]
        for at, each in enumerate(report["sentences"])
        if each["score"] is not None
    ]
    first = 0 if report["level"] else 2
    if rows:
        _print_section(["", "level", "score", "sentence"][first:], [row[first:] for row in rows])


def _print_section(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    click.echo()
    print_table(header, rows)
