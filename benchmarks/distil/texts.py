"""Unlabelled sentences for a student to learn from. They hold none of ReadMe++'s val or test sentences."""

import random
from collections.abc import Iterable
from pathlib import Path

from benchmarks import corpora
from scoring.files.tables import read_table
from scoring.text.cleaning import identity
from scoring.text.language import LANGUAGES
from scoring.text.reading import read

PER_LANGUAGE = 8000
FROM_CLEAR = 4000
_TELLING = 20
"""A shorter run of characters is in many sentences by chance."""


def unlabelled(data: Path) -> list[str]:
    """The sentences around ReadMe++'s rated ones, some of CLEAR's, and splices to make up each language."""
    rng, texts = random.Random(0), []
    for language in LANGUAGES:
        rated = [identity(each.text) for each in corpora.readme(data, "*", language)]
        whole = _apart_from(rated, _sentences(_paragraphs(data, language), language))
        parts = whole + _sentences((each.text for each in corpora.readme(data, "train", language)), language)
        if language == "en":
            whole += rng.sample(_apart_from(rated, _sentences(corpora.passages(data), "en")), FROM_CLEAR)
        parts = _apart_from([identity(each.text) for each in corpora.readme(data, "test", language)], parts)
        texts += whole + [_splice(parts, rng) for _ in range(max(PER_LANGUAGE - len(whole), 1500))]
    rng.shuffle(texts)
    return texts


def _paragraphs(data: Path, language: str) -> list[str]:
    tables = (read_table(data / f"readme/readme_{language}_{split}.xlsx") for split in ("train", "val"))
    rows = [row.cells for table in tables for row in table.rows()]
    return [row.get(column) or "" for row in rows for column in ("Paragraph", "Context")]


def _sentences(texts: Iterable[str], language: str) -> list[str]:
    return list(dict.fromkeys(each for text in texts for each in read(text, language).sentences))


def _apart_from(others: list[str], sentences: list[str]) -> list[str]:
    """Those that neither hold one of the others nor lie within one."""
    joined, equal, long = "\n".join(others), set(others), [each for each in others if len(each) >= _TELLING]

    def overlaps(key: str) -> bool:
        return key in equal or (len(key) >= _TELLING and (key in joined or any(each in key for each in long)))

    return [each for each in sentences if not overlaps(identity(each))]


def _splice(sentences: list[str], rng: random.Random) -> str:
    """The start of one sentence and the end of another."""
    first, second = (each.split() for each in rng.sample(sentences, 2))
    return " ".join(first[: rng.randint(1, len(first) // 2 + 1)] + second[-rng.randint(1, len(second)) :])
