"""What the routes for data share."""

from collections.abc import Callable
from typing import Any

from django.db.models import QuerySet
from django_filters import CharFilter
from rest_framework import mixins, serializers
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.models import Role, User
from annotations.services.among import by_index
from annotations.services.datasets import datasets_for
from annotations.services.search import matching
from readscale.api.permissions import IsAdmin, IsClient, caller

SEARCH_HELP = 'Words or "phrases" to find, in any case.'


class ClientsRead(IsAdmin):
    def has_permission(self, request: Request, view: object) -> bool:
        rule = IsClient() if request.method in SAFE_METHODS else IsAdmin()
        self.message = rule.message
        return rule.has_permission(request, view)


class LongList(mixins.ListModelMixin):
    @by_index()
    def list(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        return super().list(request, *args, **kwargs)


def is_client(request: Request | None) -> bool:
    return request is not None and isinstance(request.user, User) and request.user.role != Role.ADMIN


def granted(request: Request, rows: QuerySet[Any], dataset: str) -> QuerySet[Any]:
    """For a client, only the rows whose field `dataset` is one that it was granted."""
    return rows.filter(**{f"{dataset}__in": datasets_for(caller(request))}) if is_client(request) else rows


class HiddenFromClients(serializers.Serializer):
    admin_fields: list[str]

    def to_representation(self, instance: Any) -> dict[str, Any]:
        data = super().to_representation(instance)
        hidden = self.admin_fields if is_client(self.context.get("request")) else []
        return {name: value for name, value in data.items() if name not in hidden}


class NameField(serializers.SlugRelatedField):
    def to_internal_value(self, data: Any) -> Any:
        # A NUL or a lone surrogate must not reach the database.
        return super().to_internal_value(serializers.CharField().run_validation(data))


class SearchFilter(CharFilter):
    def __init__(self, *fields: str) -> None:
        super().__init__(help_text=SEARCH_HELP)
        self.search_fields = fields

    def filter(self, rows: QuerySet[Any], value: str) -> QuerySet[Any]:
        return rows.filter(matching(value or "", *self.search_fields))


def through(service: Callable[[QuerySet[Any], str], QuerySet[Any]], **options: Any) -> CharFilter:
    """A filter that a service applies."""
    return CharFilter(method=lambda rows, _, value: service(rows, value), **options)


class NameFilter(CharFilter):
    """Looks the name up first. With a join, the database would sort every match to give one page."""

    def filter(self, rows: QuerySet[Any], value: str) -> QuerySet[Any]:
        if not value:
            return rows
        named = rows.model._meta.get_field(self.field_name).related_model.objects.filter(name=value)
        return rows.filter(**{f"{self.field_name}__in": list(named)})
