"""Writing a backup of one moment, while the service runs."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import version
from io import BufferedWriter
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from django.apps.registry import Apps
from django.db import Error, connection
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from annotations.models import Action
from annotations.services import audit
from readscale.backups import schema
from readscale.backups.archive import CONTENTS, FORMAT, Contents, Dumped, member_of
from readscale.backups.engines import engine
from readscale.backups.schema import Table
from readscale.database import first_line, is_migrated
from scoring.errors import Refusal
from workers import storage

_BUFFER = 2**20


def back_up(path: Path) -> Contents:
    """The file appears whole or not at all, and only its owner can read it."""
    if os.path.lexists(path):
        raise Refusal(f"{path} exists already. Name a new file.")
    try:
        with TemporaryDirectory(prefix=".readscale-backup-", dir=path.absolute().parent) as scratch:
            (draft := Path(scratch, "draft")).touch(0o600)
            contents, lost = _write_settled(draft)
            draft.rename(path)
    except OSError as error:
        raise Refusal(
            f"Cannot write {path}: {error.strerror}. Check the folder and its free space."
        ) from None
    except Error as error:
        raise Refusal(f"The database failed ({first_line(error)}). Run the command again.") from None
    _record(path)
    if lost:
        raise Refusal(
            f"{path} was written, but lacks the files of {', '.join(lost)}, which are not in storage. "
            "Check READSCALE_STORAGE, or prune those versions."
        )
    return contents


def _record(path: Path) -> None:
    """Afterwards, so that a database that can no longer be written can still be saved."""
    try:
        if is_migrated():
            audit.record(Action.BACKUP_MADE, path.name, f"To {path.absolute()}.")
    except Error as error:
        raise Refusal(
            f"{path} is whole, but the audit log did not take its entry ({first_line(error)}). "
            "Check the database."
        ) from None


def _write_settled(draft: Path) -> tuple[Contents, list[str]]:
    """Start again if a version was pruned between the moment of the rows and the copying of its files."""
    while True:
        with _one_moment():
            migrations = _applied_migrations()
            models = schema.models_after(migrations)
            contents, lost = _write(draft, migrations, models)
        if not lost or lost.keys() <= schema.kept_versions(models).keys():
            return contents, list(lost.values())


@contextmanager
def _one_moment() -> Iterator[None]:
    try:
        engine().begin_reading()
        yield
    finally:
        with suppress(Error):
            schema.ask("ROLLBACK")


def _applied_migrations() -> list[schema.Migration]:
    """Nothing is migrated first: a backup is often made just before an upgrade."""
    applied = sorted(MigrationRecorder(connection).applied_migrations())
    if ("workers", "0001_initial") not in applied:
        raise Refusal("There is nothing to back up here. Check READSCALE_HOME and DATABASE_URL.")
    if newer := schema.unknown(applied):
        raise Refusal(f"A newer release has migrated this database ({newer[0]}). Back it up with that one.")
    return applied


def _write(draft: Path, migrations: list[schema.Migration], models: Apps) -> tuple[Contents, dict[str, str]]:
    versions = schema.kept_versions(models)
    with draft.open("wb") as file:
        with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            contents = Contents(
                format=FORMAT,
                release=version("readscale"),
                made_at=timezone.now().isoformat(timespec="seconds"),
                migrations=[".".join(each) for each in migrations],
                models={place: files for place in versions if (files := _copy_model(place, archive))},
                tables={table.name: _dump(table, archive) for table in schema.tables_of(models)},
            )
            archive.writestr(CONTENTS, json.dumps(contents, indent=1))
        file.flush()
        os.fsync(file.fileno())
    return contents, {place: name for place, name in versions.items() if place not in contents["models"]}


def _copy_model(place: str, archive: ZipFile) -> list[str]:
    """Its files, or none if it is not whole. Weights do not compress, so they are only stored."""
    try:
        files = storage.in_writing_order(storage.files_in(place))
        for name in (f"{place}/{file}" for file in files):
            with storage.opened(name) as source, archive.open(ZipInfo(name), "w", force_zip64=True) as target:
                shutil.copyfileobj(source, target, _BUFFER)
    except storage.Unavailable:
        if storage.is_whole(place):
            raise
    return files if storage.is_whole(place) else []


def _dump(table: Table, archive: ZipFile) -> Dumped:
    member = archive.open(member_of(table.name), "w", force_zip64=True)
    with BufferedWriter(member, _BUFFER) as stream:
        engine().dump(table, stream)
    last_id = engine().last_id(table) if table.counts_ids else 0
    return Dumped(columns=list(table.columns), rows=table.count(), last_id=last_id)
