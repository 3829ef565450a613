"""A text on its way from a file to the database, in plain values that can be set aside on disk."""

import unicodedata
from typing import Any, NamedTuple

Vote = tuple[int, float | None, dict[str, Any]]
"""A rating's level, its time in seconds since 1970, and its other columns."""


class Entry(NamedTuple):
    """A row of a file, or a text of the dataset in the same shape. An empty value is one not given."""

    position: int
    """Its place in the whole import."""
    file: int
    line: int
    content: str
    language: str = ""
    split: str = ""
    external_id: str = ""
    context: str = ""
    domain: str = ""
    sub_domain: str = ""
    transliterated: bool | None = None
    imported_label: float | None = None
    imported_label_se: float | None = None
    extra: dict[str, str] = {}
    imported_summary: dict[str, Any] | None = None
    ratings: dict[str, Vote] = {}
    """By the rater's name."""
    number: str | None = None
    """In a table with a row per rating, what tells repeated texts apart. None in any other table."""


class Known(NamedTuple):
    """What the dataset holds about a text, beyond what a file can say."""

    pk: int
    language: str
    """Its entry leaves out a language that was only detected."""
    label: float | None
    judged: bool
    """Its label comes from people's judgements."""
    ratings: dict[str, tuple[int, int, bool]]
    """By rater: the id and revision of the newest rating, and whether it was given in a campaign."""
    rating_extra: dict[str, Any] | None


def wording(content: str) -> str:
    """What stays the same when a file is saved again, with other line ends or another form of accents."""
    return " ".join(unicodedata.normalize("NFC", content).split())


def fingerprint(content: str) -> int:
    """Equal, within one process, for repeats: texts that differ at most in spacing and plain punctuation."""
    spaced = unicodedata.normalize("NFC", content) if content.isprintable() else wording(content)
    return hash(spaced.encode().translate(None, b" .,;:!?'\"-"))
