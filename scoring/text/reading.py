"""A text as models see it."""

from dataclasses import dataclass
from functools import cached_property

from scoring.text.cleaning import tidy
from scoring.text.language import detect_language
from scoring.text.sentences import Span, split_sentences
from scoring.text.words import has_words


@dataclass(frozen=True)
class Reading:
    text: str
    """As it was given."""
    language: str
    """Empty if none was given and there is no word to tell it by."""
    spans: list[Span]
    sentences: list[str]
    """The plain form of each span."""
    cased: list[str]
    """The same with its capitals, unless it is all in capitals."""
    transliterated: bool
    """Whether somebody marked it as holding a transliterated word."""

    @cached_property
    def distinct(self) -> list[str]:
        return list(dict.fromkeys(self.sentences))


def read(text: str, language: str | None = None, transliterated: bool = False) -> Reading:
    if not has_words(text):
        return Reading(text, language or "", [], [], [], transliterated)
    language = language or detect_language(text)
    spans = split_sentences(text, language)
    sentences, cased = [], []
    for start, end in spans:
        written = tidy(text[start:end])
        sentences.append(written.lower())
        cased.append(written.capitalize() if written.isupper() else written)
    return Reading(text, language, spans, sentences, cased, transliterated)
