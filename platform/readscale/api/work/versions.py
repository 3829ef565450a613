import django_filters
from django.http import FileResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiExample, OpenApiParameter, extend_schema, extend_schema_serializer
from rest_framework import mixins, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.services.datasets import find_dataset
from readscale.api.bodies import FileNegotiation, StrictSerializer, answers, body
from readscale.api.campaigns.fields import ID
from readscale.api.pagination import NewestFirst
from readscale.api.permissions import IsAdmin, IsClient, caller
from readscale.api.work.job_answers import JobSerializer, accepted
from readscale.api.work.recipes import RecipeSerializer, read_recipe
from scoring.errors import Refusal
from workers.models import ModelVersion, Promotion
from workers.services import defaults, downloads, pruning, training, versions
from workers.services.versions import ListedModel


@extend_schema_serializer(many=False)
class ModelListSerializer(serializers.Serializer):
    next = serializers.URLField(allow_null=True, help_text="Always null: the list has one page.")
    results = serializers.SerializerMethodField()

    def get_results(self, page: object) -> list[ListedModel]:
        return versions.list_models()


class TrainingSerializer(RecipeSerializer):
    dataset = serializers.CharField(max_length=100)


class DefaultSerializer(StrictSerializer):
    force = serializers.BooleanField(default=False, help_text="Overrule the gate.")


class PruningSerializer(StrictSerializer):
    keep = serializers.IntegerField(
        default=pruning.KEPT, min_value=0, max_value=10**6, help_text="How many of the newest versions stay."
    )


NAME = OpenApiParameter("name", location=OpenApiParameter.PATH)


class ModelViewSet(viewsets.ViewSet):
    """The built-in and trained models."""

    permission_classes = [IsClient]
    lookup_field = "name"

    @extend_schema(operation_id="models_list", responses=ModelListSerializer)
    def list(self, request: Request) -> Response:
        return Response(ModelListSerializer({"next": None}).data)

    @extend_schema(parameters=[NAME], responses=answers(ListedModel))
    def retrieve(self, request: Request, name: str) -> Response:
        return Response(_found(name))

    @extend_schema(
        parameters=[NAME],
        request=TrainingSerializer,
        responses={202: JobSerializer},
        examples=[
            OpenApiExample("A correction", {"kind": "embedding-svm", "dataset": "pilot"}, request_only=True)
        ],
    )
    @action(["post"], detail=True, permission_classes=[IsAdmin])
    def train(self, request: Request, name: str) -> Response:
        """Train a new model or a new version. The job's `outcome` gives the gate's decision."""
        given = body(TrainingSerializer, request)
        job = training.start_training(
            name, find_dataset(given["dataset"]), read_recipe(given), caller(request)
        )
        return accepted(job, request)

    @extend_schema(parameters=[NAME], request=None, responses={202: JobSerializer})
    @action(["post"], detail=True, permission_classes=[IsAdmin])
    def retrain(self, request: Request, name: str) -> Response:
        """Train as the live version was trained, on today's labels."""
        if request.data:
            raise Refusal(
                f"This call takes no body. Send other options to POST /api/v1/models/{name}/train/."
            )
        return accepted(training.retrain(_found(name)["name"], caller(request)), request)

    @extend_schema(
        parameters=[NAME], request=DefaultSerializer, responses={**answers(ListedModel), 202: JobSerializer}
    )
    @action(["post"], detail=True, url_path="make-default", permission_classes=[IsAdmin])
    def make_default(self, request: Request, name: str) -> Response:
        """Use this model for every caller who names none, if it passes the gate. If not, answers 409."""
        force = body(DefaultSerializer, request)["force"]
        job = defaults.propose_default(_found(name)["name"], caller(request), force=force)
        return accepted(job, request) if job else Response(_found(name))

    @extend_schema(parameters=[NAME], request=PruningSerializer, responses=answers(pruning.Pruned))
    @action(["post"], detail=True, permission_classes=[IsAdmin])
    def prune(self, request: Request, name: str) -> Response:
        """Delete the files of old versions, but for those in use."""
        return Response(pruning.prune_model(_found(name)["name"], body(PruningSerializer, request)["keep"]))


def _found(name: str) -> ListedModel:
    try:
        return versions.find_model(name)
    except Refusal as refusal:
        raise NotFound(str(refusal)) from None


class VersionSerializer(serializers.ModelSerializer):
    model = serializers.CharField()

    class Meta:
        model = ModelVersion
        fields = ["id", "model", "number", "live", "created_at", "pruned_at", "manifest", "training", "gate"]
        read_only_fields = fields


class VersionFilter(django_filters.FilterSet):
    model = django_filters.CharFilter("model__name")
    live = django_filters.BooleanFilter()


class VersionViewSet(viewsets.ReadOnlyModelViewSet):
    """The versions of trained models."""

    queryset = ModelVersion.objects.select_related("model")
    serializer_class = VersionSerializer
    filterset_class = VersionFilter
    lookup_value_regex = ID

    @extend_schema(request=None)
    @action(["post"], detail=True, url_path="make-live")
    def make_live(self, request: Request, pk: str) -> Response:
        """Make the model's name mean this version. Jobs that were already accepted keep theirs."""
        version = self.get_object()
        versions.make_live(version, caller(request))
        return Response(VersionSerializer(version).data)

    @extend_schema(request=None)
    @action(["post"], detail=True, url_path="roll-back")
    def roll_back(self, request: Request, pk: str) -> Response:
        """Go back from this live version to the one that it replaced, which is the answer."""
        return Response(VersionSerializer(versions.roll_back(self.get_object(), caller(request))).data)

    @extend_schema(request=None, responses={202: JobSerializer})
    @action(["post"], detail=True)
    def repeat(self, request: Request, pk: str) -> Response:
        """Train a new version from this one's snapshot."""
        return accepted(training.repeat(self.get_object(), caller(request)), request)

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def prune(self, request: Request, pk: str) -> Response:
        """Delete its files. Answers 409 while it is in use."""
        version = self.get_object()
        pruning.prune(version)
        return Response(VersionSerializer(version).data)

    @extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY})
    @action(["get"], detail=True, content_negotiation_class=FileNegotiation)
    def export(self, request: Request, pk: str) -> FileResponse:
        """Its folder, for `readscale score --model PATH` on another machine."""
        return downloads.zipped_version(self.get_object())

    @extend_schema(responses={(200, "application/jsonl"): OpenApiTypes.BINARY})
    @action(["get"], detail=True, content_negotiation_class=FileNegotiation)
    def snapshot(self, request: Request, pk: str) -> FileResponse:
        """The texts, labels, weights, splits and folds of its training, a line for each text."""
        return downloads.snapshot_file(self.get_object())


class PromotionSerializer(serializers.ModelSerializer):
    by = serializers.CharField(allow_null=True)

    class Meta:
        model = Promotion
        fields = ["id", "action", "model", "version", "previous", "by", "reason", "created_at"]


class PromotionViewSet(mixins.ListModelMixin, viewsets.GenericViewSet):
    """Every promotion, rollback and change of the default model, newest first."""

    queryset = Promotion.objects.select_related("by")
    serializer_class = PromotionSerializer
    pagination_class = NewestFirst
    filterset_fields = ["model", "action"]
