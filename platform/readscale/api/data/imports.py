from typing import Any

import django_filters
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.models import Import, Scale
from annotations.services.importing.options import Options, name_columns
from annotations.services.importing.report import BadFiles
from annotations.services.imports import import_files, uploaded
from readscale.api.bodies import StrictSerializer, body
from readscale.api.data.base import NameFilter
from readscale.api.pagination import NewestFirst
from readscale.api.permissions import caller


class UploadSerializer(StrictSerializer):
    file = serializers.ListField(
        child=serializers.FileField(allow_empty_file=True), allow_empty=False, help_text="One or more."
    )
    dataset = serializers.CharField(help_text="It is made if it does not exist.")
    language = serializers.CharField(default="", help_text="For texts that give none.")
    split = serializers.CharField(default="", help_text="For texts that give none.")
    scale = serializers.ChoiceField(Scale.choices, required=False)
    encoding = serializers.CharField(default="")
    sheet = serializers.CharField(default="")
    column = serializers.CharField(default="", help_text="The column of texts.")
    label_column = serializers.CharField(default="")
    map = serializers.ListField(
        child=serializers.CharField(), default=list, help_text="Such as domain=Genre."
    )
    dry_run = serializers.BooleanField(default=False)


class ExampleSerializer(serializers.Serializer):
    where = serializers.CharField()
    text = serializers.CharField()
    detail = serializers.CharField()


class FindingSerializer(serializers.Serializer):
    title = serializers.CharField()
    count = serializers.IntegerField()
    examples = ExampleSerializer(many=True)


class ImportedFileSerializer(serializers.Serializer):
    name = serializers.CharField()
    encoding = serializers.CharField(allow_null=True)
    rows = serializers.IntegerField()
    columns = serializers.DictField(child=serializers.CharField(), help_text="What each was taken for.")
    notes = serializers.ListField(child=serializers.CharField())
    first_texts = serializers.ListField(child=serializers.CharField())


class ImportReportSerializer(serializers.Serializer):
    summary = serializers.CharField()
    dataset = serializers.CharField()
    dry_run = serializers.BooleanField()
    scale = serializers.CharField()
    new_dataset = serializers.BooleanField()
    files = ImportedFileSerializer(many=True)
    texts_added = serializers.IntegerField()
    texts_updated = serializers.IntegerField()
    texts_unchanged = serializers.IntegerField()
    ratings_added = serializers.IntegerField()
    languages = serializers.DictField(child=serializers.IntegerField())
    new_raters = serializers.ListField(child=serializers.CharField())
    findings = serializers.DictField(child=FindingSerializer())


class ProblemSerializer(serializers.Serializer):
    file = serializers.CharField()
    line = serializers.IntegerField(allow_null=True)
    message = serializers.CharField()


class BadFilesSerializer(serializers.Serializer):
    detail = serializers.CharField()
    problems = ProblemSerializer(many=True, required=False)


class ImportSerializer(serializers.ModelSerializer):
    dataset = serializers.CharField()
    by = serializers.CharField(allow_null=True, help_text="Null for the command line.")
    report = ImportReportSerializer()

    class Meta:
        model = Import
        fields = ["id", "dataset", "by", "created_at", "report"]


class ImportFilters(django_filters.FilterSet):
    dataset = NameFilter()


class ImportViewSet(viewsets.ReadOnlyModelViewSet):
    """The imports that changed a dataset."""

    queryset = Import.objects.select_related("dataset", "by")
    serializer_class = ImportSerializer
    filterset_class = ImportFilters
    pagination_class = NewestFirst
    parser_classes = [MultiPartParser]

    @extend_schema(
        request=UploadSerializer,
        responses={200: ImportReportSerializer, 201: ImportReportSerializer, 400: BadFilesSerializer},
    )
    def create(self, request: Request) -> Response:
        """Import files, all or nothing. Answers 201 if that changed the dataset, and else 200."""
        data = body(UploadSerializer, request)
        try:
            with uploaded(data["file"]) as sources:
                report = import_files(
                    sources, data["dataset"], _options(data), dry_run=data["dry_run"], by=caller(request)
                )
        except BadFiles as bad:
            answer = {"detail": f"{bad.summary} {bad.problems[0]}", "problems": bad.shown_problems}
            return Response(BadFilesSerializer(answer).data, status=400)
        return Response(report.as_json(), status=201 if report.changes and not report.dry_run else 200)


def _options(data: dict[str, Any]) -> Options:
    columns = name_columns(data["column"], data["label_column"], data["map"])
    return Options(
        data["language"], data["split"], data.get("scale", ""), data["encoding"], data["sheet"], columns
    )
