"""Words, and how common they are."""

import math
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import accumulate

import regex

from scoring.text.cleaning import INVISIBLE, plain_letters

# Marks belong to their word (`\w` would shred Hindi), and so do apostrophes and invisible characters.
_LETTER = r"[\p{Ll}\p{Lu}\p{Lt}\p{Lo}]"
_WORD = regex.compile(rf"{_LETTER}(?:[\p{{L}}\p{{M}}]|['’ʼ{INVISIBLE}]+(?=[\p{{L}}\p{{M}}]))*+")
_ASCII_LETTER = re.compile("[a-zA-Z]")
_RARE_SHARE = 0.06
_FULL_LISTS = {"ar", "en", "fr", "hi", "ru"}
_NO_SPACES = {"ja", "ko", "zh"}


def find_words(text: str) -> list[str]:
    return _WORD.findall(text)


def word_spans(text: str, start: int, end: int) -> list[tuple[int, int]]:
    return [match.span() for match in _WORD.finditer(text, start, end)]


def has_words(text: str) -> bool:
    return bool(_ASCII_LETTER.search(text, 0, 4) or _WORD.search(text))


def mostly_unknown(sentences: Iterable[str], language: str) -> bool:
    """Whether at least half of the words are in no dictionary, as in noise or under the wrong language."""
    if not has_frequencies(language):
        return False
    zipfs = [zipf(word, language) for sentence in sentences for word in find_words(sentence)]
    # Web text has every short run of letters somewhere, and so the long lists have them too.
    return 2 * sum(each < 1.5 for each in zipfs) >= len(zipfs)


@cache
def has_frequencies(language: str) -> bool:
    """Whether `zipf` knows a language. wordfreq's Chinese, Japanese and Korean lists need segmenters."""
    import wordfreq

    return language in wordfreq.available_languages("small") and language not in _NO_SPACES


@lru_cache(maxsize=200_000)
def zipf(word: str, language: str) -> float:
    """Log10 of a word's uses per billion words: 7 for "the", 3 for a rare word and 0 for an unknown one."""
    frequencies = _frequencies(language)
    key = plain_letters(word).casefold()
    if key in frequencies:
        return math.log10(frequencies[key]) + 9
    # The lists hold "l'élève" as two words, and Hindi's nukta and Arabic's vowel signs are optional.
    if "'" in key:
        return min(zipf(part, language) for part in key.split("'") if part)
    bare = "".join(letter for letter in key if unicodedata.combining(letter) == 0 or letter == "\u094d")
    return zipf(bare, language) if bare != key else 0.0


@cache
def rare_below(language: str) -> float:
    """The Zipf value under which lie the words that make up the rarest part of a language's running text."""
    frequencies = list(_frequencies(language).values())  # The commonest come first.
    running = list(accumulate(frequencies))
    return math.log10(frequencies[bisect_left(running, (1 - _RARE_SHARE) * running[-1])]) + 9


@cache
def _frequencies(language: str) -> dict[str, float]:
    import wordfreq

    # A full list takes up to 80 MB, so other languages get the short one, which stops at Zipf 3.
    return wordfreq.get_frequency_dict(language, "best" if language in _FULL_LISTS else "small")
