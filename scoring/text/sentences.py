"""Cutting a text into sentences: sentencex, and mends for the ways in which it goes wrong."""

import re
from collections.abc import Iterator
from itertools import pairwise

import regex
from sentencex import get_sentence_boundaries

from scoring.text.words import has_words

Span = tuple[int, int]

LONGEST_SENTENCE = 1000
"""In characters. A longer run is cut at a clause or a word."""

_TITLES = {
    "ar": r"\p{Arabic}|أ\.د",
    "en": r"mrs?|ms|dr|prof|st",
    "fr": r"mm?|mmes?|mlles?|mgr|dr|pr|ste?|cf",
    "hi": r"डॉ|डा|प्रो|पं|स्व|श्री|कु|सं|रु|मो",
    "ru": r"проф|акад|тов|ул|св|т\. ?[екн]",
}
_LONGEST_TITLE = 5
_ENDS_IN_TITLE = {
    language: regex.compile(rf"(?<=(?<![\p{{L}}\p{{M}}'’])(?:{titles})\.)", regex.IGNORECASE)
    for language, titles in _TITLES.items()
}
_ENDS_IN_INITIAL = regex.compile(r"(?<=(?<![\p{L}\p{M}\p{N}'’°])\p{Lu}\.)")
_GOES_ON = regex.compile(r"(?<=[!?…][\s\"”»']{0,2})\s+(?:[—–-]\s+)?\p{Ll}")
_GLUED = regex.compile(
    r"""(?<=(?<![^\s"“«(])[\p{L}\p{M}'’-]{0,30}\p{Ll}\p{M}?\p{Ll}\p{M}?[.!?])"""
    r"""(?=\p{Lu}(?![\p{Lu}.]|[\p{L}\p{M}]{0,30}[.@/(_]\S))"""
)
_INSIDE_ADDRESS = regex.compile(
    r"(?<=[@/]\S{0,99}|www\.|\p{L}\.\p{Ll}{2,30}\.)\S|(?<=\.)[\p{L}\d-]{1,99}[./]\p{Ll}"
)
# What runs over a whole text uses `re`, which is several times as quick as `regex` on plain sets.
# A closing bracket is left out, as sentencex takes "a)" and "b)" for the items of a list.
_NO_STOP = r"""[ "-(*-\-/->@-{\xa1-\u024f\u0400-\u04ff،؛\u0621-\u0652\u0900-\u0963\u2010-\u201f]"""
_ONE_STOP = re.compile(rf"{_NO_STOP}*+[.!?؟।]? *")
_TIGHT_STOP = re.compile(r"[.!?](?! )")
_LINE = re.compile(r"[^\n\r\v\x85\u2028]*+(?:\r\n|[\n\r\v\x85\u2028]|$)")
_PARAGRAPH_BREAK = re.compile(r"[\n\r\f\u2029](?:(?<![\n\r])|(?:(?<=\r)\n)?+[^\S\n\r\x1c-\x1f]*+[\n\r])")
_LIST_ITEM = regex.compile(r"\s*(?:[-*•▪◦]|\d{1,3}[.)])\s")
_LISTED_NAME = regex.compile(r"\s*+\p{Lu}\p{Ll}\S*+(?:\s++\S++){0,3}\s*+")
_BLANK = regex.compile(r"[^\S ]|[\ufeff\u200b]")
_QUOTES = regex.compile(r"""["“”„«»]|['‘](?<!\p{L}.)|['’](?!\p{L})""")
_BRACKETS = regex.compile(r"[()\[\]]")
_AFTER_INNER_STOP = regex.compile(r"""(?<=\.)["”’')]+(?= )|(?= (?!»))""")
_LAST_CLAUSE = regex.compile(r"(?r)[;:,،؛] ")


def split_sentences(text: str, language: str) -> list[Span]:
    """The start and end of each sentence that has a word, in code points, without surrounding space."""
    if len(text) <= LONGEST_SENTENCE and _has_no_inner_stop(text, language):
        return [_trimmed(text, 0, len(text))] if has_words(text) else []
    # Every stand-in has the length of what it replaces, so offsets hold.
    flat = text.replace("\n", " ")
    if not flat.isprintable():
        flat = _BLANK.sub(" ", flat)
    if language == "hi":
        flat = flat.replace("|", "।")
    return [
        (offset + start, offset + end)
        for offset, stop in pairwise([0, *_block_breaks(text), len(text)])
        for start, end in _split_block(flat[offset:stop], language)
    ]


