"""One-time links with which raters choose their own passwords."""

import secrets
from collections.abc import Iterable
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import salted_hmac

from annotations.models import Action, Campaign, Door, Invitation, Member, Role, User
from annotations.services import audit
from annotations.services.campaigns.members import add_member
from annotations.services.users import add_user, set_password
from scoring.errors import Refusal

VALID_FOR = timedelta(days=7)


@transaction.atomic
def invite(campaign: Campaign, name: str, languages: Iterable[str], origin: str) -> tuple[Member, str | None]:
    """Add a rater, with a new account if need be. There is a link only if they have no password yet."""
    rater = User.objects.filter(username=User.normalize_username(name)).first() or _new_rater(name)
    member = add_member(campaign, rater, languages)
    can_log_in = rater.role == Role.ADMIN or (rater.password and rater.has_usable_password())
    return member, None if can_log_in else new_link(rater, origin)


def _new_rater(name: str) -> User:
    rater, _ = add_user(name, Role.ANNOTATOR)
    rater.set_unusable_password()
    rater.save(update_fields=["password"])
    return rater


@transaction.atomic
def new_link(rater: User, origin: str) -> str:
    """Replace the rater's link. It starts with the public address, or with `origin` if none is set."""
    if rater.role != Role.ANNOTATOR or not rater.is_active:
        raise Refusal(f"Links are only for active annotators. Set the password of {rater} under Users.")
    secret = secrets.token_urlsafe(32)
    fresh = {"digest": _digest(secret), "expires_at": timezone.now() + VALID_FOR}
    Invitation.objects.update_or_create(rater=rater, defaults=fresh)
    audit.record(Action.INVITATION_MADE, rater)
    return (settings.READSCALE_PUBLIC_URL or origin.rstrip("/")) + reverse("admin:invitation", args=[secret])


def invited_rater(secret: str) -> User | None:
    invitation = _valid(secret).select_related("rater").first()
    return invitation.rater if invitation else None


@transaction.atomic
def accept_invitation(secret: str, password: str) -> User:
    rater = invited_rater(secret)
    # Of two requests with one link, only one deletes the row.
    if rater is None or not _valid(secret).delete()[0]:
        raise Refusal("This link has been used or has expired. Ask for a new one.")
    with audit.acting(Door.SITE, lambda: rater):
        set_password(rater, password)
    return rater


def _valid(secret: str) -> QuerySet[Invitation]:
    return Invitation.objects.filter(
        digest=_digest(secret),
        expires_at__gt=timezone.now(),
        rater__is_active=True,
        rater__role=Role.ANNOTATOR,
    )


def _digest(secret: str) -> str:
    return salted_hmac("invitation", secret, algorithm="sha256").hexdigest()
