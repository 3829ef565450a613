"""The tables of a release, as its migrations make them. A backup is always of the schema it was made with."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from django.apps.registry import Apps
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.models import AutoField

Migration = tuple[str, str]
"""An app and a name."""

PASSING = ("django_session", "axes_", "workers_worker")
"""Logins, failed logins and workers' heartbeats, by how their tables' names begin. No backup has them."""


@dataclass(frozen=True)
class Table:
    name: str
    columns: dict[str, str]
    """Each column's kind, such as `FloatField`."""
    key: str
    counts_ids: bool

    @property
    def quoted(self) -> str:
        return quote(self.name)

    @property
    def quoted_columns(self) -> str:
        return ", ".join(map(quote, self.columns))

    def count(self) -> int:
        return ask(f"SELECT COUNT(*) FROM {self.quoted}")[0][0]


def unknown(migrations: Collection[Migration]) -> list[str]:
    return sorted(".".join(each) for each in set(migrations) - set(MigrationLoader(None).graph.nodes))


def models_after(migrations: Collection[Migration]) -> Apps:
    return MigrationLoader(None).project_state(list(migrations)).apps


def tables_of(models: Apps) -> list[Table]:
    tables = [
        Table(
            name=meta.db_table,
            columns={field.column: field.get_internal_type() for field in meta.local_concrete_fields},
            key=meta.pk.column,
            counts_ids=isinstance(meta.pk, AutoField),
        )
        for meta in _metas(models)
        if not (meta.proxy or meta.db_table.startswith(PASSING))
    ]
    return sorted(tables, key=lambda table: table.name)


def kept_versions(models: Apps) -> dict[str, str]:
    """The names of the model versions that have files, by their places in storage."""
    versions = models.get_model("workers.ModelVersion").objects.select_related("model")
    return {
        version.folder: f"{version.model.name}@{version.number}"
        for version in versions.iterator(100)
        if not getattr(version, "pruned_at", None)
    }


def quote(name: str) -> str:
    return connection.ops.quote_name(name)


def ask(statement: str, *parameters: object) -> list[Any]:
    with connection.cursor() as cursor:
        cursor.execute(statement, parameters or None)  # type: ignore[arg-type]
        return cursor.fetchall() if cursor.description else []


def _metas(models: Apps) -> list[Any]:
    return [model._meta for model in models.get_models(include_auto_created=True)]
