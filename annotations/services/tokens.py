"""Issuing, checking and revoking API tokens."""

import hashlib
import secrets

from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Now

from annotations.models import Action, Token, User
from annotations.services import audit
from annotations.services.users import check_active
from scoring.errors import Refusal

PREFIX_LENGTH = 10


@transaction.atomic
def issue_token(user: User) -> str:
    check_active(user)
    secret = f"rs_{secrets.token_urlsafe(32)}"
    token = Token.objects.create(user=user, digest=_digest(secret), prefix=secret[:PREFIX_LENGTH])
    audit.record(Action.TOKEN_MADE, user, str(token))
    return secret


def user_for_token(secret: str) -> User | None:
    return User.objects.filter(
        is_active=True, tokens__digest=_digest(secret), tokens__revoked_at=None
    ).first()


def find_token(user: User, start: str) -> Token:
    """One of a user's tokens, by the whole token or by the prefix that lists show."""
    token = next((token for token in user.tokens.all() if start.startswith(token.prefix)), None)
    if token is None:
        raise Refusal(f"{user} has no token that starts like that. See `readscale token {user} --list`.")
    return token


@transaction.atomic
def revoke_tokens(tokens: QuerySet[Token]) -> int:
    """Returns how many of them still worked."""
    revoked = 0
    for token in tokens.select_related("user"):
        if Token.objects.filter(pk=token.pk, revoked_at=None).update(revoked_at=Now()):
            audit.record(Action.TOKEN_REVOKED, token.user, str(token))
            revoked += 1
    return revoked


def _digest(secret: str) -> str:
    # A token has 256 random bits, so a slow password hash would add nothing.
    return hashlib.sha256(secret.encode()).hexdigest()
