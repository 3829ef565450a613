from drf_spectacular.utils import OpenApiExample, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotations.services.datasets import find_dataset
from readscale.api.bodies import JSONParser, StrictSerializer, body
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
        given = body(EvaluationSerializer, request)
        job = evaluation.start_evaluation(
            given["model"],
            find_dataset(given["dataset"]),
            given["split"],
            against=given["against"],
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
        given = body(StudySerializer, request)
        split = given.get("split") or usual_split(given["study"])
        job = evaluation.start_study(
            Plan(given["study"], given["kind"], split, given["hold_out"], given["sources"]),
            find_dataset(given["dataset"]),
            read_options(given),
            train_on=find_dataset(given["train_on"]) if given["train_on"] else None,
            owner=caller(request),
        )
        return accepted(job, request)
