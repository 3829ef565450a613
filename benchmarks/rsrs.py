"""Unsupervised scores against ReadMe++'s levels, and the sweep of the transliteration penalty λ."""

import hashlib
import json
import os
import random
import tempfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import click
import numpy as np
from tqdm import tqdm

from benchmarks import corpora
from readscale.cli.output import print_table
from scoring.catalog import open_folder
from scoring.results import Result
from scoring.rsrs.formula import RankedText, fit_penalty, text_scores
from scoring.runtime import Runtime
from scoring.scorers.base import Scorer
from scoring.scorers.formulas import FORMULAS
from scoring.text.words import has_words
from scoring.training.examples import Example
from scoring.training.options import Options
from scoring.training.train import train_model

RUNTIME = Runtime.from_variables(os.environ)
LANGUAGES = ("en", "fr", "ru", "ar", "hi")
MULTILINGUAL = "distilbert/distilbert-base-multilingual-cased"
ENGLISH = "distilbert/distilgpt2"
PENALTIES = (0, 2.5, 5, 10, 20, 40, 80)
PUBLISHED = {
    "length": (0.621, 0.644, 0.629, 0.476, 0.541),
    "FKGL": (0.681, 0.714, 0.618, 0.468, 0.535),
    "ARI": (0.686, 0.729, 0.712, 0.565, 0.645),
    "OSMAN": (None, None, None, 0.577, None),
    "RSRS, mBERT": (0.716, 0.699, 0.712, 0.568, 0.631),
    "RSRS, XLM-R base": (0.718, 0.717, 0.684, 0.594, 0.632),
    "RSRS, monolingual base model": (0.743, 0.709, 0.592, 0.449, 0.589),
}
"""Pearson r, read from the plots of Naous et al. (2024)."""


def plain_rsrs(encoder: str, data: Path, *, eight_bits: bool = True) -> Scorer:
    """What `readscale train rsrs --encoder ID` gives where no text is marked. The tables use eight bits."""
    options = Options(encoder=encoder, settings={"penalty": 0, "eight_bits": eight_bits})
    with tempfile.TemporaryDirectory() as folder:
        train_model("rsrs", corpora.readme(data, "val", "en"), Path(folder), options, RUNTIME)
        return open_folder(Path(folder), RUNTIME, name=encoder, version="1")


def sample(data: Path, split: str, language: str, size: int | None) -> list[Example]:
    examples = [each for each in corpora.readme(data, split, language) if has_words(each.text)]
    random.Random(0).shuffle(examples)
    return examples[:size]


def kept_results(encoder: str, examples: Sequence[Example], data: Path, work: Path) -> list[Result]:
    """Each sentence is scored once, so a run can be resumed and the tables share their scores."""
    work.mkdir(parents=True, exist_ok=True)
    path = work / f"{encoder.replace('/', '--')}.jsonl"
    kept = dict(map(json.loads, path.read_text().splitlines())) if path.exists() else {}
    keys = [hashlib.sha256(f"{each.language} {each.text}".encode()).hexdigest() for each in examples]
    missing = [(key, each) for key, each in zip(keys, examples, strict=True) if key not in kept]
    scorer = missing and plain_rsrs(encoder, data)
    for key, example in tqdm(missing, encoder, leave=False, disable=None):
        [kept[key]] = scorer.score([example.text], [example.language])
        with path.open("a") as file:
            file.write(json.dumps([key, kept[key]]) + "\n")
    return [kept[key] for key in keys]


def pearson(scores: Sequence[float | None], examples: Sequence[Example]) -> float | None:
    pairs = [(score, each.label) for score, each in zip(scores, examples, strict=True) if score is not None]
    return float(np.corrcoef(pairs, rowvar=False)[0, 1]) if pairs else None


