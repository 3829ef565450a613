"""The intervals of the job protocol."""

from datetime import timedelta

from django.db.models import Expression, Value
from django.db.models.functions import Now

HEARTBEAT_SECONDS = 5
TICK_SECONDS = 5
LEASE_SECONDS = 25
"""A worker that is silent for this long counts as dead."""

REDIS_TIMEOUTS = {"socket_timeout": 2, "socket_connect_timeout": 2}
"""Without them, a frozen Redis would hold its caller for good."""


def from_now(seconds: float) -> Expression:
    """A time on the database's clock, which all hosts share."""
    return Now() + Value(timedelta(seconds=seconds))
