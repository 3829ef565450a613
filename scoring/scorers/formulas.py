"""The classic readability formulas, each in its own units."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import regex

from scoring.scorers.base import Estimate
from scoring.text.language import LANGUAGES
from scoring.text.reading import Reading
from scoring.text.syllables import is_vowelled, syllables

# As in a word processor, a word is what stands between spaces: "3.50" and "well-known" are one each.
_WORD = regex.compile(r"[\p{L}\p{N}](?:\S*[\p{L}\p{M}\p{N}])?")
_FASEEH = regex.compile("[ءئؤذظ]|و[ان]$")
_ONE_WORD = 1 << 32
_REMEMBERED = 100_000

Weight = Callable[[str, Any], int]
"""What a formula counts in a word of a language, such as its syllables."""
Rule = Callable[[float, float], float]
"""From the words per sentence and the weight per word."""


@dataclass(frozen=True)
class Formula:
    title: str
    scale: str
    weight: Weight
    rules: Mapping[str | None, Rule]
    """By language. The key None stands for every language."""

    def predict(self, readings: Sequence[Reading]) -> list[Estimate]:
        return [self._estimate(reading) for reading in readings]

    def _estimate(self, reading: Reading) -> Estimate:
        language = reading.language if reading.language in self.rules else None
        if language not in self.rules:
            defined = ", ".join(LANGUAGES[code] for code in self.rules if code)
            error = (
                f"{self.title} is not defined for {LANGUAGES.get(reading.language, reading.language)}, "
                f"only for {defined}. Use the model `fast` or `length`."
            )
            return Estimate(None, [None] * len(reading.spans), flags=["unsupported_language"], error=error)
        rule, tallies = self.rules[language], _tallies(self.weight, language)
        scores, all_words, all_weight = [], 0, 0
        for sentence in reading.sentences:
            words, weight = tallies.count(sentence)
            scores.append(rule(words, weight / words))
            all_words += words
            all_weight += weight
        estimated = language == "ar" and not all(map(is_vowelled, reading.sentences))
        score = rule(all_words / len(scores), all_weight / all_words)
        return Estimate(score, scores, flags=["estimated_syllables"] if estimated else [])


class _Tallies(dict[str, int]):
    """For each run of characters between spaces: `_ONE_WORD` plus its weight, so that one sum adds both."""

    def __init__(self, weight: Weight, language: str | None) -> None:
        self.weight, self.language = weight, language

    def count(self, sentence: str) -> tuple[int, int]:
        """Its words and their weight."""
        if len(self) > _REMEMBERED:
            self.clear()
        return divmod(sum(map(self.__getitem__, sentence.split())) or _ONE_WORD, _ONE_WORD)

    def __missing__(self, run: str) -> int:
        word = run.rstrip(",.")
        if not word.isalpha():
            word = found[0] if (found := _WORD.search(run)) else ""
        if not word:
            return 0
        self[run] = tally = _ONE_WORD + self.weight(word, self.language) if word == run else self[word]
        return tally


_tallies = cache(_Tallies)


def count_words(sentence: str) -> int:
    return _tallies(_nothing, None).count(sentence)[0]


def _nothing(word: str, language: str | None) -> int:
    return 0


def _letters(word: str, language: str | None) -> int:
    return len(word) if word.isalnum() else sum(map(str.isalnum, word))


def _is_polysyllable(word: str, language: str) -> int:
    return syllables(word, language) >= 3


def _osman_weight(word: str, language: str) -> int:
    """Its syllables, and one each for being long, complex and faseeh."""
    letters, count = "".join(filter(str.isalnum, word)), syllables(word, language)
    return count + (len(letters) > 5) + (count > 4) + bool(count > 4 and _FASEEH.search(letters))


def _linear(constant: float, per_word: float, per_weight: float) -> Rule:
    return lambda length, weight: constant + per_word * length + per_weight * weight


def _smog(length: float, share: float) -> float:
    return 1.043 * math.sqrt(30 * length * share) + 3.1291


FORMULAS = {
    "length": Formula("Words per sentence", "words", _nothing, {None: _linear(0, 1, 0)}),
    "flesch": Formula(
        "Flesch reading ease",
        "flesch",
        syllables,
        {
            "en": _linear(206.835, -1.015, -84.6),
            "fr": _linear(207, -1.015, -73.6),  # Kandel and Moles
            "ru": _linear(206.835, -1.3, -60.1),  # Oborneva
        },
    ),
    "fkgl": Formula("Flesch-Kincaid grade", "grade", syllables, {"en": _linear(-15.59, 0.39, 11.8)}),
    "ari": Formula("Automated readability index", "grade", _letters, {"en": _linear(-21.43, 0.5, 4.71)}),
    "smog": Formula("SMOG grade", "grade", _is_polysyllable, {"en": _smog}),
    "osman": Formula("OSMAN", "osman", _osman_weight, {"ar": _linear(200.791, -1.015, -24.181)}),
}
