"""What a lead does with a campaign."""

from dataclasses import asdict, dataclass
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.models import Campaign, Domain, Split
from annotations.services.agreement import AgreementReport, campaign_agreement
from annotations.services.campaigns import setup
from annotations.services.campaigns.copies import copy_labels
from annotations.services.campaigns.gold import pick_gold
from annotations.services.campaigns.progress import Progress, campaign_progress
from annotations.services.campaigns.texts import add_texts
from annotations.services.datasets import find_dataset
from annotations.services.users import find_user
from readscale.api.bodies import StrictSerializer, body
from readscale.api.campaigns.fields import Named, by_names, languages_field, shape


class CampaignSerializer(StrictSerializer, serializers.ModelSerializer):
    dataset = Named(find_dataset)
    raters = serializers.ListField(child=Named(find_user), required=False, max_length=1000, write_only=True)
    rater_languages = serializers.DictField(
        child=languages_field(),
        required=False,
        write_only=True,
        help_text="By name, the languages of those raters who do not read all.",
    )
    languages = languages_field(required=False)
    splits = serializers.ListField(child=serializers.ChoiceField(Split.values), required=False, max_length=3)
    domains = serializers.SlugRelatedField(
        slug_field="name", many=True, required=False, queryset=Domain.objects.all()
    )
    labels_scale = serializers.CharField(
        source="dataset.scale",
        read_only=True,
        help_text="Comparisons become labels on `ease`, ratings on `cefr`. Otherwise see copy-labels/.",
    )

    class Meta:
        model = Campaign
        exclude = ["id", "ordered_after"]

    def to_representation(self, campaign: Campaign) -> dict[str, Any]:
        raters = [member.rater.username for member in campaign.members.all()]
        return {**super().to_representation(campaign), "raters": raters}

    def create(self, given: dict[str, Any]) -> Campaign:
        languages = {find_user(name): codes for name, codes in given.pop("rater_languages", {}).items()}
        raters = dict.fromkeys(given.pop("raters", []), ()) | languages
        domains = given.pop("domains", [])
        return setup.create_campaign(Campaign(**given), raters, domains)


class CampaignChangeSerializer(StrictSerializer, serializers.ModelSerializer):
    class Meta:
        model = Campaign
        fields = setup.CHANGEABLE


class PickGoldSerializer(StrictSerializer):
    per_language = serializers.IntegerField(min_value=1, max_value=1000)


class CopyLabelsSerializer(StrictSerializer):
    dataset = serializers.CharField(max_length=100, help_text="The new dataset's name.")


@dataclass
class Added:
    added: int


class CampaignViewSet(viewsets.ModelViewSet):
    """A new campaign is open at once. Patch `state` to pause, close or reopen it."""

    queryset = Campaign.objects.select_related("dataset").prefetch_related("domains", "members__rater")
    serializer_class = CampaignSerializer
    filterset_class = by_names(dataset="dataset__name", mode="mode", state="state")
    lookup_field = "name"
    http_method_names = ["get", "post", "patch", "delete", "head", "options"]

    @extend_schema(request=CampaignChangeSerializer)
    def partial_update(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        campaign = setup.change_campaign(self.get_object(), **body(CampaignChangeSerializer, request))
        return Response(CampaignSerializer(campaign).data)

    def perform_destroy(self, campaign: Campaign) -> None:
        setup.delete_campaign(campaign)

    @extend_schema(responses=shape(Progress))
    @action(["get"], detail=True)
    def progress(self, request: Request, name: str) -> Response:
        """How far each language has come, and what holds the campaign up."""
        return Response(asdict(campaign_progress(self.get_object())))

    @extend_schema(responses=shape(AgreementReport))
    @action(["get"], detail=True)
    def agreement(self, request: Request, name: str) -> Response:
        """Agreement of the answers given in this campaign. The dataset's has the raters' severity too."""
        return Response(asdict(campaign_agreement(self.get_object())))

    @extend_schema(request=None, responses=shape(Added))
    @action(["post"], detail=True, url_path="add-texts")
    def add_texts(self, request: Request, name: str) -> Response:
        """Queue the texts that match the campaign's filter and were imported after it began."""
        return Response({"added": add_texts(self.get_object())})

    @extend_schema(request=PickGoldSerializer, responses=shape(Added))
    @action(["post"], detail=True, url_path="pick-gold")
    def pick_gold(self, request: Request, name: str) -> Response:
        """Make gold of labelled texts, spread from the easiest to the hardest."""
        return Response({"added": pick_gold(self.get_object(), **body(PickGoldSerializer, request))})

    @extend_schema(request=CopyLabelsSerializer, responses={201: CopyLabelsSerializer})
    @action(["post"], detail=True, url_path="copy-labels")
    def copy_labels(self, request: Request, name: str) -> Response:
        """Make a dataset on the campaign's scale, labelled with the present consensus."""
        dataset = copy_labels(self.get_object(), body(CopyLabelsSerializer, request)["dataset"])
        return Response({"dataset": dataset.name}, status=201)
