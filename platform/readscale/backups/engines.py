from types import ModuleType

from django.db import connection

from readscale.backups import postgresql, sqlite


def engine() -> ModuleType:
    """The two modules have the same functions."""
    return sqlite if connection.vendor == "sqlite" else postgresql
