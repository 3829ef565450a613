"""All that a rater can call."""

from dataclasses import asdict

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers, views
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.models import Member
from annotations.services.campaigns import answers
from annotations.services.campaigns.dealing import Lease, NotYours, next_assignment
from annotations.services.campaigns.members import memberships
from annotations.services.campaigns.submissions import AnswersSerializer
from readscale.api.bodies import StrictSerializer, body
from readscale.api.campaigns.fields import languages_field, shape
from readscale.api.permissions import IsRater, caller


class WorkSerializer(serializers.Serializer):
    name = serializers.CharField(source="campaign.name")
    mode = serializers.CharField(source="campaign.mode")
    state = serializers.CharField(source="campaign.state")
    guidelines = serializers.CharField(source="campaign.guidelines")
    languages = languages_field(help_text="Empty for all.")


class SubmissionSerializer(StrictSerializer, AnswersSerializer):
    """Each of the assignment's texts is rated or skipped. A pair needs only `easier`."""


class SkipReasonSerializer(StrictSerializer):
    reason = serializers.CharField(max_length=500)


class WorkView(generics.ListAPIView):
    """The open and paused campaigns in which the caller rates."""

    permission_classes = [IsRater]
    serializer_class = WorkSerializer
    filter_backends = []

    def get_queryset(self) -> QuerySet[Member]:
        return memberships(caller(self.request))


class RaterView(views.APIView):
    permission_classes = [IsRater]

    def handle_exception(self, error: Exception) -> Response:
        return super().handle_exception(NotFound(str(error)) if isinstance(error, NotYours) else error)


class NextView(RaterView):
    @extend_schema(request=None, responses={200: shape(Lease), 204: None})
    def post(self, request: Request, name: str) -> Response:
        """Lease the caller's next texts: the same ones until they are answered. 204 when nothing is left."""
        lease = next_assignment(caller(request), name)
        return Response(asdict(lease)) if lease else Response(status=204)


class SubmitView(RaterView):
    @extend_schema(request=SubmissionSerializer, responses=shape(answers.Receipt))
    def post(self, request: Request, id: int) -> Response:
        """Answer an assignment. Sending the same again is safe, and sending something else is a revision."""
        return Response(asdict(answers.submit(caller(request), id, body(SubmissionSerializer, request))))


class SkipView(RaterView):
    @extend_schema(request=SkipReasonSerializer, responses=shape(answers.Receipt))
    def post(self, request: Request, id: int) -> Response:
        """Pass the whole assignment on to other raters."""
        return Response(asdict(answers.skip(caller(request), id, **body(SkipReasonSerializer, request))))


class UndoView(RaterView):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, id: int) -> Response:
        """Withdraw the answers. The assignment is the caller's next one again."""
        answers.undo(caller(request), id)
        return Response(status=204)
