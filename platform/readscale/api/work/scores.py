from typing import Any, TypedDict

from drf_spectacular.utils import OpenApiExample, extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from readscale.api.bodies import JSONParser, StrictSerializer, answers, body
from readscale.api.permissions import IsClient, caller
from readscale.api.work.job_answers import JobSerializer, accepted
from readscale.library import named_language
from scoring.results import Result
from workers.models import Job
from workers.services.scores import check_call_size, score_now

TEXTS_HINT = 'Send a list of one or more strings, as in "texts": ["A sentence."].'


@extend_schema_field({"type": "array", "minItems": 1, "items": {"type": "string", "nullable": True}})
class TextsField(serializers.Field):
    """Takes the list as it is. Offsets refer to the texts as sent, and the scorer flags a bad one."""

    default_error_messages = {
        "required": f"This field is missing. {TEXTS_HINT}",
        "null": f"This is null. {TEXTS_HINT}",
    }

    def to_internal_value(self, data: Any) -> list[Any]:
        if not isinstance(data, list) or not data:
            cause = "The list is empty." if data == [] else "This is not a list."
            raise serializers.ValidationError(f"{cause} {TEXTS_HINT}")
        return data


class ScoreSerializer(StrictSerializer):
    texts = TextsField()
    model = serializers.CharField(
        default=None,
        allow_null=True,
        allow_blank=True,
        max_length=200,
        help_text="A model's `name`, or `name@version`. Without it, the default model.",
    )
    language = serializers.CharField(
        default=None,
        allow_null=True,
        allow_blank=True,
        max_length=50,
        help_text="A code such as `en`, for all the texts. Without it, each text's own.",
    )
    transliterated = serializers.BooleanField(
        default=None,
        allow_null=True,
        help_text="Whether all the texts hold a transliterated word, which RSRS can allow for.",
    )

    def validate_language(self, code: str | None) -> str | None:
        return named_language(code)


class Scores(TypedDict):
    results: list[Result]


class ScoreView(APIView):
    permission_classes = [IsClient]
    parser_classes = [JSONParser]

    @extend_schema(
        request=ScoreSerializer,
        responses={**answers(Scores), 202: JobSerializer},
        examples=[
            OpenApiExample("A sentence", {"texts": ["The dog slept on the floor."]}, request_only=True)
        ],
    )
    def post(self, request: Request) -> Response:
        """Score up to 200 texts and 100,000 characters at once. Results come in the order of the texts.

        A model that runs on a worker may need more than a few seconds. Then the answer is 202 with its job.
        """
        given = body(ScoreSerializer, request)
        check_call_size(given["texts"])
        answer = score_now(**given, owner=caller(request))
        return accepted(answer, request) if isinstance(answer, Job) else Response({"results": answer})
