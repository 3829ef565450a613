"""A dataset's agreement and labels, and a lead's decisions about them."""

from dataclasses import asdict
from typing import Any

import django_filters
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import generics, mixins, serializers, views, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.models import Adjudication, Dataset, Exclusion, Text
from annotations.services import decisions
from annotations.services.agreement import FullReport, dataset_report
from annotations.services.among import among
from annotations.services.campaigns.submissions import LevelField
from annotations.services.datasets import find_dataset
from annotations.services.estimates import refresh_if_noted
from annotations.services.labels import with_votes
from annotations.services.users import find_user
from readscale.api.bodies import StrictSerializer
from readscale.api.campaigns.fields import ID, Named, TextField, by_names, shape
from readscale.api.data.base import through


class AgreementView(views.APIView):
    @extend_schema(responses=shape(FullReport))
    def get(self, request: Request, name: str) -> Response:
        """What `readscale agreement` prints: alpha, kappa between raters, and each rater's severity."""
        return Response(asdict(dataset_report(get_object_or_404(Dataset, name=name))))


class VoteSerializer(serializers.Serializer):
    rater = serializers.CharField()
    level = serializers.IntegerField()


class VotedTextSerializer(serializers.ModelSerializer):
    text = serializers.CharField(source="content")
    votes = VoteSerializer(many=True)

    class Meta:
        model = Text
        fields = ["id", "text", "language", "votes", "label", "label_se"]


class EstimatedTextSerializer(VotedTextSerializer):
    adjusted = serializers.FloatField(source="estimate.adjusted", allow_null=True)
    adjusted_se = serializers.FloatField(source="estimate.adjusted_se", allow_null=True)
    ease = serializers.FloatField(source="estimate.ease", allow_null=True)
    ease_se = serializers.FloatField(source="estimate.ease_se", allow_null=True)

    class Meta(VotedTextSerializer.Meta):
        fields = [*VotedTextSerializer.Meta.fields, "adjusted", "adjusted_se", "ease", "ease_se"]


class DisputesView(generics.ListAPIView):
    """The adjudication queue: unsettled texts whose ratings span two or more levels."""

    queryset = Text.objects.none()
    serializer_class = VotedTextSerializer
    filterset_class = by_names(language="language", campaign="items__campaign__name")

    def get_queryset(self) -> QuerySet[Text]:
        return with_votes(decisions.disputed_texts(get_object_or_404(Dataset, name=self.kwargs["name"])))


class LabelFilters(django_filters.FilterSet):
    language = through(lambda texts, code: texts.filter(among("pk", texts.filter(language=code))))
    campaign = django_filters.CharFilter("items__campaign__name")


class LabelsView(DisputesView):
    """Each text's votes, label, adjusted score and Bradley-Terry score, as of the first page."""

    serializer_class = EstimatedTextSerializer
    filterset_class = LabelFilters

    def get_queryset(self) -> QuerySet[Text]:
        dataset = get_object_or_404(Dataset, name=self.kwargs["name"])
        if "cursor" not in self.request.query_params:
            refresh_if_noted(dataset)
        return with_votes(dataset.texts.all())


class DecisionViewSet(mixins.CreateModelMixin, mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet):
    lookup_value_regex = ID


class DecisionSerializer(StrictSerializer):
    id = serializers.IntegerField(read_only=True)
    reason = serializers.CharField(max_length=2000)
    by = serializers.CharField(read_only=True)
    created_at = serializers.DateTimeField(read_only=True)


class AdjudicationSerializer(DecisionSerializer):
    text = TextField()
    level = LevelField()
    current = serializers.BooleanField(read_only=True)

    def create(self, given: dict[str, Any]) -> Adjudication:
        return decisions.adjudicate(**given, by=self.context["request"].user)


class AdjudicationViewSet(DecisionViewSet):
    """Decisions that settle a label. Deleting one returns the text to its ratings, and keeps the record."""

    queryset = Adjudication.objects.select_related("by")
    serializer_class = AdjudicationSerializer
    filterset_class = by_names(dataset="text__dataset__name", by="by__username")

    def perform_destroy(self, decision: Adjudication) -> None:
        decisions.withdraw_adjudication(decision)


class ExclusionSerializer(DecisionSerializer):
    dataset = Named(find_dataset)
    rater = Named(find_user)

    def create(self, given: dict[str, Any]) -> Exclusion:
        return decisions.exclude_rater(**given, by=self.context["request"].user)


class ExclusionViewSet(DecisionViewSet):
    """Raters whose judgements do not count in a dataset. Deleting an exclusion reinstates the rater."""

    queryset = Exclusion.objects.select_related("dataset", "rater", "by")
    serializer_class = ExclusionSerializer
    filterset_class = by_names(dataset="dataset__name", rater="rater__username")

    def perform_destroy(self, exclusion: Exclusion) -> None:
        decisions.reinstate_rater(exclusion)