def _has_no_inner_stop(text: str, language: str) -> bool:
    """Only for the five languages: Greek, for one, ends a question with a semicolon."""
    return language in _TITLES and _ONE_STOP.fullmatch(text) is not None


def _block_breaks(text: str) -> Iterator[int]:
    """Where layout ends a sentence: at a blank line, before a list item and after a heading."""
    paragraph_ends = [match.end() for match in _PARAGRAPH_BREAK.finditer(text)]
    for start, end in pairwise([0, *paragraph_ends, len(text)]):
        lines = [line for line in _LINE.finditer(text, start, end) if line[0].strip()]
        width = max((len(line[0]) for line in lines), default=0)
        is_list = len(lines) > 3 and all(_LISTED_NAME.fullmatch(line[0]) for line in lines)
        for line, following in pairwise(lines):
            word = following[0].split(maxsplit=1)[0]
            # A wrapped line breaks only when the next word does not fit.
            ended_early = len(line[0]) + len(word) < 0.7 * width or len(line[0]) > 200
            # A script without capitals shows nothing at the start of a line, so short lines prove little.
            may_start = word[0].isupper() or (not word[0].islower() and width >= 60)
            goes_on = not may_start or line[0].rstrip().endswith((",", "،"))
            if is_list or _LIST_ITEM.match(following[0]) or (ended_early and not goes_on):
                yield following.start()
        yield end


def _split_block(block: str, language: str) -> Iterator[Span]:
    if not has_words(block):
        return
    tight = (match.end() for match in _TIGHT_STOP.finditer(block))
    cuts = {cut for cut in tight if _GLUED.match(block, cut)} | set(_stops(block, language))
    spans: list[Span] = []
    start = 0
    for previous, cut in pairwise([0, *sorted(cuts | {len(block)})]):
        # Numbering such as "1." joins the sentence that follows it.
        if has_words(block[previous:cut]) and not _is_false_stop(block, cut, language):
            spans.append((start, cut))
            start = cut
    if has_words(block[start:]):
        spans.append((start, len(block)))
    else:
        spans[-1] = (spans[-1][0], len(block))
    for start, end in spans:
        if end - start <= LONGEST_SENTENCE:
            yield _trimmed(block, start, end)
        else:
            yield from _capped(block, start, end)


def _stops(block: str, language: str) -> Iterator[int]:
    """sentencex's stops, and those inside quotes and long brackets, where it never looks."""
    for start, end in pairwise([0, *_sentencex_stops(block, language)]):
        yield end
        piece = block[start:end]
        if _has_no_inner_stop(piece, language):
            continue
        opened = _QUOTES.sub(" ", _BRACKETS.sub(" ", piece) if len(piece) > 400 else piece)
        if opened != piece:
            for stop in _sentencex_stops(opened, language)[:-1]:
                if closed := _AFTER_INNER_STOP.match(piece, stop):
                    yield start + closed.end()


def _sentencex_stops(text: str, language: str) -> list[int]:
    found = get_sentence_boundaries(language, text)
    return [each["start_index"] + len(each["text"].rstrip()) for each in found]


def _is_false_stop(block: str, cut: int, language: str) -> bool:
    if block[cut : cut + 1] != " " and _INSIDE_ADDRESS.match(block, cut):
        return True
    if block[cut - 1] != ".":
        return bool(_GOES_ON.match(block, cut))
    if cut > _LONGEST_TITLE + 1 and block[cut - _LONGEST_TITLE - 2 : cut - 1].isalpha():
        return False
    title = _ENDS_IN_TITLE.get(language)
    # sentencex knows English initials, and tells them from "So did I."
    initial = language != "en" and _ENDS_IN_INITIAL.match(block, cut)
    return bool(initial or (title and title.match(block, cut)))


def _capped(block: str, start: int, end: int) -> Iterator[Span]:
    while start < end:
        stop = end
        if end - start > LONGEST_SENTENCE:
            earliest, latest = start + LONGEST_SENTENCE // 4, start + LONGEST_SENTENCE
            clause = _LAST_CLAUSE.search(block, earliest, latest)
            stop = clause.end() if clause else block.rfind(" ", earliest, latest) + 1 or latest
        if has_words(block[start:stop]):
            yield _trimmed(block, start, stop)
        start = stop


def _trimmed(text: str, start: int, end: int) -> Span:
    piece = text[start:end]
    return end - len(piece.lstrip()), start + len(piece.rstrip())
