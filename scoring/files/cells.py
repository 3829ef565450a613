"""Single values, as tables hold them."""

import datetime
import json
import math
import re
import unicodedata

from scoring.levels import LEVELS

# An apostrophe before these keeps a spreadsheet from running a CSV cell as a formula.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@＝＋－＠])")
_NUMBER = re.compile(r"[+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][+-]?\d+)?")
_TRUTHS = dict.fromkeys(
    ["true", "yes", "y", "1", "1.0", "vrai", "oui", "истина", "да"], True
) | dict.fromkeys(["false", "no", "n", "0", "0.0", "faux", "non", "ложь", "нет"], False)


def cell_text(value: object) -> str:
    """A typed value from a workbook, JSON or Parquet, as the text that a CSV file would hold."""
    match value:
        case str():
            return value
        case None:
            return ""
        case bool():
            return "true" if value else "false"
        case float():
            return "" if math.isnan(value) else repr(value).removesuffix(".0")
        case datetime.date() | datetime.time():
            return value.isoformat()
        case bytes():
            return value.decode(errors="surrogateescape")
        case list() | dict():
            return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)


def read_number(cell: str) -> float | None:
    """A finite number with a decimal point or comma, in any script's digits."""
    written = unicodedata.normalize("NFKC", cell).strip().replace("−", "-").replace("٫", ".")
    if _NUMBER.fullmatch(written) and math.isfinite(number := float(written.replace(",", "."))):
        return number
    return None


def read_truth(cell: str) -> bool | None:
    return _TRUTHS.get(cell.strip().lower())


def read_cefr(cell: str) -> float | None:
    """A CEFR level or a score between levels, written as `B1`, `b1`, `3` or `3.5`."""
    name = unicodedata.normalize("NFKC", cell).strip().upper().translate(_CYRILLIC_TWINS)
    number = LEVELS.index(name) + 1.0 if name in LEVELS else read_number(cell)
    return number if number is not None and 1 <= number <= len(LEVELS) else None


_CYRILLIC_TWINS = str.maketrans("АВС", "ABC")


def defuse(cell: str) -> str:
    """A CSV cell that no spreadsheet takes for a formula. `restore` undoes it."""
    return f"'{cell}" if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell


def restore(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and defuse(cell[1:]) == cell else cell
