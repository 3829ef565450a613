from datetime import UTC, datetime

import django_filters
from django.db.models import QuerySet
from rest_framework import mixins, serializers, viewsets

from annotations.models import AuditEntry
from readscale.api.pagination import NewestFirst
from scoring.errors import Refusal


class AuditEntrySerializer(serializers.ModelSerializer):
    by = serializers.CharField(allow_null=True, help_text="The command line and a schedule are nobody.")

    class Meta:
        model = AuditEntry
        fields = ["id", "created_at", "action", "subject", "detail", "by", "door"]


class TimeFilter(django_filters.IsoDateTimeFilter):
    """Compares in UTC, because PostgreSQL raises on offsets that Python accepts."""

    def filter(self, rows: QuerySet[AuditEntry], value: datetime | None) -> QuerySet[AuditEntry]:
        try:
            return super().filter(rows, value and value.astimezone(UTC))
        except OverflowError:
            raise Refusal(f"{value} is out of range. Give a time such as 2027-01-31T09:00Z.") from None


class AuditFilter(django_filters.FilterSet):
    by = django_filters.CharFilter("by__username")
    since = TimeFilter("created_at", "gte")
    until = TimeFilter("created_at", "lt")

    class Meta:
        model = AuditEntry
        fields = ["action", "subject", "door"]


class AuditViewSet(mixins.ListModelMixin, viewsets.GenericViewSet):
    """Who changed access, exported, adjudicated or promoted, newest first."""

    queryset = AuditEntry.objects.select_related("by")
    serializer_class = AuditEntrySerializer
    filterset_class = AuditFilter
    pagination_class = NewestFirst
