"""What the admin pages for data share."""

from typing import Any

from django.contrib import admin
from django.contrib.admin.views.main import PAGE_VAR
from django.db.models import Max, QuerySet
from django.http import HttpRequest
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.html import format_html
from django.utils.text import Truncator

from annotations.admin.data.paging import OpenPages, PagedList, Pages, TextPages
from annotations.admin.pages import show
from annotations.models import Text
from annotations.services.among import by_index
from annotations.services.search import matching
from scoring.text.language import LANGUAGES, direction

LARGE = 100_000


class DataAdmin(admin.ModelAdmin):
    """Counts nothing that it does not show, and searches without regard to case in any script."""

    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER
    list_per_page = 50
    actions = None
    change_list_template = "data/list.html"
    slow_to_count: list[str] = []
    """The parameters under which a `LARGE` table is not counted to its end."""

    class Media:
        css = {"all": ["data/data.css"]}

    @by_index()
    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> Any:
        title = str(self.opts.verbose_name_plural).capitalize()
        return super().changelist_view(request, {"title": title, **(extra_context or {})})

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[PagedList]:
        return PagedList

    def get_paginator(self, request: HttpRequest, queryset: Any, per_page: int, *_: Any, **__: Any) -> Pages:
        is_slow = any(map(request.GET.get, self.slow_to_count))
        if is_slow and self.model.objects.aggregate(last=Max("pk", default=0))["last"] > LARGE:
            return OpenPages(queryset, per_page, request.GET.get(PAGE_VAR, ""))
        return (TextPages if self.model is Text and queryset.query.has_filters() else Pages)(
            queryset, per_page
        )

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Any], search_term: str
    ) -> tuple[QuerySet[Any], bool]:
        return queryset.filter(matching(search_term, *self.search_fields)), False

    def page(self, request: HttpRequest, template: str, /, **context: Any) -> TemplateResponse:
        return show(request, f"data/{template}", opts=self.opts, **context)


class LanguageFilter(admin.SimpleListFilter):
    """Offers fixed choices, because listing the languages in use would read every text."""

    title = parameter_name = "language"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [*LANGUAGES.items(), ("other", "Other")]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        if self.value() == "other":
            return queryset.exclude(language__in=list(LANGUAGES))
        return queryset.filter(language=self.value()) if self.value() else queryset


def shown_text(text: Text) -> str:
    start = Truncator(text.content[:400]).chars(160)
    return format_html(
        '<span class="excerpt" lang="{}" dir="{}">{}</span>', text.language, direction(text.language), start
    )


def texts_link(count: int, field: str, pk: int) -> str:
    url = reverse("admin:annotations_text_changelist", query={f"{field}__id__exact": pk})
    return format_html('<a href="{}">{}</a>', url, f"{count:,}")
