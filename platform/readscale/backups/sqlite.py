"""A backup's rows to and from SQLite. They are in the text format of PostgreSQL's COPY.

SQL does most of the converting, as a Python call for each value would take longer than all else.
"""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from io import TextIOWrapper
from typing import IO, Any

from django.db import OperationalError, connection

from readscale.backups.schema import Table, ask, quote

_TEXT = (
    r"replace(replace(replace(replace({0}, '\', '\\'), char(9), '\t'), char(10), '\n'), char(13), '\r')",
    r"CASE WHEN instr({0}, '\') THEN read_text({0}) ELSE {0} END",
)
_WHOLE = ("{0}", "{0}")
CONVERSIONS = {
    "BooleanField": ("CASE WHEN {0} THEN 't' ELSE 'f' END", "{0} = 't'"),
    # SQLite's own conversions between floats and text lose digits.
    "FloatField": ("{0}", "read_float({0})"),
    "DateTimeField": ("{0} || '+00'", "read_time({0})"),
    "BinaryField": (r"'\\x' || hex({0})", "read_bytes({0})"),
    **dict.fromkeys(["CharField", "SlugField", "TextField", "JSONField"], _TEXT),
    **dict.fromkeys(["AutoField", "BigAutoField", "ForeignKey", "OneToOneField"], _WHOLE),
    **dict.fromkeys(["IntegerField", "SmallIntegerField", "BigIntegerField"], _WHOLE),
    **dict.fromkeys(["PositiveIntegerField", "PositiveSmallIntegerField", "PositiveBigIntegerField"], _WHOLE),
}
"""For each kind of column, the SQL that writes a value and the SQL that reads it."""
_ESCAPES = dict(zip("\\btnvfr", "\\\b\t\n\v\f\r", strict=True))
_READERS: dict[str, Callable[[str], Any]] = {
    "read_text": lambda text: re.sub(r"\\(.)", lambda match: _ESCAPES[match[1]], text),
    "read_float": float,
    "read_time": lambda text: str(datetime.fromisoformat(text).astimezone(UTC).replace(tzinfo=None)),
    "read_bytes": lambda text: bytes.fromhex(text[3:]),
}


def begin_reading() -> None:
    """Not the IMMEDIATE transaction of `atomic`, for which every writer would wait."""
    ask("BEGIN DEFERRED")


def dump(table: Table, stream: IO[bytes]) -> None:
    values = ", ".join(
        rf"CASE WHEN {{0}} IS NULL THEN '\N' ELSE {CONVERSIONS[kind][0]} END".format(quote(name))
        for name, kind in table.columns.items()
    )
    line = "\t".join(["%s"] * len(table.columns)) + "\n"
    with connection.wrap_database_errors:
        rows = connection.connection.execute(
            f"SELECT {values} FROM {table.quoted} ORDER BY {quote(table.key)}"
        )
        stream.writelines((line % row).encode() for row in rows)


def load(table: Table, stream: IO[bytes]) -> None:
    for name, reader in _READERS.items():
        connection.connection.create_function(name, 1, reader)
    values = ", ".join(
        rf"CASE ?{number} WHEN '\N' THEN NULL ELSE {CONVERSIONS[kind][1].format(f'?{number}')} END"
        for number, kind in enumerate(table.columns.values(), 1)
    )
    with connection.wrap_database_errors, TextIOWrapper(stream, "utf-8", newline="\n") as lines:
        connection.connection.executemany(
            f"INSERT INTO {table.quoted} ({table.quoted_columns}) VALUES ({values})",
            (line[:-1].split("\t") for line in lines),
        )


def last_id(table: Table) -> int:
    return ask("SELECT MAX(seq) FROM sqlite_sequence WHERE name = %s", table.name)[0][0] or 0


def set_last_id(table: Table, last: int) -> None:
    ask("DELETE FROM sqlite_sequence WHERE name = %s", table.name)
    ask("INSERT INTO sqlite_sequence VALUES (%s, %s)", table.name, last)


def our_tables() -> list[str]:
    return [name for name in connection.introspection.table_names() if not name.startswith("sqlite_")]


def drop(table: str) -> None:
    ask(f"DROP TABLE {quote(table)}")


def slow_parts() -> list[tuple[str, str]]:
    """How to drop and to make the indexes, which take far longer row by row."""
    indexes = ask("SELECT name, sql FROM sqlite_master WHERE type = 'index' AND sql IS NOT NULL")
    return [(f"DROP INDEX {quote(name)}", making) for name, making in indexes]


def is_in_use() -> bool:
    """Only the last connection to a file can take it out of WAL mode."""
    try:
        ask("PRAGMA journal_mode = DELETE")
    except OperationalError:
        return True
    ask("PRAGMA journal_mode = WAL")
    return False
