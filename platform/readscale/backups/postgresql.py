"""A backup's rows to and from PostgreSQL, whose COPY reads and writes them as they are."""

from typing import IO

from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from readscale.backups.schema import Table, ask, quote
from readscale.environment import APPLICATION


def begin_reading() -> None:
    ask("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
    # A migration that rewrote a table meanwhile would show it empty. Ordinary writers do not wait for this.
    if tables := our_tables():
        ask(f"LOCK TABLE {', '.join(map(quote, tables))} IN ACCESS SHARE MODE")
    ask("SET LOCAL extra_float_digits = 3; SET LOCAL bytea_output = hex; SET LOCAL statement_timeout = 0")


def dump(table: Table, stream: IO[bytes]) -> None:
    rows = f"SELECT {table.quoted_columns} FROM {table.quoted} ORDER BY {quote(table.key)}"
    _copy(f"COPY ({rows}) TO STDOUT", stream)


def load(table: Table, stream: IO[bytes]) -> None:
    _copy(f"COPY {table.quoted} ({table.quoted_columns}) FROM STDIN", stream)
    ask(f"ANALYZE {table.quoted}")


def last_id(table: Table) -> int:
    last = "SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, %s))"
    return ask(last, table.quoted, table.key)[0][0] or 0


def set_last_id(table: Table, last: int) -> None:
    ask("SELECT setval(pg_get_serial_sequence(%s, %s), %s)", table.quoted, table.key, last)


def our_tables() -> list[str]:
    """Also those of a newer release. The database may hold other programs' tables too."""
    apps = {app for app, _ in MigrationRecorder(connection).applied_migrations()}
    starts = tuple(f"{app}_" for app in {"django", *apps})
    return [name for name in connection.introspection.table_names() if name.startswith(starts)]


def drop(table: str) -> None:
    ask(f"DROP TABLE {quote(table)} CASCADE")


def slow_parts() -> list[tuple[str, str]]:
    """How to drop and to make the indexes and foreign keys, which take far longer row by row."""
    return ask(
        """
        WITH ours AS (SELECT quote_ident(name)::regclass FROM unnest(%s::text[]) name)
        SELECT 'DROP INDEX ' || indexrelid::regclass, pg_get_indexdef(indexrelid) FROM pg_index
        WHERE indrelid IN (TABLE ours) AND indexrelid NOT IN (SELECT conindid FROM pg_constraint)
        UNION ALL
        SELECT format('ALTER TABLE %%s DROP CONSTRAINT %%I', conrelid::regclass, conname),
            format('ALTER TABLE %%s ADD CONSTRAINT %%I %%s', conrelid::regclass, conname,
                pg_get_constraintdef(oid))
        FROM pg_constraint WHERE conrelid IN (TABLE ours) AND contype = 'f'
        """,
        our_tables(),
    )


def is_in_use() -> bool:
    others = "datname = current_database() AND application_name = %s AND pid <> pg_backend_pid()"
    return bool(ask(f"SELECT 1 FROM pg_stat_activity WHERE {others}", APPLICATION))


def _copy(statement: str, stream: IO[bytes]) -> None:
    with connection.cursor() as cursor, connection.wrap_database_errors:
        cursor.copy_expert(statement, stream, 2**16)
