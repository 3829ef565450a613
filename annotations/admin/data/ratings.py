from typing import Any

from django.contrib import admin
from django.contrib.admin.views.main import ORDER_VAR
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html

from annotations.admin.data.base import DataAdmin, LanguageFilter, shown_text
from annotations.admin.pages import as_id
from annotations.models import Rating, Text
from annotations.services.among import among
from annotations.services.search import search_ratings
from annotations.templatetags.campaigns import badge


class TextLanguageFilter(LanguageFilter):
    def queryset(self, request: HttpRequest, queryset: QuerySet[Rating]) -> QuerySet[Rating]:
        texts = super().queryset(request, Text.objects.all())
        return queryset.filter(among("text", texts)) if self.value() else queryset


class DistantFilter(admin.RelatedFieldListFilter):
    """By a field of the rating's text or assignment."""

    def queryset(self, request: HttpRequest, queryset: QuerySet[Rating]) -> Any:
        if self.used_parameters.keys() != {self.lookup_kwarg}:
            return super().queryset(request, queryset)
        field, _, rest = self.field_path.partition("__")
        related: Any = Rating._meta.get_field(field).related_model
        chosen = {f"{rest}__in": [as_id(each) or 0 for each in request.GET.getlist(self.lookup_kwarg)]}
        return queryset.filter(among(field, related.objects.filter(**chosen)))


@admin.register(Rating)
class RatingAdmin(DataAdmin):
    """Read-only, because a rating is its rater's to change."""

    list_display = [
        "wording",
        "shown_level",
        "rater",
        "campaign",
        "revision",
        "current",
        "created_at",
    ]
    fields = ["wording", "shown_level", "rater", "campaign"]
    list_display_links = None
    list_select_related = ()
    list_filter = [
        ("text__dataset", DistantFilter),
        ("assignment__member__campaign", DistantFilter),
        TextLanguageFilter,
        "level",
        "current",
        "rater",
    ]
    search_fields = ["text__content"]
    search_help_text = "Words from the text, or a rater's name."
    slow_to_count = ["q", "language", "text__dataset__id__exact", "assignment__member__campaign__id__exact"]

    def get_ordering(self, request: HttpRequest) -> list[Any]:
        # The newest come first, but not among equals: each row that a sort meets would displace another.
        return ["pk" if ORDER_VAR in request.GET else "-pk"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Rating]:
        return super().get_queryset(request).prefetch_related("text", "rater", "assignment__member__campaign")

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Rating], search_term: str
    ) -> tuple[QuerySet[Rating], bool]:
        return search_ratings(queryset, search_term), False

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    has_change_permission = has_delete_permission = has_add_permission

    @admin.display(description="text")
    def wording(self, rating: Rating) -> str:
        url = reverse("admin:annotations_text_change", args=[rating.text_id])
        return format_html('<a href="{}">{}</a>', url, shown_text(rating.text))

    @admin.display(description="level", ordering="level")
    def shown_level(self, rating: Rating) -> str:
        return badge(rating.level)

    @admin.display(description="campaign", empty_value="Imported")
    def campaign(self, rating: Rating) -> str | None:
        return rating.assignment.member.campaign.name if rating.assignment else None
