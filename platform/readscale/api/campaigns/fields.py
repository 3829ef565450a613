"""Parts that the campaign routes share."""

from collections.abc import Callable
from typing import Any

import django_filters
from rest_framework import serializers
from rest_framework_dataclasses.serializers import DataclassSerializer

from annotations.models import Campaign, Text
from scoring.errors import Refusal

ID = "[0-9]{1,18}"


class Named(serializers.CharField):
    """A record, given and shown by its name."""

    def __init__(self, find: Callable[[str], Any], **options: Any) -> None:
        super().__init__(**options)
        self.find = find

    def run_validation(self, data: Any = serializers.empty) -> Any:
        try:
            return self.find(super().run_validation(data))
        except Refusal as refusal:
            raise serializers.ValidationError(str(refusal)) from None


class TextField(serializers.PrimaryKeyRelatedField):
    """A text, by its id."""

    queryset = Text.objects.all()

    def __init__(self) -> None:
        super().__init__(pk_field=serializers.IntegerField())


def find_campaign(name: str) -> Campaign:
    try:
        return Campaign.objects.get(name=name)
    except Campaign.DoesNotExist:
        raise Refusal(f"There is no campaign named {name!r}. GET campaigns/ lists them.") from None


def languages_field(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(max_length=40), max_length=200, **options)


def shape(dataclass: type) -> serializers.BaseSerializer:
    """A dataclass as a response in the schema."""
    return DataclassSerializer(dataclass=dataclass)


def by_names(**paths: str) -> type[django_filters.FilterSet]:
    """Query parameters that each match a name exactly."""
    filters = {parameter: django_filters.CharFilter(path) for parameter, path in paths.items()}
    return type("NameFilter", (django_filters.FilterSet,), filters)
