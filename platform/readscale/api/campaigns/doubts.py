"""The labels that a model disputes."""

from functools import cached_property

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from annotations.models import Dataset, Text
from annotations.services.labels import with_votes
from readscale.api.campaigns.quality import DisputesView, VotedTextSerializer
from workers.services.doubts import Doubts, find_doubts


class DoubtSerializer(VotedTextSerializer):
    prediction = serializers.SerializerMethodField(help_text="By a fit that never saw this text.")
    version = serializers.SerializerMethodField(help_text="The model version that made the prediction.")

    class Meta(VotedTextSerializer.Meta):
        fields = [*VotedTextSerializer.Meta.fields, "prediction", "version"]

    def get_prediction(self, text: Text) -> float:
        return round(self.context["view"].doubts.predictions[text.pk], 3)

    def get_version(self, text: Text) -> str:
        return str(self.context["view"].doubts.version)


class DoubtsView(DisputesView):
    """Unsettled labels that the dataset's newest model strongly disputes. Empty until one is trained."""

    serializer_class = DoubtSerializer

    @cached_property
    def doubts(self) -> Doubts:
        dataset = get_object_or_404(Dataset, name=self.kwargs["name"])
        return find_doubts(dataset, self.filter_queryset(dataset.texts.all()))

    def get_queryset(self) -> QuerySet[Text]:
        if getattr(self, "swagger_fake_view", False):
            return Text.objects.none()
        return with_votes(Text.objects.filter(pk__in=self.doubts.predictions))
