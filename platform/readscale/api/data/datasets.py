from typing import Any

import django_filters
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpResponse, HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.models import Dataset, Role, Scale, User
from annotations.services import datasets
from annotations.services.cards import dataset_card
from annotations.services.exports import CONTENT_TYPES, Selection, download
from annotations.services.grants import set_clients
from readscale.api.bodies import FileNegotiation, StrictSerializer
from readscale.api.data.base import (
    ClientsRead,
    HiddenFromClients,
    NameField,
    SearchFilter,
    granted,
    is_client,
)


class DatasetSerializer(HiddenFromClients, StrictSerializer, serializers.ModelSerializer):
    admin_fields = ["clients"]
    clients = NameField(
        "username",
        many=True,
        required=False,
        queryset=User.objects.filter(role=Role.CLIENT),
        help_text="The clients who may read and score it. Only admins see this.",
    )
    text_count = serializers.IntegerField(read_only=True, default=0)

    class Meta:
        model = Dataset
        fields = ["name", "scale", "description", "clients", "text_count", "created_at"]

    def validate_scale(self, scale: str) -> str:
        if self.instance:
            datasets.check_scale_change(self.instance, scale)
        return scale

    @transaction.atomic
    def save(self, **kwargs: Any) -> Dataset:
        clients = self.validated_data.pop("clients", None)
        dataset = super().save(**kwargs)
        if clients is not None:
            set_clients(dataset, clients)
        return dataset


class DatasetFilters(django_filters.FilterSet):
    scale = django_filters.ChoiceFilter(choices=Scale)
    search = SearchFilter("name", "description")


class SelectionSerializer(StrictSerializer):
    language = serializers.ListField(child=serializers.CharField(), max_length=200, default=list)
    domain = serializers.ListField(child=serializers.CharField(), max_length=200, default=list)
    split = serializers.ListField(child=serializers.CharField(), max_length=200, default=list)
    min_ratings = serializers.IntegerField(min_value=0, default=0)

    def selection(self) -> Selection:
        self.is_valid(raise_exception=True)
        data = self.validated_data
        return Selection(data["language"], data["domain"], data["split"], data["min_ratings"])


class ExportSerializer(SelectionSerializer):
    format = serializers.ChoiceField(list(CONTENT_TYPES), default="csv")
    ratings = serializers.BooleanField(default=False, help_text="A row per rating, not per text.")
    pseudonymous = serializers.BooleanField(default=False, help_text="Always true for a client.")


class DeletionSerializer(StrictSerializer):
    with_judgements = serializers.BooleanField(
        default=False, help_text="Confirms that its ratings, comparisons and adjudications go too."
    )


class DatasetViewSet(viewsets.ModelViewSet):
    """Datasets, by name. A client sees those that it was granted."""

    queryset = Dataset.objects.annotate(text_count=datasets.text_count("dataset")).prefetch_related("clients")
    serializer_class = DatasetSerializer
    filterset_class = DatasetFilters
    permission_classes = [ClientsRead]
    lookup_field = "name"

    def get_queryset(self) -> QuerySet[Dataset]:
        return granted(self.request, super().get_queryset(), "pk")

    @extend_schema(parameters=[DeletionSerializer])
    def destroy(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        options = DeletionSerializer(data=request.query_params)
        options.is_valid(raise_exception=True)
        datasets.delete_dataset(self.get_object(), **options.validated_data)
        return Response(status=204)

    @extend_schema(
        parameters=[ExportSerializer],
        responses={(200, kind.partition(";")[0]): OpenApiTypes.BINARY for kind in CONTENT_TYPES.values()},
    )
    @action(["get"], detail=True, content_negotiation_class=FileNegotiation)
    def export(self, request: Request, name: str) -> HttpResponseBase:
        """Download its labels or its raw ratings. `language`, `domain` and `split` can be repeated."""
        dataset, options = self.get_object(), ExportSerializer(data=request.query_params)
        selection, data = options.selection(), options.validated_data
        pseudonymous = data["pseudonymous"] or is_client(request)
        return download(
            dataset, data["format"], selection, ratings=data["ratings"], pseudonymous=pseudonymous
        )

    @extend_schema(parameters=[SelectionSerializer], responses={(200, "text/markdown"): OpenApiTypes.STR})
    @action(["get"], detail=True, content_negotiation_class=FileNegotiation)
    def card(self, request: Request, name: str) -> HttpResponse:
        """Its dataset card, in Markdown."""
        card = dataset_card(self.get_object(), SelectionSerializer(data=request.query_params).selection())
        return HttpResponse(card, content_type="text/markdown; charset=utf-8")
