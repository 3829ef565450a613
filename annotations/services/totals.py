"""Totals as annotations. Unlike a join, a subquery is worked out only for the rows that a list shows."""

from typing import Any

from django.db.models import Func, IntegerField, QuerySet, Subquery


def count_of(rows: QuerySet[Any]) -> Subquery:
    return _total(rows, Func(template="COUNT(*)", output_field=IntegerField()))


def sum_of(rows: QuerySet[Any], field: str) -> Subquery:
    return _total(
        rows, Func(field, template="COALESCE(SUM(%(expressions)s), 0)", output_field=IntegerField())
    )


def _total(rows: QuerySet[Any], total: Func) -> Subquery:
    """Django would group by an aggregate's other columns, so this one is given as a plain function."""
    return Subquery(rows.order_by().values(total=total))
