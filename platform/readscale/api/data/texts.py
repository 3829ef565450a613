from typing import Any

import django_filters
from django.db import transaction
from django.db.models import QuerySet
from rest_framework import serializers, viewsets

from annotations.models import Dataset, Domain, Scale, Split, SubDomain, Text
from annotations.services.search import search_texts, with_external_id
from annotations.services.texts import at_level, delete_text, save_text
from readscale.api.bodies import StrictSerializer
from readscale.api.data.base import (
    SEARCH_HELP,
    ClientsRead,
    LongList,
    NameField,
    NameFilter,
    granted,
    through,
)
from scoring.errors import Refusal
from scoring.levels import LEVELS, level_name


class TextSerializer(StrictSerializer, serializers.ModelSerializer):
    dataset = NameField("name", queryset=Dataset.objects.all())
    text = serializers.CharField(source="content", trim_whitespace=False)
    context = serializers.CharField(required=False, allow_blank=True, trim_whitespace=False)  # type: ignore[assignment]
    language = serializers.CharField(required=False, allow_blank=True, help_text="Detected if left out.")
    domain = serializers.CharField(required=False, allow_null=True, max_length=200, help_text="Made if new.")
    sub_domain = serializers.CharField(
        required=False, allow_null=True, max_length=200, help_text="Made if new."
    )
    extra = serializers.DictField(child=serializers.CharField(trim_whitespace=False), required=False)
    level = serializers.SerializerMethodField()

    class Meta:
        model = Text
        fields = [
            *("id", "dataset", "text", "language", "domain", "sub_domain", "split", "context", "external_id"),
            *("transliterated", "extra", "imported_label", "imported_label_se", "label", "level", "label_se"),
            "rating_count",
        ]

    def get_level(self, text: Text) -> str | None:
        return level_name(text.label) if text.label is not None and text.dataset.scale == Scale.CEFR else None

    def create(self, validated_data: dict[str, Any]) -> Text:
        return self.update(Text(), validated_data)

    @transaction.atomic
    def update(self, instance: Text, validated_data: dict[str, Any]) -> Text:
        if name := validated_data.get("domain"):
            validated_data["domain"] = Domain.objects.get_or_create(name=name)[0]
        if name := validated_data.get("sub_domain"):
            if (domain := validated_data.get("domain", instance.domain)) is None:
                raise Refusal(f"The sub-domain {name!r} has no domain. Give that too.")
            validated_data["sub_domain"] = SubDomain.objects.get_or_create(domain=domain, name=name)[0]
        for field, value in validated_data.items():
            setattr(instance, field, value)
        save_text(instance)
        return instance


class TextFilters(django_filters.FilterSet):
    dataset = NameFilter()
    language = django_filters.CharFilter()
    split = django_filters.ChoiceFilter(choices=Split)
    domain = NameFilter()
    sub_domain = NameFilter()
    external_id = through(with_external_id)
    level = django_filters.ChoiceFilter(choices=[(name, name) for name in LEVELS], method="by_level")
    labelled = django_filters.BooleanFilter("label", "isnull", exclude=True)
    min_ratings = django_filters.NumberFilter("rating_count", "gte")
    search = through(search_texts, help_text=SEARCH_HELP)

    def by_level(self, texts: QuerySet[Text], field: str, level: str) -> QuerySet[Text]:
        return texts.filter(at_level(level))


class TextViewSet(LongList, viewsets.ModelViewSet):
    """Texts. One that people have judged keeps its wording and cannot be deleted."""

    queryset = Text.objects.prefetch_related("dataset", "domain", "sub_domain")
    serializer_class = TextSerializer
    filterset_class = TextFilters
    permission_classes = [ClientsRead]

    def get_queryset(self) -> QuerySet[Text]:
        return granted(self.request, super().get_queryset(), "dataset")

    def perform_destroy(self, instance: Text) -> None:
        delete_text(instance)
