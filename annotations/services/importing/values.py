"""Reading one cell. The same few values fill whole columns, so each is worked out once."""

import unicodedata
from collections.abc import Iterable
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from annotations.models import Scale
from scoring.errors import Refusal
from scoring.files.cells import read_cefr, read_number, read_truth
from scoring.files.columns import SPLITS
from scoring.text.language import check_language

_MISSING = {"", "-", "na", "n/a", "#n/a", "nan", "null", "none"}

remember = lru_cache(maxsize=4096)


def _is_missing(cell: str) -> bool:
    return cell.strip().lower() in _MISSING


@remember
def label(cell: str, scale: str) -> float | None:
    if scale == Scale.EASE:
        return number(cell)
    value = read_cefr(cell)
    if value is None and not _is_missing(cell):
        raise Refusal(
            f"{cell[:40]!r} is not a CEFR level. Use A1 to C2 or 1 to 6; for ease scores, give --scale ease."
        )
    return value


@remember
def level(cell: str) -> int | None:
    value = read_cefr(cell)
    if not (value.is_integer() if value else _is_missing(cell)):
        raise Refusal(f"{cell[:40]!r} is not a rating. Use A1 to C2, or a whole number from 1 to 6.")
    return int(value) if value else None


@remember
def number(cell: str) -> float | None:
    value = read_number(cell)
    if not (_is_missing(cell) if value is None else abs(value) < 1e9):
        raise Refusal(
            f"{cell[:40]!r} is not a number that can be used. Write it like -1.25, or leave it out."
        )
    return value


def standard_error(cell: str) -> float | None:
    value = number(cell)
    if value is not None and value < 0:
        raise Refusal(f"A standard error cannot be negative, and this one is {cell}.")
    return value


@remember
def language(cell: str) -> str:
    return "" if not cell.strip() else check_language(cell[:40])


@remember
def split(cell: str) -> str:
    if _is_missing(cell):
        return ""
    if (name := SPLITS.get(cell.strip().lower())) is None:
        raise Refusal(f"{cell[:40]!r} is not a split. Use train, val or test.")
    return name


@remember
def truth(cell: str) -> bool | None:
    value = read_truth(cell)
    if value is None and not _is_missing(cell):
        raise Refusal(f"{cell[:40]!r} is neither true nor false. Use true, false, yes, no, 1 or 0.")
    return value


@remember
def scale(cell: str) -> str:
    name = cell.strip().lower()
    if name and name not in Scale.values:
        raise Refusal(
            f"{cell[:40]!r} is not a scale. Use cefr or ease, or ignore the column with --map scale="
        )
    return name


@remember
def moment(cell: str) -> float | None:
    if _is_missing(cell):
        return None
    try:
        time = datetime.fromisoformat(cell.strip())
        return time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC).timestamp()
    except ValueError, OverflowError:
        raise Refusal(f"{cell[:40]!r} is not a time. Write it like 2025-03-31T14:30:00Z.") from None


def typed(cell: str, kind: type) -> Any:
    if kind is str:
        return cell
    value = truth(cell) if kind is bool else number(cell)
    return None if value is None else kind(value)


def short(cell: str, limit: int = 200) -> str:
    if len(name := cell.strip()) > limit:
        raise Refusal(f"{name[:40]!r}… has {len(name):,} characters and the limit is {limit}. Shorten it.")
    return name


class Names:
    """One spelling for a name however it is cased or spaced: the one in the database, else the first seen."""

    def __init__(self, existing: Iterable[tuple[str, str]], limit: int = 200) -> None:
        """`existing` pairs each spelling with the name that it stands for."""
        self._exact = dict(existing)
        self._folded = {self._fold(spelling): name for spelling, name in self._exact.items()}
        self._limit = limit

    def __getitem__(self, cell: str) -> str:
        if cell not in self._exact:
            name = short(" ".join(unicodedata.normalize("NFC", cell).split()), self._limit)
            self._exact[cell] = self._folded.setdefault(self._fold(name), name)
        return self._exact[cell]

    @staticmethod
    def _fold(name: str) -> str:
        return unicodedata.normalize("NFKC", name).casefold()
