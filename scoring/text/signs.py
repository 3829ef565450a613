"""Telling the five languages from their commonest words, far quicker than an identifier can.

It answers only where the signs are plain: enough words that the language's neighbours seldom use, and a
spelling that is not theirs.
"""

import re
from typing import NamedTuple


class _Signs(NamedTuple):
    words: str
    weak_words: str
    """A neighbour has these too, so they count only beside one of `words`."""
    least: int
    """How many different ones of either kind."""
    share: float
    """Of all the text's words."""
    spelling: re.Pattern[str]


def _spelling(never: str, *always: str) -> re.Pattern[str]:
    """With no letter of the first set, and one of each other set."""
    return re.compile("".join(f"(?=[^{letters}]*+.)" for letters in always) + f"[^{never}]*+$")


def _forms(words: str) -> list[str]:
    return [form for word in words.split() for form in (word, word.capitalize(), word.replace("'", "’"))]


_OTHER_SCRIPTS = "\u0370-\u1fff\u2e80-\ufefe"
_SIGNS = {
    "en": _Signs(
        "the and that you it with this not but from or your his they if can about up out what when were who "
        "their there which been would she people how some them now other its our than only after him into "
        "could these because said very where should here being before why many never those through while "
        "such used both every between does during each without against must might until however",
        "of to is in was are be by has have had for as at we he my I will all",
        least=3,
        share=0.2,
        spelling=_spelling(f"\xc0-\u024f{_OTHER_SCRIPTS}"),
    ),
    "fr": _Signs(
        "une pour dans sur avec vous ça elle sont tout fait nous comme être ils cette faire aux même était "
        "été aussi peut deux leur leurs après suis très tous avoir où avait autres c'est qu'il d'une est",
        "à qui au le les des du et pas par ce",
        least=3,
        share=0.15,
        spelling=_spelling(f"áãäåìíñòóõöøúý\u0100-\u0151\u0154-\u024f{_OTHER_SCRIPTS}"),
    ),
    "ru": _Signs(
        "и в на не с что по к из как это от для его он она но или так был была было были при также",
        "",
        least=1,
        share=0.08,
        # Belarusian has no и. Ukrainian, Bulgarian and Tajik have no ы.
        spelling=_spelling("\u0450\u0452-\u052f", "и", "ы"),
    ),
    "ar": _Signs(
        "في من على إلى أن عن مع التي الذي هذا هذه ذلك كان كانت أو إن",
        "",
        least=1,
        share=0.05,
        spelling=_spelling("\u0672-\u06ff", "ةأإ"),
    ),
    "hi": _Signs(
        "है हैं में से और नहीं यह वह लिए किया था थी थे गया कि भी इस कर",
        "के की को का ने पर एक",
        least=3,
        share=0.12,
        spelling=_spelling("ळ"),
    ),
}
_LANGUAGE_OF = {
    form: code for code, signs in _SIGNS.items() for form in _forms(f"{signs.words} {signs.weak_words}")
}
_STRONG = {form for signs in _SIGNS.values() for form in _forms(signs.words)}


def evident_language(text: str) -> str | None:
    words = text.split()
    found = list(filter(_LANGUAGE_OF.__contains__, words))
    codes = set(map(_LANGUAGE_OF.__getitem__, found))
    if len(codes) != 1 or _STRONG.isdisjoint(found):
        return None
    signs = _SIGNS[code := codes.pop()]
    enough = len(set(found)) >= signs.least and len(found) >= signs.share * len(words)
    return code if enough and signs.spelling.match(text) else None