def formula_r(name: str, examples: Sequence[Example]) -> float | None:
    """The paper applies the English rules to every language. Hindi has no count of syllables here."""
    language, formula = examples[0].language, FORMULAS[name]
    if name == "ari" or (name == "fkgl" and language != "hi"):
        formula = replace(formula, rules={None if name == "ari" else language: formula.rules["en"]})
    results = Scorer(name, "formula", formula).score(
        [each.text for each in examples], [language] * len(examples)
    )
    r = pearson([each["score"] for each in results], examples)
    return -r if r and name == "osman" else r  # Higher is easier.


def ranked(results: Sequence[Result], examples: Sequence[Example]) -> list[RankedText]:
    return [
        RankedText(
            np.array([each["score"] for each in result["sentences"]]),
            np.array(
                [
                    sum(s["start"] <= w["start"] < s["end"] for w in result["words"])
                    for s in result["sentences"]
                ]
            ),
            example.transliterated,
        )
        for result, example in zip(results, examples, strict=True)
    ]


def cells(figures: Iterable[float | None]) -> list[str | None]:
    return [None if each is None else f"{each:.3f}" for each in figures]


def common_options(command: Callable[..., None]) -> Callable[..., None]:
    size = click.option(
        "--sample", "size", type=click.IntRange(20), help="Sentences a language.  [default: all]"
    )
    work = click.option(
        "--work",
        type=click.Path(file_okay=False, path_type=Path),
        default=RUNTIME.cache / "benchmarks" / "rsrs",
        help="Keeps each sentence's losses. Empty it after a change to RSRS.  [default: in READSCALE_CACHE]",
    )
    return corpora.data_option(size(work(command)))


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@common_options
@click.option("--split", type=click.Choice(["val", "test"]), default="test", show_default=True)
@click.option(
    "--encoder",
    "encoders",
    metavar="ID[:LANG]",
    multiple=True,
    default=[MULTILINGUAL, f"{ENGLISH}:en"],
    show_default=True,
    help="A language model, for all languages or for one. May be repeated.",
)
def table(data: Path, size: int | None, work: Path, split: str, encoders: Sequence[str]) -> None:
    """Pearson r of the formulas and of RSRS, beside the paper's."""
    samples = {language: sample(data, split, language, size) for language in LANGUAGES}
    rows = [["sentences", *map(len, samples.values())]]
    for name in ("length", "fkgl", "ari", "osman"):
        rows.append([name, *cells(formula_r(name, examples) for examples in samples.values())])
    for encoder, _, only in (each.partition(":") for each in encoders):
        figures = [
            pearson([each["score"] for each in kept_results(encoder, examples, data, work)], examples)
            if only in ("", language)
            else None
            for language, examples in samples.items()
        ]
        rows.append([f"RSRS, {encoder}", *cells(figures)])
    rows += [[f"Paper: {name}", *cells(figures)] for name, figures in PUBLISHED.items()]
    print_table(["", *LANGUAGES], rows)


@main.command()
@common_options
@click.option("--encoder", metavar="ID", default=MULTILINGUAL, show_default=True)
def sweep(data: Path, size: int | None, work: Path, encoder: str) -> None:
    """Pearson r by λ, with the marks of ReadMe++'s annotators. λ is fitted on the val files."""
    rows = []
    for language in ("ar", "hi", "ru"):
        for split in ("val", "test"):
            examples = sample(data, split, language, size)
            texts = ranked(kept_results(encoder, examples, data, work), examples)
            if split == "val":
                fitted = fit_penalty(texts, np.array([each.label for each in examples]))
            figures = [pearson(text_scores(texts, each).tolist(), examples) for each in (*PENALTIES, fitted)]
            marked = sum(each.transliterated for each in examples)
            rows.append([language, split, f"{marked} of {len(examples)}", *cells(figures), f"{fitted:g}"])
    print_table(["", "", "marked", *(f"λ={each}" for each in PENALTIES), "fitted", "at λ"], rows)
    click.echo("Paper: monolingual models gain 7-8%, at a λ between 2.5 and 10.")


if __name__ == "__main__":
    main()
