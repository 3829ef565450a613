"""A campaign's raters, and their invitations."""

from dataclasses import asdict, dataclass
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.models import Member
from annotations.services.campaigns.invitations import invite, new_link
from annotations.services.campaigns.members import change_member
from annotations.services.campaigns.progress import RaterProgress, member_progress
from readscale.api.bodies import StrictSerializer, body
from readscale.api.campaigns.fields import ID, Named, by_names, find_campaign, languages_field, shape


class MemberSerializer(StrictSerializer, serializers.ModelSerializer):
    campaign = Named(find_campaign)
    rater = serializers.CharField(max_length=150, help_text="A name that is unknown gets a new account.")
    languages = languages_field(required=False, help_text="Empty for all.")

    class Meta:
        model = Member
        fields = ["id", "campaign", "rater", "languages", "active", "qualified"]
        read_only_fields = ["active", "qualified"]
        validators: list[Any] = []


class InvitedMemberSerializer(MemberSerializer):
    link = serializers.URLField(allow_null=True, help_text="Shown only here. Null if they have a password.")

    class Meta(MemberSerializer.Meta):
        fields = [*MemberSerializer.Meta.fields, "link"]


class MemberChangeSerializer(StrictSerializer, serializers.ModelSerializer):
    languages = languages_field(required=False)

    class Meta:
        model = Member
        fields = ["languages", "active", "qualified"]


@dataclass
class Link:
    link: str


class MemberViewSet(viewsets.ReadOnlyModelViewSet):
    """Who rates in which campaign. A member is made inactive and never deleted, so that their work stays."""

    queryset = Member.objects.select_related("campaign", "rater")
    serializer_class = MemberSerializer
    filterset_class = by_names(campaign="campaign__name", rater="rater__username")
    lookup_value_regex = ID

    @extend_schema(responses={201: InvitedMemberSerializer})
    def create(self, request: Request) -> Response:
        """Add a rater. One who has no password gets a one-time link to choose it."""
        given = body(MemberSerializer, request)
        origin = request.build_absolute_uri("/")
        member, link = invite(given["campaign"], given["rater"], given.get("languages", []), origin)
        return Response({**MemberSerializer(member).data, "link": link}, status=201)

    @extend_schema(request=MemberChangeSerializer)
    def partial_update(self, request: Request, pk: str) -> Response:
        member = change_member(self.get_object(), **body(MemberChangeSerializer, request))
        return Response(MemberSerializer(member).data)

    @extend_schema(responses=shape(RaterProgress))
    @action(["get"], detail=True)
    def progress(self, request: Request, pk: str) -> Response:
        """The rater's status, pace and result on gold texts."""
        return Response(asdict(member_progress(self.get_object())))

    @extend_schema(request=None, responses=shape(Link))
    @action(["post"], detail=True)
    def link(self, request: Request, pk: str) -> Response:
        """A new one-time link, for a rater who has lost theirs or forgotten their password."""
        return Response({"link": new_link(self.get_object().rater, request.build_absolute_uri("/"))})
