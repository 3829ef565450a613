"""Time the formulas beside textstat's, on texts that neither has seen.

Each row runs in a process of its own, so that no text comes twice: textstat keeps its results. Both first
score other texts, which loads their dictionaries. They then take turns, and the time is the processor's.
"""

import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import click

import readscale
from benchmarks import corpora
from readscale.cli.output import print_table

PEERS = {
    "flesch": "flesch_reading_ease",
    "fkgl": "flesch_kincaid_grade",
    "ari": "automated_readability_index",
    "smog": "smog_index",
    "osman": "osman",
}
CASES = [
    *((name, "en", size) for name in ("flesch", "fkgl", "ari", "smog") for size in ("sentences", "passages")),
    ("flesch", "fr", "sentences"),
    ("flesch", "ru", "sentences"),
    ("osman", "ar", "sentences"),
]
TURNS = 6
WARM_UP = 30


@click.command(help=__doc__)
@corpora.data_option
def main(data: Path) -> None:
    import nltk

    try:
        nltk.data.find("corpora/cmudict")
    except LookupError:
        raise click.ClickException("textstat needs a dictionary: python -m nltk.downloader cmudict") from None
    rows = []
    for name, language, size in CASES:
        texts = _texts(data, language, size)
        for given in (language, None):
            with ProcessPoolExecutor(1) as pool:
                theirs, ours = pool.submit(rates, name, texts, language, given).result()
            case = [name, f"{language} {size}", "given" if given else "detected"]
            rows.append([*case, f"{theirs:,.0f}", f"{ours:,.0f}", f"{ours / theirs:.1f}"])
    print_table(["formula", "texts", "language", "textstat, a second", "Readscale", "times (target 2)"], rows)


def _texts(data: Path, language: str, size: str) -> list[str]:
    examples = corpora.readme(data, "*", language) if size == "sentences" else corpora.clear(data, "test")
    return list(dict.fromkeys(each.text for each in examples))


def rates(name: str, texts: list[str], language: str, given: str | None) -> tuple[float, float]:
    """textstat's texts a second, and ours. It cannot detect a language, and so is always told."""
    import textstat

    textstat.set_lang(language)
    peer = getattr(textstat, PEERS[name])
    scorers: list[Callable[[list[str]], object]] = [
        lambda some: [peer(text) for text in some],
        lambda some: readscale.score(some, name, given),
    ]
    others, texts = texts[:WARM_UP], texts[WARM_UP:]
    for score in scorers:
        score([*others, *(" ".join(text.split()[:2]) for text in others)])
    seconds = [0.0, 0.0]
    for turn in range(TURNS):
        for side, score in enumerate(scorers):
            start = time.process_time()
            score(texts[turn::TURNS])
            seconds[side] += time.process_time() - start
    return len(texts) / seconds[0], len(texts) / seconds[1]


if __name__ == "__main__":
    main()
