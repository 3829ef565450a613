from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from readscale.api.bodies import JSONParser, answers, body
from readscale.api.permissions import IsClient, caller
from readscale.api.work.job_answers import JobSerializer, accepted
from readscale.api.work.scores import ScoreSerializer
from scoring import limits
from scoring.errors import Refusal
from scoring.levels import parse_level
from scoring.results import Report
from workers.models import Job
from workers.services.analysis import analyse, uploaded_text


class AnalyseSerializer(ScoreSerializer):
    texts = None  # type: ignore[assignment]
    text = serializers.CharField(required=False, allow_blank=True, trim_whitespace=False)
    file = serializers.FileField(required=False, help_text="TXT, Markdown, HTML, DOCX or PDF.")
    target = serializers.CharField(default=None, allow_null=True, help_text="A level such as `B1`.")
    job = serializers.IntegerField(
        default=None,
        allow_null=True,
        min_value=1,
        max_value=2**63 - 1,
        help_text="After a 202, send the same body again with that answer's `id` here.",
    )

    def validate_target(self, level: str | None) -> int | None:
        return parse_level(level) if level else None

    def validate(self, body: dict[str, Any]) -> dict[str, Any]:
        if ("text" in body) == ("file" in body):
            raise serializers.ValidationError("Send either `text`, or a `file` as multipart form data.")
        return body


class TextReport(Report):
    """`text` is what the offsets refer to: the text as sent, or as read from the file."""

    text: str


class AnalyseView(APIView):
    permission_classes = [IsClient]
    parser_classes = [JSONParser, MultiPartParser]

    @extend_schema(request=AnalyseSerializer, responses={**answers(TextReport), 202: JobSerializer})
    def post(self, request: Request) -> Response:
        """Show what makes one text or document of up to 100,000 characters hard.

        A model that runs on a worker may need more than a few seconds. Then the answer is 202 with its job.
        """
        given = body(AnalyseSerializer, request)
        text = uploaded_text(given.pop("file")) if "file" in given else given.pop("text")
        if len(text) > limits.CALL_CHARACTERS:
            raise Refusal(
                f"One call analyses up to {limits.CALL_CHARACTERS:,} characters, and this text has "
                f"{len(text):,}. Send it in parts, or to POST /api/v1/jobs/ for its level and sentences."
            )
        answer = analyse(text, owner=caller(request), **given)
        return accepted(answer, request) if isinstance(answer, Job) else Response({"text": text, **answer})
