"""Narrowing a long list by rows of another query.

With a join or a subquery, the database sorts every match to give one page, or reads a wide row for each row
that it passes. So the other query's ids are fetched first, in one pass over an index.
"""

from typing import Any

import numpy as np
from django.db.models import F, Lookup, Q, QuerySet
from django.db.models.expressions import RawSQL

from annotations.services.arrays import integer_rows

FEW = 40_000
"""Up to here, rows are looked up by id. More lie close enough together to be met on a walk."""


def among(field: str, rows: QuerySet[Any]) -> Q:
    """`field` is the id of one of the rows."""
    ids = integer_rows(rows, "pk")[:, 0]
    if len(ids) <= FEW:
        # Django would take longer to prepare them as parameters than the database to read their rows.
        return Q(**{f"{field}__in": RawSQL(",".join(map(str, ids.tolist())), []) if len(ids) else []})
    first, last = int(ids.min()), int(ids.max())
    marks = np.zeros(last - first + 1, np.uint8)
    marks[ids - first] = 1
    # A range on any other field would tempt the database to use its index, and so to sort.
    within = Q(pk__range=(first, last)) if field == "pk" else Q()
    return within & Q(_Marked(F(field), (first, marks.tobytes())))


class _Marked(Lookup):
    """Takes the first id, and a byte for each id from there on."""

    prepare_rhs = False

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        column, _ = self.process_lhs(compiler, connection)
        first, marks = self.rhs
        place = f"CAST({column} - {first - 1} AS INTEGER)"
        return f"({place} > 0 AND SUBSTR(%s, {place}, 1) = %s)", [marks, b"\1"]
