from typing import Any, TypedDict

from django.db.models import QuerySet
from drf_spectacular.utils import OpenApiExample, OpenApiParameter, extend_schema, extend_schema_view
from rest_framework import mixins, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.exceptions import APIException, NotFound
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from annotations.services.datasets import find_dataset
from readscale.api.bodies import JSONParser, answers, body
from readscale.api.pagination import NewestFirst
from readscale.api.permissions import IsClient, caller
from readscale.api.work.job_answers import JobSerializer, accepted
from readscale.api.work.scores import ScoreSerializer, TextsField
from workers.models import DEVICE_HELP, Device, Job, Kind
from workers.services import lifecycle, queues, scores
from workers.services.jobs import Conflict, delete_job, expiry_notice, jobs_for

RESULTS_PER_PAGE = 1000


class Expired(APIException):
    status_code = 410


class NewJobSerializer(ScoreSerializer):
    kind = serializers.ChoiceField(
        [Kind.SCORE.value],
        error_messages={
            "required": 'This field is missing. Add "kind": "score".',
            "invalid_choice": 'Use "score". Training and evaluation are started at routes of their own.',
        },
    )
    texts = TextsField(required=False)
    dataset = serializers.CharField(
        required=False, max_length=100, help_text="Its name, in place of `texts`."
    )
    device = serializers.ChoiceField(Device.choices, default=Device.AUTO.value, help_text=DEVICE_HELP)

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        if ("texts" in given) == ("dataset" in given):
            raise serializers.ValidationError(
                "A job needs exactly one of `texts` (a list of strings) and `dataset` (a name)."
            )
        return given


class ResultRangeSerializer(serializers.Serializer):
    offset = serializers.IntegerField(default=0, min_value=0, max_value=2**30)
    page_size = serializers.IntegerField(
        default=RESULTS_PER_PAGE, min_value=1, help_text="At most 1000 are sent."
    )


class ResultPage(TypedDict):
    state: str
    count: int
    next: str | None
    results: list[scores.JobResult]


@extend_schema_view(
    destroy=extend_schema(description="Delete a job with its texts and results. One that is running stops.")
)
class JobViewSet(mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet):
    """Background jobs. A client sees only its own."""

    permission_classes = [IsClient]
    parser_classes = [JSONParser]
    serializer_class = JobSerializer
    pagination_class = NewestFirst
    filterset_fields = ["state", "kind"]
    queryset = Job.objects.none()

    def get_queryset(self) -> QuerySet[Job]:
        return jobs_for(caller(self.request))

    def perform_destroy(self, job: Job) -> None:
        delete_job(job)

    @extend_schema(
        request=NewJobSerializer,
        responses={202: JobSerializer},
        parameters=[
            OpenApiParameter(
                "Idempotency-Key",
                location=OpenApiParameter.HEADER,
                description="Sending the same key and body again gives the same job.",
            )
        ],
        examples=[OpenApiExample("Texts", {"kind": "score", "texts": ["The dog slept."]}, request_only=True)],
    )
    def create(self, request: Request) -> Response:
        """Score some texts or a dataset in the background."""
        given = body(NewJobSerializer, request)
        job = scores.start_job(
            given.get("texts") or find_dataset(given["dataset"], caller(request)),
            owner=caller(request),
            model=given["model"],
            language=given["language"],
            transliterated=given["transliterated"],
            device=given["device"],
            key=request.headers.get("Idempotency-Key", ""),
        )
        return accepted(job, request)

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def cancel(self, request: Request, pk: str) -> Response:
        """Stop a job, keeping the results that it has. A finished job stays as it is."""
        job = self.get_object()
        lifecycle.cancel(job)
        return Response(self.get_serializer(job).data)

    @extend_schema(parameters=[ResultRangeSerializer], responses=answers(ResultPage))
    @action(["get"], detail=True, filter_backends=[], pagination_class=None)
    def results(self, request: Request, pk: str) -> Response:
        """A finished job's results, in input order. A failed or cancelled job has only its first ones.

        Answers 409 until the job has finished, and 410 once its results have expired.
        """
        job = self.get_object()
        if job.kind != Kind.SCORE:
            raise NotFound(
                f"Only a scoring job has results. What job {job.pk} found is the `outcome` of "
                f"GET /api/v1/jobs/{job.pk}/."
            )
        if job.expired:
            raise Expired(expiry_notice(job))
        if not job.finished:
            advice = queues.notice(job, queues.live_workers())
            advice = advice or f"Poll GET /api/v1/jobs/{job.pk}/ until it has finished."
            raise Conflict(f"Job {job.pk} is still {job.state}. {advice}")
        wanted = ResultRangeSerializer(data=request.query_params)
        wanted.is_valid(raise_exception=True)
        start = wanted.validated_data["offset"]
        end = start + min(wanted.validated_data["page_size"], RESULTS_PER_PAGE)
        count = scores.scored_count(job)
        following = replace_query_param(request.build_absolute_uri(), "offset", end) if end < count else None
        results = scores.read_results(job, start, end)
        return Response(ResultPage(state=job.state, count=count, next=following, results=results))
