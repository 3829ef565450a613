from typing import Any

import django_filters
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from rest_framework import serializers, viewsets
from rest_framework.exceptions import PermissionDenied

from annotations.models import Assignment, Rating, Text
from annotations.services.among import FEW, among
from annotations.services.labels import counted_ratings
from readscale.api.data.base import ClientsRead, HiddenFromClients, LongList, granted, is_client, through


class RatingSerializer(HiddenFromClients, serializers.ModelSerializer):
    admin_fields = ["rater"]
    rater = serializers.CharField(required=False, help_text="Only admins see this.")
    level = serializers.IntegerField(min_value=1, max_value=6)
    campaign = serializers.CharField(allow_null=True, help_text="Null for an imported rating.")

    class Meta:
        model = Rating
        fields = [
            "id",
            "text",
            "rater",
            "level",
            "campaign",
            "rank",
            "transliterated",
            "revision",
            "current",
            "created_at",
        ]


def _by(field: str, model: Any, path: str) -> django_filters.CharFilter:
    return through(lambda ratings, value: ratings.filter(among(field, model.objects.filter(**{path: value}))))


class RatingFilters(django_filters.FilterSet):
    dataset = _by("text", Text, "dataset__name")
    text = django_filters.NumberFilter("text__id")
    language = _by("text", Text, "language")
    campaign = _by("assignment", Assignment, "member__campaign__name")
    rater = django_filters.CharFilter("rater__username", help_text="For admins only.")
    level = django_filters.NumberFilter()
    current = django_filters.BooleanFilter()


class RatingViewSet(LongList, viewsets.ReadOnlyModelViewSet):
    """Ratings with their revisions. A client sees only those that count, and never who gave them."""

    queryset = Rating.objects.annotate(campaign=F("assignment__member__campaign__name")).prefetch_related(
        "rater"
    )
    serializer_class = RatingSerializer
    filterset_class = RatingFilters
    permission_classes = [ClientsRead]

    def get_queryset(self) -> QuerySet[Rating]:
        ratings = super().get_queryset()
        if not is_client(self.request):
            return ratings
        if "rater" in self.request.query_params:
            raise PermissionDenied("Filtering by rater needs the admin role.")
        texts = granted(self.request, Text.objects.all(), "dataset")
        # A walk through the ratings soon meets those of many texts. Those of a few are looked up.
        many = texts[FEW:].exists()
        readable = Exists(texts.filter(pk=OuterRef("text"))) if many else Q(text__in=texts)
        return ratings.filter(readable) & counted_ratings()
