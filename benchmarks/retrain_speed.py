"""Time `readscale train embedding-svm` with five folds, from start to exit, with and without a base.

By default it retrains on all of ReadMe++ after 200 new ratings, which are CEFR-SP sentences that no cache
has seen. With --texts it trains on that many made-up texts. Each joins the halves of two ReadMe++ sentences,
and is put in the cache with the mean of their embeddings, as encoding them all would take minutes.
"""

import json
import os
import random
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path
from typing import Any

import click
import numpy as np

from benchmarks import corpora
from benchmarks.harness import Home, Usage, scratch_home
from scoring.catalog import DEFAULT_MODEL, STARTERS
from scoring.encoders.base import Embeddings
from scoring.encoders.cache import CachedEncoder, stored_texts
from scoring.encoders.preparation import prepare
from scoring.encoders.source import EncoderSpec
from scoring.recipes import NO_BASE
from scoring.runtime import Runtime
from scoring.scorers.embedding_svm import ENCODER, usual_encoder
from scoring.text.cleaning import plain
from scoring.text.reading import read

NEW_RATINGS = 200
_PARENTS = 2000


@click.command(help=__doc__)
@corpora.data_option
@click.option("--texts", type=click.IntRange(100), help="How many made-up texts, such as 100000.")
@click.option(
    "--base", "bases", multiple=True, type=click.Choice([DEFAULT_MODEL, NO_BASE]), help="Only this."
)
def main(data: Path, texts: int | None, bases: tuple[str, ...]) -> None:
    specs = {DEFAULT_MODEL: usual_encoder(STARTERS / DEFAULT_MODEL), NO_BASE: ENCODER}
    specs = {base: specs[base] for base in bases or specs}
    with scratch_home() as home:
        runtime = _own_cache(home, specs.values())
        if texts:
            _import(
                home, _made_up(data, texts, [CachedEncoder(spec, runtime) for spec in set(specs.values())])
            )
        else:
            home.run("import", *sorted(data.glob("readme/*.xlsx")), "--dataset", "texts")
        click.echo("| Training | Base | Seconds | Peak memory | Target |\n|---|---|---|---|---|")
        for turn, base in enumerate(specs):
            title, target = f"{texts or 0:,} cached texts", "300 s and 4 GB at 100,000"
            if not texts:
                title, target = f"ReadMe++ after {NEW_RATINGS} new ratings", "30 s"
                _train(home, base)
                new = corpora.cefr_sp(data, "train")[turn * NEW_RATINGS :][:NEW_RATINGS]
                _import(
                    home,
                    ({"text": each.text, "language": "en", "rating:a": round(each.label)} for each in new),
                )
            seconds, _, megabytes = _train(home, base)
            click.echo(f"| {title} | {base} | {seconds:.1f} | {megabytes / 1000:.2f} GB | {target} |")


def _own_cache(home: Home, specs: Iterable[EncoderSpec]) -> Runtime:
    """One with the prepared encoders and no embeddings. The commands inherit it."""
    usual, cache = Runtime.from_variables(os.environ), home.path / "cache"
    for spec in specs:
        prepare(spec, usual)
    cache.mkdir()
    (cache / "encoders").symlink_to(usual.cache.resolve() / "encoders")
    os.environ["READSCALE_CACHE"] = str(cache)
    return Runtime.from_variables(os.environ)


@stored_texts()
def _made_up(data: Path, count: int, encoders: list[CachedEncoder]) -> list[dict[str, Any]]:
    chance = random.Random(0)
    parents = sorted(chance.sample(corpora.readme(data, "train"), _PARENTS), key=lambda each: each.language)
    alike = [list(group) for _, group in groupby(range(_PARENTS), lambda index: parents[index].language)]
    rows: dict[str, dict[str, Any]] = {}
    pairs: dict[str, list[int]] = {}
    while len(rows) < count:
        pair = chance.sample(chance.choice(alike), 2)
        first, second = (parents[index] for index in pair)
        start, end = first.text.split(), second.text.split()
        text = " ".join(start[: len(start) // 2] + end[len(end) // 2 :])
        rows[text] = {"text": text, "language": first.language, "label": (first.label + second.label) / 2}
        pairs |= dict.fromkeys(read(text, first.language).sentences, pair)
    for encoder in encoders:
        known = encoder.encode([plain(each.text) for each in parents])
        encoder.keep(list(pairs), Embeddings(*(part[np.array([*pairs.values()])].mean(1) for part in known)))
    return list(rows.values())


def _import(home: Home, rows: Iterable[dict[str, Any]]) -> None:
    (path := home.path / "rows.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    home.run("import", path, "--dataset", "texts")


def _train(home: Home, base: str) -> Usage:
    return home.measure(
        "train", "embedding-svm", "--dataset", "texts", "--name", f"on-{base}", "--base", base
    )


if __name__ == "__main__":
    main()
