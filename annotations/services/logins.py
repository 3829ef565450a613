"""Locking a name out after failed logins. django-axes counts them, under the keys that are made here.

Behind a proxy everyone has one address, so a stranger's guesses would lock the owner of a name out. A browser
in which the owner has logged in therefore holds a signed cookie, and its failures are counted apart.
"""

from datetime import timedelta
from typing import Any

from axes.models import AccessAttempt
from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet, Sum
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import salted_hmac

from annotations.models import Action, User
from annotations.services import audit

KNOWN = " in a known browser"
REMEMBERED_FOR = timedelta(days=365)


def attempt_key(request: HttpRequest, credentials: dict[str, Any]) -> str:
    name = credentials["username"]
    user = User.objects.filter(username=name).first()
    if user is None:
        # It may be a password. It locks as a real name does, under a digest too short to confirm a guess.
        return f"unknown name {salted_hmac('login', name, algorithm='sha256').hexdigest()[:5]}"
    return name + KNOWN if request.get_signed_cookie(_cookie(user), None, max_age=REMEMBERED_FOR) else name


def address(request: HttpRequest) -> str:
    """A request that came through a Unix socket has none, and would never be counted."""
    return request.META.get("REMOTE_ADDR") or "127.0.0.1"


def describe(key: str, address: str, *_: object) -> str:
    """For the server's log."""
    return f"{key} from {address}"


def remember_browser(response: HttpResponse, user: User) -> None:
    response.set_signed_cookie(
        _cookie(user),
        "known",
        max_age=REMEMBERED_FOR,
        path=reverse("admin:login"),
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )


def with_lockouts(users: QuerySet[User]) -> QuerySet[User]:
    """Adds `locked_out`, which is true where any address or browser is."""
    recent = AccessAttempt.objects.filter(attempt_time__gte=timezone.now() - settings.AXES_COOLOFF_TIME)
    counts = recent.values("username", "ip_address").annotate(failures=Sum("failures_since_start"))
    locked = counts.filter(failures__gte=settings.AXES_FAILURE_LIMIT)
    names = [str(row["username"]).removesuffix(KNOWN) for row in locked]
    return users.annotate(locked_out=Q(username__in=names))


@transaction.atomic
def unlock(user: User) -> None:
    """Forget the user's failed logins."""
    if AccessAttempt.objects.filter(username__in=[user.username, user.username + KNOWN]).delete()[0]:
        audit.record(Action.USER_UNLOCKED, user)


def _cookie(user: User) -> str:
    return f"browser-{user.pk}"
