"""Why a model cannot score. The cause may name the server's folders or addresses, so only admins get it."""

from collections.abc import Iterator
from contextlib import contextmanager

from annotations.models import Role
from scoring.errors import CAUSE, Discreet, Refusal


def told_to(user: object, message: str) -> str:
    if getattr(user, "role", None) == Role.ADMIN or CAUSE not in message:
        return message
    return f"{message.partition(CAUSE)[0]} Ask an admin, who is shown the cause."


@contextmanager
def scoring_with(model: str) -> Iterator[None]:
    """A model flags a bad text, so whatever it refuses is the server's own trouble."""
    try:
        yield
    except Discreet:
        raise
    except Refusal as refusal:
        raise Discreet(
            f"The model {model} cannot score on this server just now.{CAUSE}{refusal}"
        ) from refusal
