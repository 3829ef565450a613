"""The intervals of the job protocol."""

from datetime import timedelta

from django.db.models import Expression, Value
from django.db.models.functions import Now

HEARTBEAT_SECONDS = 5
TICK_SECONDS = 5
LEASE_SECONDS = 25
"""A worker that is silent for this long counts as dead."""


def from_now(seconds: float) -> Expression:
    """A time on the database's clock, which all hosts share."""
    return Now() + Value(timedelta(seconds=seconds))
