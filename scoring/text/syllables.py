"""Counting the syllables of a plain word from its spelling."""

import re
from collections.abc import Callable

_ENGLISH_VOWELS = re.compile(r"[aeiouyàâäéèêëïîôöü]+")
# Each rule starts at a vowel and looks back from there, so that a search can skip the other letters.
_ENGLISH_SILENT = re.compile(
    r"""e(?:
      (?:'s)?$ (?<![cgsxz]e's) (?<![bt]re)                     # make, whole; not table, judge's
        (?:(?<=[^aeiouyl]e)|(?<=[aeiouylr]le|[gq]ue)|(?<=[^aeiouyl]e's)|(?<=[aeiouylr]le's|[gq]ue's))
    | s$ (?:(?<=[^aeiouylcgsxzh]es)|(?<=[^cs]hes|[aeiouylr]les|[gq]ues))  # makes; not boxes
    | d$ (?:(?<=[^aeiouyltdr]ed)|(?<=[aeiouylr][lr]ed|[gq]ued))           # jumped; not wanted, hundred
    | (?=ly$|ments?$|ful|less|ness) (?<=[aeiouy][^aeiouy]e|[nr][cgs]e)    # lately, movement
    )""",
    re.VERBOSE,
)
_ENGLISH_SILENT_START = re.compile(
    r"""
      (?:some|home|there|where|fore|life|house|safe|time|fire|care)(?=[^aeiouydrsn]|s[ot]|one)
    | (?:face|base|frame|else|awe|wed)(?=[bws][aeho]|nes)
    | every | busin | evening | eye(?=[bl])
    """,
    re.VERBOSE,
)
_ENGLISH_SPLIT = re.compile(
    r"""
      i(?: a(?<![cst]ia)(?!ge) | a(?=t) | o(?<![cgnstxh]io)(?<!llio) | u | ing
         | (?=e(?:r|st)s?$)(?<=..[^aeiou]i) | et | en(?<![ct]ien)(?=[ct]) )
    | u(?: (?<![gq]u)(?:[ao] | e(?=n[ct]|l) | i(?=n(?!g)|d$|ty) | ing) | y(?=[aou]|e[rnet]) )
    | e(?: o(?<!geo)(?<!^peo)(?!u) | ing | y(?=[aou]|e[rnet]) | (?<=[aeiou][^aeiou]e)as?$
         | at(?<=creat)(?!u) )
    | a(?: ing | y(?=[aou]|e[rnet]) ) | o(?: ing | y(?=[aou]|e[rnet]) | e(?<=poe) ) | ying
    | m s?$ (?:(?<=sm)|(?<=sms|thm)|(?<=thms)) | 't$ (?<=[^aeiouyr]n't)
    """,
    re.VERBOSE,
)
_ENGLISH_SPLIT_START = re.compile("scien|rea(?=ct|li)|maybe|any(?=one)")
_FRENCH_VOWELS = re.compile(r"[éëï]|[aeiouyàâèêîôûùüœæ]+(?!é)|[aeoàâô]+")
_FRENCH_SILENT = re.compile(r"(?:[^aeiouyàâèêîôûœ]|[gq]u)es?$")
_RUSSIAN_VOWELS = re.compile("[аеёиоуыэюя]")
_ARABIC_SHORT_VOWELS = re.compile("[\u064e-\u0650]")
# A short vowel before alef, waw or ya is long; tanween and shadda are stressed.
_ARABIC_LONG = re.compile("[\u064e-\u0650]\u0651?[اوي](?![\u064b-\u0651])")
_ARABIC_STRESSED = re.compile("[\u064b-\u064d\u0651]")
_ARABIC_SIGNS = re.compile("[\u064b-\u0650\u0652]")
_ARABIC_CONSONANTS = re.compile("[ء-ي](?<![اى\u0640])")


def _english(word: str) -> int:
    count = len(_ENGLISH_VOWELS.findall(word)) - word.endswith("ically")
    after_silent = after_split = 0
    if start := _ENGLISH_SILENT_START.match(word):
        count, after_silent = count - 1, start.end()
    elif start := _ENGLISH_SPLIT_START.match(word):
        count, after_split = count + 1, start.end()
    return (
        count
        - len(_ENGLISH_SILENT.findall(word, after_silent))
        + len(_ENGLISH_SPLIT.findall(word, after_split))
    )


def _french(word: str) -> int:
    return len(_FRENCH_VOWELS.findall(word)) - bool(_FRENCH_SILENT.search(word))


def _russian(word: str) -> int:
    return len(_RUSSIAN_VOWELS.findall(word))


def _arabic(word: str) -> int:
    """OSMAN's count, in which long and stressed syllables count twice."""
    if not is_vowelled(word):
        return len(_ARABIC_CONSONANTS.findall(word))
    vowels = len(_ARABIC_SHORT_VOWELS.findall(word))
    return vowels + len(_ARABIC_LONG.findall(word)) + 2 * len(_ARABIC_STRESSED.findall(word))


def is_vowelled(arabic: str) -> bool:
    """Whether half of its consonants have a sign. A stray one, as writers add against doubt, is too few."""
    signs = len(_ARABIC_SIGNS.findall(arabic))
    return signs > 0 and 2 * signs >= len(_ARABIC_CONSONANTS.findall(arabic))


_COUNTERS: dict[str, Callable[[str], int]] = {"ar": _arabic, "en": _english, "fr": _french, "ru": _russian}


def syllables(word: str, language: str) -> int:
    """At least one for each hyphenated part, and so one for a number."""
    if "-" in word:
        return sum(syllables(part, language) for part in word.split("-"))
    return max(_COUNTERS[language](word), 1)
