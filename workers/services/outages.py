"""Failures that are no fault of a job or a caller, and that pass."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import InterfaceError, InternalError, OperationalError, connection

logger = logging.getLogger(__name__)

OUTAGES = (OperationalError, InterfaceError, InternalError)
# The system's words, which PostgreSQL and libraries in other languages pass on, and SQLite's.
_FULL_DISK = (
    *("No space left on device", "quota exceeded", "File too large", "not enough space on the disk"),
    *("disk is full", "disk I/O error"),
)


@contextmanager
def surviving_outages(errors: tuple[type[Exception], ...] = OUTAGES) -> Iterator[None]:
    """Give up one step when the database is locked, full or away."""
    try:
        yield
    except errors as error:
        logger.warning("The database is busy or away, so work waits: %s", error)
        connection.close()


def is_full_disk(error: BaseException | None) -> bool:
    return error is not None and (
        any(words in str(error) for words in _FULL_DISK) or is_full_disk(error.__cause__)
    )
