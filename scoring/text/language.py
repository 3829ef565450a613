"""Language codes, and telling a text's language."""

from functools import cache
from typing import TYPE_CHECKING

import regex

from scoring.errors import Refusal
from scoring.text.cleaning import plain
from scoring.text.signs import evident_language
from scoring.text.words import find_words, has_frequencies, has_words, zipf

if TYPE_CHECKING:
    from py3langid.langid import LanguageIdentifier

LANGUAGES = {"ar": "Arabic", "en": "English", "fr": "French", "hi": "Hindi", "ru": "Russian"}
RIGHT_TO_LEFT = {"ar", "fa", "he", "ps", "ur"}

_SCRIPTS = {
    regex.compile(r"\p{Latin}+"): ("en", "fr"),
    regex.compile(r"\p{Arabic}+"): ("ar",),
    regex.compile(r"\p{Devanagari}+"): ("hi",),
    regex.compile(r"\p{Cyrillic}+"): ("ru",),
}
_NOT_DETECTED = {"zxx", "ary", "arz", "pcm"}  # "no language", and close varieties of Arabic and English
_HEAD_START = 10  # how many times likelier another language must be
_FEW_WORDS = 5  # up to here, word frequencies tell languages apart better than letters do


@cache
def _identifier() -> LanguageIdentifier:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def check_language(code: str) -> str:
    """The plain code for `en`, `EN`, `en-GB` or `English`."""
    plain = code.strip().lower().replace("_", "-").partition("-")[0]
    plain = next((known for known, name in LANGUAGES.items() if name.lower() == plain), plain)
    if plain not in LANGUAGES and plain not in _identifier().labels:
        raise Refusal(
            f"{code!r} is not a language code. Use {', '.join(LANGUAGES)} or another ISO 639-1 code."
        )
    return plain


def detect_language(text: str) -> str:
    sample = _sample(text)
    return evident_language(sample) or _likeliest(plain(sample))


def _likeliest(sample: str) -> str:
    """It leans to the five: a few words of Hindi also look like Nepali."""
    if not has_words(sample):
        return "en"
    few_words = sample.count(" ") < _FEW_WORDS
    if not few_words and (best := _identifier().classify(sample)[0]) in LANGUAGES:
        return best
    chances = {code: chance for code, chance in _identifier().rank(sample) if code not in _NOT_DETECTED}
    best = next(iter(chances))
    script = max(_SCRIPTS, key=lambda letters: sum(map(len, letters.findall(sample))))
    if not script.search(sample):
        return best
    candidates = _SCRIPTS[script]
    nearest = max(candidates, key=chances.__getitem__)
    is_other = chances[best] > _HEAD_START * chances[nearest]
    if not few_words:
        return best if is_other else nearest
    words = find_words(sample)
    if is_other and has_frequencies(best):
        candidates += (best,)
    elif is_other and not all(map(script.match, words)):
        return best
    return max(candidates, key=lambda code: sum(zipf(word, code) for word in words))


def _sample(text: str) -> str:
    """Parts from all through a long text, whose title page may be in another language."""
    if len(text) <= 2000:
        return text
    return " ".join(text[start : start + 250] for start in range(0, len(text), len(text) // 8))


def direction(language: str | None) -> str:
    """The value of HTML's `dir` for a language."""
    return "rtl" if language in RIGHT_TO_LEFT else "ltr"
