"""Writing an import.

Others wait while an import holds SQLite's one write lock. So the rows first go into temporary tables, which
need no lock, and the transaction only has the database copy them across.
"""

import json
import secrets
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from functools import lru_cache
from itertools import batched
from time import time
from typing import Any

from django.db import connection
from django.db.models import Max
from django.db.models.expressions import RawSQL

from annotations.models import Dataset, Domain, Rating, SubDomain, Text
from annotations.services.bulk import run_sql, run_with_rows
from annotations.services.estimates import note_change
from annotations.services.importing.targets import Target
from annotations.services.labels import refresh_labels
from annotations.services.raters import rater_id
from annotations.services.signatures import SIGNATURE, text_signatures

_TEXT, _RATING = Text._meta.db_table, Rating._meta.db_table
_FIELDS = (
    "content, language, language_detected, split, external_id, context, transliterated, imported_label, "
    f"imported_label_se, extra, imported_summary, rating_extra, {', '.join(SIGNATURE)}"
)

_json = json.JSONEncoder(ensure_ascii=False).encode


class Store:
    """Domains, raters and sets of changed fields are staged as numbers, since the first two may be new."""

    def __init__(self) -> None:
        prefix = f"import_{secrets.token_hex(4)}"
        self._texts, self._ratings = f"{prefix}_texts", f"{prefix}_ratings"
        self._domain_ids, self._rater_ids = f"{prefix}_domains", f"{prefix}_raters"
        self._text_ids = f"{prefix}_ids"
        self._domains: dict[tuple[str, str], int] = {}
        self._raters: dict[str, int] = {}
        self._changes: dict[frozenset[str], int] = {}
        self._now = time()
        # Selecting from the real tables gives each column the type that it needs in either database.
        self._tables = {
            self._texts: f"id AS place, id AS text_id, id AS change, id AS domain, {_FIELDS} FROM {_TEXT}",
            self._ratings: "id AS place, text_id, rater_id, level, revision, created_at, id AS old "
            f"FROM {_RATING}",
            self._domain_ids: f"id AS number, domain_id, sub_domain_id FROM {_TEXT}",
            self._rater_ids: f"id AS number, rater_id FROM {_RATING}",
            self._text_ids: f"id AS number, id FROM {_TEXT}",
        }

    def __enter__(self) -> Store:
        for table, columns in self._tables.items():
            run_sql(f"CREATE TEMPORARY TABLE {table} AS SELECT {columns} WHERE 1 = 0")
        for table in (self._domain_ids, self._rater_ids, self._text_ids):
            run_sql(f"CREATE UNIQUE INDEX {table}_number ON {table} (number)")
        return self

    def __exit__(self, *error: object) -> None:
        for table in self._tables:
            run_sql(f"DROP TABLE {table}")

    def stage(self, targets: Iterable[Target]) -> None:
        for batch in batched(targets, 500):
            signed = text_signatures([(target.entry.content, target.entry.external_id) for target in batch])
            _insert(self._texts, list(map(self._text_row, batch, signed, strict=True)))
            _insert(self._ratings, [row for t in batch if t.new_ratings for row in self._rating_rows(t)])

    def _text_row(self, target: Target, signature: list[int]) -> tuple[Any, ...]:
        entry, known = target.entry, target.known
        details = {rater: vote[2] for rater, vote in target.new_ratings.items() if vote[2]}
        change = None
        if known:
            changed = frozenset([*target.changed, *["rating_extra"] * bool(details)])
            change = self._changes.setdefault(changed, len(self._changes))
            details = (known.rating_extra or {}) | details
        return (
            entry.position,
            known and known.pk,
            change,
            self._domains.setdefault((entry.domain, entry.sub_domain), len(self._domains)),
            "" if known else entry.content,
            entry.language or target.detected_language,
            not entry.language,
            entry.split,
            entry.external_id,
            entry.context,
            entry.transliterated,
            entry.imported_label,
            entry.imported_label_se,
            _json(entry.extra) if entry.extra else "{}",
            _json(entry.imported_summary) if entry.imported_summary else None,
            _json(details) if details else None,
            *signature,
        )

    def _rating_rows(self, target: Target) -> Iterable[tuple[Any, ...]]:
        known = target.known
        for name, (level, moment, _) in target.new_ratings.items():
            old, revision, _ = (known and known.ratings.get(name)) or (None, 0, False)
            rater = self._raters.setdefault(name, len(self._raters))
            created = _time(self._now if moment is None else moment)
            yield target.entry.position, known and known.pk, rater, level, revision + 1, created, old

    def write(self, dataset: Dataset) -> None:
        """Call inside a transaction that has locked the dataset."""
        note_change(dataset.pk)
        _insert(self._domain_ids, _domain_rows(self._domains))
        _insert(self._rater_ids, [(number, rater_id(name)) for name, number in sorted(self._raters.items())])
        last = Text.objects.aggregate(last=Max("pk"))["last"] or 0
        staged = f"{self._texts} staged JOIN {self._domain_ids} domains ON domains.number = staged.domain"
        run_sql(
            f"INSERT INTO {_TEXT} (dataset_id, rating_count, label, label_se, domain_id, sub_domain_id, "
            f"{_FIELDS}) SELECT {dataset.pk}, 0, imported_label, imported_label_se, domain_id, "
            f"sub_domain_id, {_FIELDS} FROM {staged} WHERE text_id IS NULL ORDER BY place"
        )
        for changed, number in self._changes.items():
            # Only what changed is written, so that an edit made meanwhile to another field stands.
            if settings := ", ".join(map(_setting, sorted(changed))):
                run_sql(
                    f"UPDATE {_TEXT} SET {settings} FROM {staged} WHERE change = {number} AND id = text_id"
                )
        if self._raters:
            self._write_ratings(dataset, last)
            # Without ratings, a new text's label is the imported one, which it has already.
            refresh_labels(dataset.texts.filter(pk__gt=last))
        if self._changes:
            refresh_labels(Text.objects.filter(pk__in=RawSQL(f"SELECT text_id FROM {self._texts}", [])))

    def _write_ratings(self, dataset: Dataset, last: int) -> None:
        # The new texts got their ids in the order of their places. Grouping pairs the two in one sort,
        # where SQLite would join them row by row.
        numbered = "ROW_NUMBER() OVER (ORDER BY {}) AS n"
        run_sql(
            f"INSERT INTO {self._text_ids} SELECT MAX(place), MAX(id) FROM ("
            f"SELECT {numbered.format('place')}, place, NULL AS id FROM {self._texts} WHERE text_id IS NULL "
            f"UNION ALL SELECT {numbered.format('id')}, NULL, id FROM {_TEXT} "
            f"WHERE dataset_id = {dataset.pk} AND id > {last}) pairs GROUP BY n"
        )
        Rating.objects.filter(pk__in=RawSQL(f"SELECT old FROM {self._ratings}", [])).update(current=False)
        text = f"COALESCE(text_id, (SELECT id FROM {self._text_ids} WHERE number = place))"
        rater = f"(SELECT rater_id FROM {self._rater_ids} WHERE number = staged.rater_id)"
        run_sql(
            f"INSERT INTO {_RATING} (text_id, rater_id, level, revision, created_at) "
            f"SELECT {text}, {rater}, level, revision, created_at FROM {self._ratings} staged ORDER BY 1, 2"
        )


