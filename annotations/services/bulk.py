"""Writing plain rows. Model instances would take far longer than the database does."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

from django.db import connection

from scoring.files.writers import batches

_PARAMETERS = 999


def run_sql(statement: str, parameters: list[Any] | None = None) -> None:
    with connection.cursor() as cursor:
        cursor.execute(statement, parameters)


def run_with_rows(statement: str, rows: Sequence[Sequence[Any]]) -> None:
    """Run a statement as often as it takes, with some of the rows in place of its `{rows}`."""
    if rows:
        marks = f"({', '.join(['%s'] * len(rows[0]))})"
        for batch in batches(rows, _PARAMETERS // len(rows[0])):
            values = f"VALUES {', '.join([marks] * len(batch))}"
            run_sql(statement.format(rows=values), list(chain.from_iterable(batch)))
