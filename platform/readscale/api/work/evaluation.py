from drf_spectacular.utils import OpenApiExample, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotations.services.datasets import find_dataset
from readscale.api.bodies import JSONParser, StrictSerializer
from readscale.api.permissions import caller
from readscale.api.work.job_answers import JobSerializer, accepted
from readscale.api.work.recipes import KindOptionsSerializer, read_options
from scoring.evaluation.plans import SPLIT_HELP, SPLITS, STUDIES, TRAIN_ON_HELP, Plan, usual_split
from workers.services import evaluation


class EvaluationSerializer(StrictSerializer):
    model = serializers.CharField(max_length=200, help_text="A model's `name`, or `name@version`.")
    dataset = serializers.CharField(max_length=100)
    split = serializers.ChoiceField(SPLITS, default="test")
    against = serializers.CharField(
        default=None, allow_null=True, max_length=200, help_text="A second model, for a paired comparison."
    )


class StudySerializer(KindOptionsSerializer):
    study = serializers.ChoiceField(list(STUDIES))
    dataset = serializers.CharField(max_length=100)
    split = serializers.ChoiceField(SPLITS, required=False, help_text=SPLIT_HELP)
    train_on = serializers.CharField(default=None, allow_null=True, max_length=100, help_text=TRAIN_ON_HELP)
    hold_out = serializers.ListField(
        child=serializers.ListField(child=serializers.CharField(max_length=200), allow_empty=False),
        default=list,
        help_text="Sets of domains to hold out together. Without it, each domain in turn.",
    )
    sources = serializers.ListField(
        child=serializers.CharField(max_length=8),
        default=list,
        help_text="Languages to train on, one at a time. Without it, each in turn.",
    )


class EvaluationView(APIView):
    parser_classes = [JSONParser]

    @extend_schema(
        request=EvaluationSerializer,
        responses={202: JobSerializer},
        examples=[OpenApiExample("A model", {"model": "fast", "dataset": "readme"}, request_only=True)],
    )
    def post(self, request: Request) -> Response:
        """Compare a model's scores with a dataset's labels. The job's `outcome` will be the report."""
        serializer = EvaluationSerializer(data=request.data)
        serializer.is_valid(raise_exception=True)
        body = serializer.validated_data
        job = evaluation.start_evaluation(
            body["model"],
            find_dataset(body["dataset"]),
            body["split"],
            against=body["against"],
            owner=caller(request),
        )
        return accepted(job, request)


class StudyView(APIView):
    parser_classes = [JSONParser]

    @extend_schema(
        request=StudySerializer,
        responses={202: JobSerializer},
        examples=[
            OpenApiExample(
                "A curve", {"study": "curve", "kind": "embedding-svm", "dataset": "readme"}, request_only=True
            )
        ],
    )
    def post(self, request: Request) -> Response:
        """Measure a learning curve, held-out domains or transfer. The job's `outcome` will be the report."""
        serializer = StudySerializer(data=request.data)
        serializer.is_valid(raise_exception=True)
        body = serializer.validated_data
        split = body.get("split") or usual_split(body["study"])
        job = evaluation.start_study(
            Plan(body["study"], body["kind"], split, body["hold_out"], body["sources"]),
            find_dataset(body["dataset"]),
            read_options(body),
            train_on=find_dataset(body["train_on"]) if body["train_on"] else None,
            owner=caller(request),
        )
        return accepted(job, request)
