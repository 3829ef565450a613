"""Adding users, and changing what they may do."""

import secrets

from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet

from annotations.models import Action, Invitation, Role, User
from annotations.services import audit, logins
from scoring.errors import Refusal


def find_user(name: str) -> User:
    user = User.objects.filter(username=_checked(name)).first()
    if user is None:
        raise Refusal(f"There is no user named {name!r}. See `readscale user list`, or add one first.")
    return user


@transaction.atomic
def add_user(name: str, role: str) -> tuple[User, str | None]:
    """A new user and their random password. A client only uses tokens, and gets none.

    A rater who is known only from imported ratings gets the account that holds them.
    """
    name = _checked(name)
    user = _imported_raters().filter(username=name).first() if role != Role.CLIENT else None
    if user is None and (taken := User.objects.filter(username__iexact=name).first()):
        raise Refusal(
            f"There is already a user named {taken.username!r}. Choose another name, "
            f"or give them a new password with `readscale user password {taken.username}`."
        )
    password = None if role == Role.CLIENT else _random_password()
    user = user or User(username=name)
    user.role, user.is_active = role, True
    user.set_password(password)
    save_user(user)
    return user, password


@transaction.atomic
def save_user(user: User) -> None:
    """Store a new or changed user, and record what that changes in who may do what."""
    check_an_admin_remains(user, role=user.role, active=user.is_active)
    before = User.objects.filter(pk=user.pk).first()
    user.save()
    if before is None:
        audit.record(Action.USER_ADDED, user, f"As {user.role}.")
        return
    if before.username != user.username:
        audit.record(Action.USER_RENAMED, user, f"From {before}.")
    if before.role != user.role:
        audit.record(Action.ROLE_CHANGED, user, f"From {before.role} to {user.role}.")
    if before.is_active != user.is_active:
        action = Action.USER_ACTIVATED if user.is_active else Action.USER_DEACTIVATED
        audit.record(action, user, f"As {user.role}.")


@transaction.atomic
def set_password(user: User, password: str | None) -> None:
    """Ends the user's sessions, and any invitation or lockout. With None they cannot log in."""
    user.set_password(password)
    user.save(update_fields=["password"])
    Invitation.objects.filter(rater=user).delete()
    audit.record(Action.PASSWORD_CHANGED, user, "" if password else "To none.")
    logins.unlock(user)


def reset_password(user: User) -> str:
    """Give a user a new random password."""
    if user.role == Role.CLIENT:
        raise Refusal(f"{user} is a client, and clients do not log in. Run `readscale token {user}` instead.")
    check_active(user)
    password = _random_password()
    set_password(user, password)
    return password


def needs_first_admin() -> bool:
    return not _active_admins().exists()


def add_first_admin() -> tuple[User, str | None]:
    name, number = "admin", 1
    while User.objects.filter(username__iexact=name).exists():
        number += 1
        name = f"admin{number}"
    return add_user(name, Role.ADMIN)


def check_active(user: User) -> None:
    if not user.is_active:
        raise Refusal(f"{user} is deactivated. Make them active under Users in the admin first.")


@transaction.atomic
def check_an_admin_remains(user: User, *, role: str, active: bool) -> None:
    """Refuse a change of role or a deactivation that would leave nobody to run the site."""
    # The lock lasts for the caller's transaction, so two admins cannot remove each other at once.
    admins = _active_admins().select_for_update(no_key=True).order_by("pk")
    if not (role == Role.ADMIN and active) and list(admins) == [user]:
        raise Refusal(f"{user} is the only active admin. Make another user an admin first.")


def _active_admins() -> QuerySet[User]:
    return User.objects.filter(role=Role.ADMIN, is_active=True)


def _imported_raters() -> QuerySet[User]:
    never_used = User.objects.filter(is_active=False, last_login=None, tokens=None, role=Role.ANNOTATOR)
    return never_used.filter(password__startswith=UNUSABLE_PASSWORD_PREFIX)


def _checked(name: str) -> str:
    try:
        return User._meta.get_field("username").clean(User.normalize_username(name), None)
    except ValidationError:
        raise Refusal(
            f"{name[:200]!r} cannot name a user. Use up to 150 letters, digits and @ . + - _, with no spaces."
        ) from None


def _random_password() -> str:
    # Nothing that is easily misread, and no punctuation, so that a double click selects all of it.
    return "".join(
        secrets.choice("abcdefghijkmnpqrstuvwxyzABCDEFGHJKLMNPQRSTUVWXYZ23456789") for _ in range(18)
    )
