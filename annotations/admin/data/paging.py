"""Paging an admin list of a million rows."""

from functools import cached_property
from typing import Any

from django.contrib.admin.views.main import ChangeList
from django.core.paginator import Page, Paginator
from django.db.models import Count, F, Max, Min, QuerySet
from django.http import HttpRequest

AHEAD = 1000
_SHORT_WALK = 20_000
_BY_SUM = {"pk": (F("pk") + 0).asc(), "-pk": (F("pk") + 0).desc()}


class Pages(Paginator):
    """Finds a page's ids first, which an index can give, and then reads only those rows."""

    object_list: Any
    goes_on = False
    """Whether there are more rows than `count`."""

    def page(self, number: int | str) -> Page:
        number = self.validate_number(number)
        start = (number - 1) * self.per_page
        ids = self._ids(start, min(start + self.per_page, self.count))
        rows = self.object_list.all()
        rows.query.clear_where()
        return Page(rows.filter(pk__in=ids), number, self)

    def _ids(self, start: int, end: int) -> list[int]:
        ids = self.object_list.values_list("pk", flat=True)
        if start > self.count / 2:
            ids, start, end = ids.reverse(), self.count - end, self.count - start
        return list(self._planned(ids, end)[start:end])

    def _planned(self, ids: Any, needed: int) -> Any:
        return ids


class TextPages(Pages):
    """For filtered texts. To save a sort, the database would walk their wide table for however few."""

    @cached_property
    def _extent(self) -> dict[str, int]:
        ends = {"first": Min("pk", default=0), "last": Max("pk", default=0)}
        return self.object_list.aggregate(count=Count("*"), **ends)

    @cached_property
    def count(self) -> int:
        return self._extent["count"]

    def _planned(self, ids: Any, needed: int) -> Any:
        first, last = self._extent["first"], self._extent["last"]
        if ids.query.order_by[0] in _BY_SUM and needed * (last - first) < _SHORT_WALK * self.count:
            return ids.filter(pk__range=(first, last))
        return ids.order_by(*(_BY_SUM.get(key, key) for key in ids.query.order_by))


class OpenPages(Pages):
    """Counts only some way past the page that is shown, for rows that take long to find."""

    def __init__(self, rows: QuerySet[Any], per_page: int, number: str) -> None:
        super().__init__(rows, per_page)
        self._start = (max(int(number), 1) - 1) * per_page if number.isdecimal() and len(number) < 10 else 0

    @cached_property
    def _found(self) -> list[int]:
        return list(self.object_list.values_list("pk", flat=True)[self._start : self._start + AHEAD + 1])

    @cached_property
    def count(self) -> int:
        self.goes_on = len(self._found) > AHEAD
        return self._start + min(len(self._found), AHEAD)

    def _ids(self, start: int, end: int) -> list[int]:
        return self._found[: end - start]


class PagedList(ChangeList):
    paginator: Pages

    def get_results(self, request: HttpRequest) -> None:
        """Django would run the whole query again for a list of one page."""
        super().get_results(request)
        if not self.multi_page:
            self.result_list = self.paginator.page(1).object_list
        # Equal counts keep Django from stating one beside the search box, as if it were the total.
        if self.paginator.goes_on or not (self.query or self.has_active_filters):
            self.full_result_count = self.result_count
