"""Narrowing a long list by rows of another query.

With a join or a subquery, the database sorts every match to give one page, or reads a wide row for each row
that it passes. So the other query's ids are fetched first, in one pass over an index.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from django.db import connection, transaction
from django.db.models import BooleanField, Case, F, Lookup, OuterRef, Q, QuerySet, When
from django.db.models.expressions import RawSQL
from django.db.models.lookups import Range

from annotations.services.arrays import integer_rows
from annotations.services.bulk import run_sql

FEW = 40_000
"""Up to here, rows are looked up by id. More lie close enough together to be met on a walk."""
_PLANNING = [
    *("random_page_cost = 1", "enable_seqscan = off", "enable_bitmapscan = off"),
    # Each of these costs more than it saves on a query of a tenth of a second.
    *("jit = off", "max_parallel_workers_per_gather = 0"),
]


@contextmanager
def by_index() -> Iterator[None]:
    """For reading a list. PostgreSQL's default costs, made for spinning disks, favour the wide table."""
    if connection.vendor != "postgresql":
        yield
        return
    with transaction.atomic():
        run_sql("; ".join(f"SET LOCAL {setting}" for setting in _PLANNING))
        yield


def among(field: str, rows: QuerySet[Any], costly: Q | None = None) -> Q:
    """`field` is the id of one of the rows, for which `costly` holds too. That is tested on no other."""
    ids = integer_rows(rows, "pk")[:, 0]
    if costly and field != "pk":
        passing = rows.model.objects.filter(costly)
        if len(ids) <= FEW:
            return among(field, passing.filter(_listed("pk", ids)))
        costly = refers_to(field, passing)
    if len(ids) <= FEW:
        return _listed(field, ids) & (costly or Q())
    first, last = int(ids.min()), int(ids.max())
    marks = np.zeros(last - first + 1, np.uint8)
    marks[ids - first] = 1
    # A plain range on any other field would tempt the database to use its index, and so to sort.
    within = Q(pk__range=(first, last)) if field == "pk" else Q()
    marked = (
        Range(F(field) + 0, (first, last)) if marks.all() else _Marked(F(field), (first, marks.tobytes()))
    )
    return within & Q(
        Case(When(marked, then=costly), default=False, output_field=BooleanField()) if costly else marked
    )


def refers_to(field: str, rows: QuerySet[Any]) -> Q:
    """Tested row by row. PostgreSQL would turn an EXISTS into a search of all `rows`."""
    return Q(**{field: rows.filter(pk=OuterRef(field)).order_by().values("pk")[:1]})


def _listed(field: str, ids: np.ndarray) -> Q:
    # Django would take longer to prepare them as parameters than the database to read their rows.
    return Q(**{f"{field}__in": RawSQL(",".join(map(str, ids.tolist())), []) if len(ids) else []})


class _Marked(Lookup):
    """Takes the first id, and a byte for each id from there on."""

    prepare_rhs = False

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        column, _ = self.process_lhs(compiler, connection)
        first, marks = self.rhs
        place = f"CAST({column} - {first - 1} AS INTEGER)"
        return f"({place} > 0 AND SUBSTR(%s, {place}, 1) = %s)", [marks, b"\1"]
