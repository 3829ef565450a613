"""Writing plain rows. Model instances would take far longer than the database does."""

from collections.abc import Sequence
from contextlib import closing
from itertools import batched, chain
from typing import Any

from django.db import connection

_PARAMETERS = 999


def run_sql(statement: str) -> None:
    with connection.cursor() as cursor:
        cursor.execute(statement)


def run_with_rows(statement: str, rows: Sequence[Sequence[Any]]) -> None:
    """Run a statement as often as it takes, with some of the rows in place of its `{rows}`."""
    if not rows:
        return
    connection.ensure_connection()
    # Django would rewrite each %s for SQLite, which takes as long as storing its value.
    mark = "?" if connection.vendor == "sqlite" else "%s"
    marks = f"({', '.join([mark] * len(rows[0]))})"
    with connection.wrap_database_errors, closing(connection.connection.cursor()) as cursor:
        for batch in batched(rows, _PARAMETERS // len(rows[0])):
            values = f"VALUES {', '.join([marks] * len(batch))}"
            cursor.execute(statement.format(rows=values), list(chain.from_iterable(batch)))
