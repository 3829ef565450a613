"""Why a model cannot score. The cause may name the server's folders or addresses, so only admins get it."""

from collections.abc import Iterator
from contextlib import contextmanager

from annotations.models import Role
from scoring.errors import Refusal

_CAUSE = " The cause: "


def told_to(user: object, message: str) -> str:
    if getattr(user, "role", None) == Role.ADMIN or _CAUSE not in message:
        return message
    return f"{message.partition(_CAUSE)[0]} Ask an admin, who is shown the cause."


@contextmanager
def scoring_with(model: str) -> Iterator[None]:
    """A model flags a bad text, so whatever it refuses is the server's own trouble."""
    try:
        yield
    except Refusal as refusal:
        refusal.args = (f"The model {model} cannot score on this server just now.{_CAUSE}{refusal}",)
        raise
