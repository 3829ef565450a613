"""Starting Django from a command."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress

import django
from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError, Error, connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from scoring.errors import Refusal

_LOCK_NUMBER = int.from_bytes(b"readscal")


def start_django() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "readscale.settings")
    django.setup()


def open_database() -> None:
    """Set Django up and apply any pending migration, so that every command works on an empty home."""
    connect()
    if not is_migrated():
        with setting_up():
            migrate()


def is_migrated() -> bool:
    executor = MigrationExecutor(connection)
    return not executor.migration_plan(executor.loader.graph.leaf_nodes())


def migrate() -> None:
    call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


@contextmanager
def setting_up() -> Iterator[None]:
    """Wait until no other process, on any host, is setting this database up. A killed one lets go."""
    if connection.vendor == "sqlite":
        with _home_lock():
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [_LOCK_NUMBER])
        try:
            yield
        finally:
            with suppress(Error):  # A connection that broke has let go already.
                cursor.execute("SELECT pg_advisory_unlock(%s)", [_LOCK_NUMBER])


def _home_lock() -> FileLock:
    return FileLock(settings.READSCALE_HOME / "migrate.lock")


def connect() -> None:
    """Set Django up, and leave the database as it is."""
    start_django()
    try:
        # SQLite fails, and does not wait, when two processes switch a new file to WAL.
        with _home_lock() if connection.vendor == "sqlite" else nullcontext():
            connection.ensure_connection()
    except DatabaseError as error:
        if connection.vendor == "sqlite":
            remedy = (
                f"Check the file {connection.settings_dict['NAME']}, or set READSCALE_HOME to another folder."
            )
        else:
            remedy = "Start PostgreSQL or correct DATABASE_URL. Without that variable, Readscale uses SQLite."
        raise Refusal(f"Cannot open the database: {first_line(error)}. {remedy}") from None


def first_line(error: Error) -> str:
    return str(error).strip().partition("\n")[0]
