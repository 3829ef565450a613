"""Restoring a backup: its own schema and rows in one transaction, and then the later migrations."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO
from zipfile import ZipFile

from django.apps.registry import Apps
from django.contrib.contenttypes.models import ContentType
from django.db import DataError, Error, IntegrityError, connection, transaction
from django.db.migrations.executor import MigrationExecutor

from annotations.models import Action
from annotations.services import audit
from readscale import database
from readscale.backups import archive, schema
from readscale.backups.archive import Contents
from readscale.backups.engines import engine
from readscale.backups.schema import Table, ask, quote
from scoring.errors import Refusal
from workers import storage

_NOBODYS_DATA = (*schema.PASSING, "django_migrations", "django_content_type", "auth_permission")


def restore(path: Path, *, overwrite: bool = False) -> Contents:
    with archive.opened(path) as (zipped, contents):
        database.connect()
        with database.setting_up():
            with _changing_nothing_on_failure():
                _check_target(overwrite)
                _restore(zipped, contents, overwrite)
            ContentType.objects.clear_cache()
            database.migrate()
    audit.record(Action.BACKUP_RESTORED, path.name, f"From {path.absolute()}.")
    return contents


@contextmanager
def _changing_nothing_on_failure() -> Iterator[None]:
    try:
        yield
    except Error as error:
        remedy = "Use another backup, or correct that row where it was made, and back up again."
        if not isinstance(error, DataError | IntegrityError):
            remedy = "Check the database, its free space and the backup, and run the command again."
        cause = " ".join([database.first_line(error), *getattr(error, "__notes__", [])])
        raise Refusal(f"Nothing was restored, as the database refused it: {cause}. {remedy}") from None
    except Refusal as refusal:
        raise Refusal(f"Nothing was restored. {refusal}") from None


def _check_target(overwrite: bool) -> None:
    tables = [name for name in engine().our_tables() if not name.startswith(_NOBODYS_DATA)]
    if not any(ask(f"SELECT 1 FROM {quote(name)} LIMIT 1") for name in tables):
        return
    if not overwrite:
        raise Refusal(
            f"The database {connection.settings_dict['NAME']} holds data. Restore into an empty home or "
            "database, or add --replace to delete that data."
        )
    # A worker would write its results into whichever job has the same id afterwards.
    if engine().is_in_use():
        raise Refusal("Readscale is running on this database. Stop it and its workers first.")


def _restore(zipped: ZipFile, contents: Contents, overwrite: bool) -> None:
    migrations = archive.migrations_of(contents)
    models = schema.models_after(migrations)
    with connection.constraint_checks_disabled(), transaction.atomic():
        for name in engine().our_tables():
            engine().drop(name)
        _make_tables(migrations)
        slow_parts = engine().slow_parts()
        for dropping, _ in slow_parts:
            ask(dropping)
        for table in schema.tables_of(models):
            _load(table, zipped, contents)
        for _, making in slow_parts:
            ask(making)
        connection.check_constraints()
        _check_places(models)
        _put_models(zipped, contents, overwrite)


def _make_tables(migrations: list[schema.Migration]) -> None:
    executor = MigrationExecutor(connection)
    everything = executor.migration_plan(executor.loader.graph.leaf_nodes())
    executor.migrate(None, [step for step in everything if (step[0].app_label, step[0].name) in migrations])


def _load(table: Table, zipped: ZipFile, contents: Contents) -> None:
    dumped = contents["tables"][table.name]
    ask(f"DELETE FROM {table.quoted}")  # A migration may have made rows.
    try:
        with zipped.open(archive.member_of(table.name)) as stream:
            engine().load(
                replace(table, columns={name: table.columns[name] for name in dumped["columns"]}), stream
            )
    except Error as error:
        error.add_note(f"in {table.name}")
        raise
    except UnicodeDecodeError:
        raise Refusal(f"The backup's {table.name} is not in UTF-8. Use another backup.") from None
    if table.count() != dumped["rows"]:
        raise Refusal(f"The backup lacks rows of {table.name}. Use another backup.")
    if table.counts_ids and dumped["last_id"]:
        engine().set_last_id(table, dumped["last_id"])


def _check_places(models: Apps) -> None:
    for place in models.get_model("workers.ModelVersion").objects.values_list("folder", flat=True):
        archive.check_place(place)


def _put_models(zipped: ZipFile, contents: Contents, overwrite: bool) -> None:
    """A place may be taken already, as when a home moves to PostgreSQL. No other files are touched."""
    new = [place for place in contents["models"] if not storage.is_whole(place)]
    wanted = [
        (place, f"{place}/{file}")
        for place, files in contents["models"].items()
        for file in storage.in_writing_order(files)
    ]
    differing = [name for place, name in wanted if place not in new and _differs(name, zipped)]
    if differing and not overwrite:
        raise Refusal(f"{differing[0]} in storage differs from the backup's. Add --replace to overwrite it.")
    try:
        for name in [name for place, name in wanted if place in new] + differing:
            with zipped.open(name) as content:
                storage.write(name, content)
    except BaseException:
        for place in new:
            storage.discard(place)
        raise


def _differs(name: str, zipped: ZipFile) -> bool:
    if not storage.exists(name):
        return True
    with storage.opened(name) as there, zipped.open(name) as ours:
        return _digest(there) != _digest(ours)


def _digest(stream: IO[bytes]) -> bytes:
    return hashlib.file_digest(stream, "sha256").digest()  # type: ignore[call-overload]