def _setting(field: str) -> str:
    if field in ("domain", "sub_domain"):
        return f"{field}_id = domains.{field}_id"
    also = {"language": ["language_detected"], "external_id": SIGNATURE}.get(field, ())
    return ", ".join(f"{each} = staged.{each}" for each in (field, *also))


@lru_cache(maxsize=1024)
def _time(moment: float) -> Any:
    return connection.ops.adapt_datetimefield_value(datetime.fromtimestamp(moment, UTC))


def _domain_rows(numbers: dict[tuple[str, str], int]) -> list[tuple[int, int | None, int | None]]:
    """Each number's domain and sub-domain, which are made if they are new."""
    names = sorted({domain for domain, _ in numbers if domain})
    Domain.objects.bulk_create([Domain(name=name) for name in names], ignore_conflicts=True)
    domains = dict(Domain.objects.values_list("name", "pk"))
    new = [SubDomain(domain_id=domains[domain], name=name) for domain, name in sorted(numbers) if name]
    SubDomain.objects.bulk_create(new, ignore_conflicts=True)
    parts = {
        (domain, name): pk for domain, name, pk in SubDomain.objects.values_list("domain__name", "name", "pk")
    }
    return [(number, domains.get(pair[0]), parts.get(pair)) for pair, number in numbers.items()]


def _insert(table: str, rows: Sequence[Sequence[Any]]) -> None:
    run_with_rows(f"INSERT INTO {table} {{rows}}", rows)
