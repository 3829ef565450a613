from copy import copy
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Q, QuerySet
from django.forms.models import construct_instance
from django.http import HttpRequest
from django.utils.html import format_html, format_html_join
from django.utils.text import normalize_newlines

from annotations.admin.data.base import DataAdmin, LanguageFilter, shown_text
from annotations.admin.pages import as_form_error
from annotations.models import Scale, SubDomain, Text
from annotations.services.search import search_texts
from annotations.services.texts import at_level, check_edit, delete_text, is_judged, save_text
from annotations.templatetags.campaigns import badge
from scoring.levels import LEVELS


class LevelFilter(admin.SimpleListFilter):
    title = "label"
    parameter_name = "level"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [*zip(LEVELS, LEVELS, strict=True), ("none", "No label")]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Text]) -> QuerySet[Text]:
        if self.value() in LEVELS:
            return queryset.filter(at_level(str(self.value())))
        return queryset.filter(label=None) if self.value() == "none" else queryset


class RatedFilter(admin.SimpleListFilter):
    title = parameter_name = "ratings"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("0", "None"), ("1", "At least 1"), ("2", "At least 2"), ("3", "At least 3")]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Text]) -> QuerySet[Text]:
        choices = {"0": Q(rating_count=0)} | {str(n): Q(rating_count__gte=n) for n in (1, 2, 3)}
        return queryset.filter(choices.get(self.value() or "", Q()))


class SubDomainFilter(admin.RelatedFieldListFilter):
    """Lists the sub-domains of the chosen domain."""

    def field_choices(self, field: Any, request: HttpRequest, model_admin: Any) -> list[Any]:
        domain = request.GET.get("domain__id__exact", "")
        if not (domain.isascii() and domain.isdecimal() and len(domain) < 18):
            return []
        return field.get_choices(include_blank=False, ordering=["name"], limit_choices_to={"domain": domain})

    def has_output(self) -> bool:
        return bool(self.lookup_choices or self.used_parameters)


class ExactText(forms.CharField):
    """A browser rewrites line ends, which is no edit."""

    def __init__(self, **options: Any) -> None:
        super().__init__(strip=False, widget=forms.Textarea({"dir": "auto", "rows": 5}), **options)

    def to_python(self, value: Any) -> str:
        return normalize_newlines(super().to_python(value) or "")


class TextForm(forms.ModelForm):
    content = ExactText()
    context = ExactText(required=False, help_text="The sentences that come before it.")
    language = forms.CharField(required=False, max_length=20, help_text="Leave it empty to have it detected.")

    def clean(self) -> None:
        super().clean()
        if self.errors:
            return
        self.cleaned_data["extra"] = self.cleaned_data["extra"] or {}
        for name in ("content", "context"):
            if self.cleaned_data[name] == normalize_newlines(getattr(self.instance, name)):
                self.cleaned_data[name] = getattr(self.instance, name)
        with as_form_error():
            check_edit(construct_instance(self, copy(self.instance)))


@admin.register(Text)
class TextAdmin(DataAdmin):
    form = TextForm
    list_display = ["wording", "shown_label", "rating_total", "language", "split", "domain", "dataset"]
    list_select_related = ()
    list_filter = [
        "dataset",
        LanguageFilter,
        "split",
        LevelFilter,
        RatedFilter,
        "domain",
        ("sub_domain", SubDomainFilter),
    ]
    search_fields = ["content", "external_id"]
    search_help_text = 'Words from the text, "a phrase", or an id.'
    slow_to_count = ["q"]
    ordering = ["pk"]
    fieldsets = [
        (None, {"fields": ["dataset", "content", "context", "language", "split", "domain", "sub_domain"]}),
        ("Label", {"fields": ["shown_label", "votes", "imported_label", "imported_label_se"]}),
        ("From its file", {"fields": ["external_id", "transliterated", "extra"]}),
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Text]:
        # With a join, the database would sort every text to show one page.
        return super().get_queryset(request).prefetch_related("dataset", "domain")

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Text], search_term: str
    ) -> tuple[QuerySet[Text], bool]:
        return search_texts(queryset, search_term), False

    def get_readonly_fields(self, request: HttpRequest, obj: Text | None = None) -> list[str]:
        return ["shown_label", "votes", *(["dataset"] if obj else [])]

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name != "sub_domain":
            return super().formfield_for_foreignkey(db_field, request, **kwargs)
        parts = SubDomain.objects.select_related("domain").order_by("domain__name", "name")
        field: Any = super().formfield_for_foreignkey(db_field, request, queryset=parts, **kwargs)
        field.label_from_instance = lambda part: f"{part.domain}: {part}"
        return field

    def has_delete_permission(self, request: HttpRequest, obj: Text | None = None) -> bool:
        return super().has_delete_permission(request, obj) and not (obj and is_judged(obj))

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        return [str(text) for text in objs], {}, set(), []

    def save_model(self, request: HttpRequest, obj: Text, form: Any, change: bool) -> None:
        save_text(obj)

    def delete_model(self, request: HttpRequest, obj: Text) -> None:
        delete_text(obj)

    @admin.display(description="text")
    def wording(self, text: Text) -> str:
        return shown_text(text)

    @admin.display(description="label", ordering="label")
    def shown_label(self, text: Text) -> str | None:
        if text.label is None:
            return None
        level = badge(text.label) if text.dataset.scale == Scale.CEFR else ""
        return format_html("{} {}", level, f"{text.label:.2f}")

    @admin.display(description="ratings", ordering="rating_count")
    def rating_total(self, text: Text) -> int:
        return text.rating_count

    @admin.display(description="ratings")
    def votes(self, text: Text) -> str | None:
        current = text.ratings.filter(current=True).select_related("rater") if text.pk else []
        rows = [(badge(rating.level), rating.rater) for rating in current]
        return format_html_join("", '<span class="vote">{} <bdi>{}</bdi></span>', rows) or None
