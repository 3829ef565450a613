from typing import Any, TypedDict

import django_filters
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.models import Role, Token, User
from annotations.services import logins, tokens, users
from readscale.api.bodies import StrictSerializer, answers, body


class UserSerializer(StrictSerializer, serializers.ModelSerializer):
    locked_out = serializers.BooleanField(read_only=True, help_text="After too many failed logins.")

    class Meta:
        model = User
        fields = [
            *("id", "username", "role", "is_active", "first_name", "last_name", "email"),
            *("last_login", "locked_out"),
        ]
        read_only_fields = ["last_login"]

    def update(self, user: User, changes: dict[str, Any]) -> User:
        for name, value in changes.items():
            setattr(user, name, value)
        users.save_user(user)
        return user


class NewUserSerializer(StrictSerializer):
    username = serializers.CharField()
    role = serializers.ChoiceField(Role.choices)


class Credentials(TypedDict):
    username: str
    password: str | None


class UserViewSet(mixins.UpdateModelMixin, viewsets.ReadOnlyModelViewSet):
    """Users are deactivated (`is_active`) and never deleted, so that their ratings stay."""

    queryset = User.objects.all()
    serializer_class = UserSerializer
    filterset_fields = ["role", "is_active"]
    lookup_field = "username"
    lookup_value_regex = "[^/]+"

    def get_queryset(self) -> QuerySet[User]:
        return logins.with_lockouts(super().get_queryset())

    @extend_schema(request=NewUserSerializer, responses=answers(Credentials, 201))
    def create(self, request: Request) -> Response:
        """Add a user. The random password is shown only here; a client has none."""
        given = body(NewUserSerializer, request)
        user, password = users.add_user(given["username"], given["role"])
        return Response(Credentials(username=user.username, password=password), status=201)

    @extend_schema(request=None, responses=answers(Credentials))
    @action(["post"], detail=True, url_path="reset-password")
    def reset_password(self, request: Request, username: str) -> Response:
        """Give a user a new random password, and log them out."""
        user = self.get_object()
        return Response(Credentials(username=user.username, password=users.reset_password(user)))

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def unlock(self, request: Request, username: str) -> Response:
        """Forget a user's failed logins, which ends a lockout."""
        logins.unlock(self.get_object())
        return Response(UserSerializer(self.get_object()).data)


class TokenSerializer(StrictSerializer, serializers.ModelSerializer):
    user = serializers.CharField(help_text="A user's name.")

    class Meta:
        model = Token
        fields = ["id", "user", "prefix", "created_at", "revoked_at"]
        read_only_fields = ["revoked_at"]


class NewToken(TypedDict):
    id: int
    token: str


class TokenFilter(django_filters.FilterSet):
    user = django_filters.CharFilter("user__username")


class TokenViewSet(viewsets.ReadOnlyModelViewSet):
    """API tokens. Only a hash and a prefix of each are stored."""

    queryset = Token.objects.select_related("user")
    serializer_class = TokenSerializer
    filterset_class = TokenFilter

    @extend_schema(responses=answers(NewToken, 201))
    def create(self, request: Request) -> Response:
        """Make a token, which is shown only here."""
        user = users.find_user(body(TokenSerializer, request)["user"])
        secret = tokens.issue_token(user)
        return Response(NewToken(id=tokens.find_token(user, secret).pk, token=secret), status=201)

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def revoke(self, request: Request, pk: str) -> Response:
        """Stop a token from working, for good."""
        tokens.revoke_tokens(Token.objects.filter(pk=self.get_object().pk))
        return Response(TokenSerializer(self.get_object()).data)
