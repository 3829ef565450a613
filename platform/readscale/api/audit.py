import django_filters
from rest_framework import mixins, serializers, viewsets

from annotations.models import AuditEntry
from readscale.api.pagination import NewestFirst


class AuditEntrySerializer(serializers.ModelSerializer):
    by = serializers.CharField(allow_null=True, help_text="The command line and a schedule are nobody.")

    class Meta:
        model = AuditEntry
        fields = ["id", "created_at", "action", "subject", "detail", "by", "door"]


class AuditFilter(django_filters.FilterSet):
    by = django_filters.CharFilter("by__username")
    since = django_filters.IsoDateTimeFilter("created_at", "gte")
    until = django_filters.IsoDateTimeFilter("created_at", "lt")

    class Meta:
        model = AuditEntry
        fields = ["action", "subject", "door"]


class AuditViewSet(mixins.ListModelMixin, viewsets.GenericViewSet):
    """Who changed access, exported, adjudicated or promoted, newest first."""

    queryset = AuditEntry.objects.select_related("by")
    serializer_class = AuditEntrySerializer
    filterset_class = AuditFilter
    pagination_class = NewestFirst
