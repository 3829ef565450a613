"""Made-up texts, of words drawn by their real frequencies, and tables of them."""

import random
from collections.abc import Iterator
from functools import cache
from itertools import accumulate
from pathlib import Path

import wordfreq

from scoring.files.writers import WRITERS
from scoring.text.language import LANGUAGES

RATERS = [f"rating:rater-{number}" for number in (1, 2, 3)]
_WORDS = 30_000
_HALVES = 40_000


@cache
def vocabulary(language: str) -> list[str]:
    """The commonest words first."""
    return wordfreq.top_n_list(language, _WORDS, "small")


def sentences(language: str, count: int, chance: random.Random) -> Iterator[str]:
    """Of 21 words on average. Each joins two halves from a pool, which is quicker than drawing every word."""
    words, frequencies = vocabulary(language), wordfreq.get_frequency_dict(language, "small")
    weights = list(accumulate(frequencies[word] for word in words))
    halves = [
        " ".join(chance.choices(words, cum_weights=weights, k=5 + number % 12))
        for number in range(min(2 * count, _HALVES))
    ]
    for _ in range(count):
        yield f"{chance.choice(halves).capitalize()}, {chance.choice(halves)}."


def write_table(path: Path, count: int, levels: list[str], *, languages: bool = True) -> Path:
    """Five languages in turn, with a domain, a split and a level in each of the columns `levels`."""
    columns = dict.fromkeys(["text", "domain", "split", *["language"] * languages], str)
    with path.open("wb") as stream:
        rows = _rows(count, len(levels), languages, random.Random(path.stem))
        WRITERS[path.suffix[1:]](columns | dict.fromkeys(levels, int), rows, stream)
    return path


def _rows(count: int, levels: int, languages: bool, chance: random.Random) -> Iterator[list[object]]:
    texts = [(code, sentences(code, count // len(LANGUAGES) + 1, chance)) for code in LANGUAGES]
    for number in range(count):
        language, own = texts[number % len(texts)]
        split, level = chance.choice(["train", "train", "val", "test"]), chance.randint(2, 5)
        votes = [level + chance.choice([-1, 0, 0, 1]) for _ in range(levels)]
        yield [next(own), f"Domain {number // 5 % 20}", split, *[language] * languages, *votes]
