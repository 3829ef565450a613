"""One spelling for the many ways to type the same text. Models read it; offsets never refer to it."""

import re
import unicodedata

import regex

INVISIBLE = "\u00ad\u061c\u200b-\u200f\u202a-\u202e\u2060\u2066-\u2069\ufe0f\ufeff"
"""Soft hyphens, joiners, direction marks and byte-order marks, as a regular expression's set."""

# Arabic's stretching stroke and Russian's stress marks do not change a word.
_DROPPED = regex.compile(rf"[{INVISIBLE}\u0640]|(?<=\p{{Cyrillic}})\u0301")
_PUNCTUATION = str.maketrans(
    dict.fromkeys("‘’‚ʼ`", "'") | dict.fromkeys("“”„«»", '"') | dict.fromkeys("‐‑–—", "-")
)
_UNPLAIN = re.compile(f"[{INVISIBLE}\u0640\u0301{''.join(map(chr, _PUNCTUATION))}]")
_BROKEN_WORD = regex.compile(r"(?<=\p{L})[-\u00ad] *\r?\n *(?=\p{Ll})")
_MARK = "[,.;:!?،؛؟।)]"
_LOOSE_MARK = re.compile(f" (?={_MARK})")
_AFTER_SPACE = re.compile(f"{_MARK}(?<= .)")  # Quicker to find, as marks are fewer than spaces.
_INSIDE_GUILLEMETS = regex.compile(r"(?<=«)\s+|(?<!\s)\s+(?=»)")


def plain_letters(text: str) -> str:
    """Composed letters, with no ligatures, invisible characters or typographic quotes."""
    if text.isascii():
        return text.replace("`", "'")
    text = unicodedata.normalize("NFKC", text)
    return _DROPPED.sub("", text).translate(_PUNCTUATION) if _UNPLAIN.search(text) else text


def plain(text: str) -> str:
    """Plain letters in lower case, on one line."""
    return tidy(text).lower()


def identity(text: str) -> str:
    """Equal for texts that differ only in capitals, spacing or the shape of their quotes."""
    return plain(text).replace(" ", "")


def tidy(text: str) -> str:
    """Plain letters on one line."""
    if "\n" in text:
        text = _BROKEN_WORD.sub("", text)
    if "«" in text or "»" in text:
        text = _INSIDE_GUILLEMETS.sub("", text)
    text = plain_letters(text)
    if "  " in text or not text.isprintable():
        text = " ".join(text.split())
    return _LOOSE_MARK.sub("", text.strip()) if _AFTER_SPACE.search(text) else text.strip()
