"""A sentence as a language model reads it, tied word by word to the text as given."""

from typing import NamedTuple

from scoring.text.cleaning import tidy
from scoring.text.sentences import Span
from scoring.text.words import find_words, word_spans


class Sentence(NamedTuple):
    text: str
    """In plain letters, on one line."""
    words: tuple[Span, ...]


def read_sentence(text: str, span: Span) -> tuple[Sentence, list[Span]]:
    """The sentence at `span`, and where each of its words stands in `text`."""
    written = text[slice(*span)]
    shouted = written.isupper()
    if not shouted and tidy(written) == written:
        found = word_spans(text, *span)
        return Sentence(written, tuple((start - span[0], end - span[0]) for start, end in found)), found
    given = _whole_words(text, span)
    plain, done = "", span[0]
    words: list[Span] = []
    for start, end in given:
        plain += _tidy_gap(text[done:start])
        word = tidy(text[start:end])
        if shouted:
            word = word.lower() if words else word.capitalize()
        words.append((len(plain), len(plain) + len(word)))
        plain, done = plain + word, end
    return Sentence(plain + _tidy_gap(text[done : span[1]]), tuple(words)), given


def _whole_words(text: str, span: Span) -> list[Span]:
    """A word that is hyphenated over a line break is one word."""
    words: list[Span] = []
    for start, end in word_spans(text, *span):
        apart = not words or text[words[-1][1] : start] == " "
        if not apart and len(find_words(tidy(text[words[-1][0] : end]))) == 1:
            start = words.pop()[0]
        words.append((start, end))
    return words


def _tidy_gap(gap: str) -> str:
    """Stand-ins for the words on either side keep the spaces next to them."""
    return gap if gap == " " else tidy(f"X{gap}X")[1:-1]
