"""Reading the addresses in the environment. A refusal names the variable and never repeats a password."""

import os
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, urlsplit

import environ

from readscale.home import DATABASE_FILE
from scoring.errors import Refusal


def public_url() -> str:
    """The origin, as a browser would write it."""
    example = "https://readscale.example.org"
    url = _url("READSCALE_PUBLIC_URL", ("http", "https"), example)
    if url is None:
        return ""
    if not url.hostname or url.path.strip("/") or url.query or url.fragment or url.username:
        raise Refusal(f"READSCALE_PUBLIC_URL takes a host and a port, with no path. Write it like {example}.")
    default_port = ":443" if url.scheme == "https" else ":80"
    return f"{url.scheme}://{url.netloc.lower().removesuffix(default_port)}"


def redis_url() -> str:
    url = _url("REDIS_URL", ("redis", "rediss"), "redis://127.0.0.1:6379/0")
    if url is None:
        return ""
    if url.path.strip("/") and not url.path.strip("/").isdecimal():
        raise Refusal("REDIS_URL must end in a database number. Write it like redis://127.0.0.1:6379/0.")
    if not os.environ.get("DATABASE_URL"):
        raise Refusal(
            "REDIS_URL is set, but DATABASE_URL is not. Celery workers need PostgreSQL: "
            "set both, or unset REDIS_URL to run jobs without Redis."
        )
    return url.geturl()


def database(home: Path) -> dict[str, Any]:
    example = "postgres://user:password@127.0.0.1:5432/readscale"
    if url := _url("DATABASE_URL", ("postgres", "postgresql"), example):
        chosen = environ.Env.db_url_config(os.environ["DATABASE_URL"].strip())
        if not url.path.strip("/"):
            raise Refusal(f"DATABASE_URL names no database. Write it like {example}.")
        chosen["OPTIONS"] = {"connect_timeout": 10, **chosen.get("OPTIONS", {})}
        return chosen
    return {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": home / DATABASE_FILE,
        # A deferred transaction that turns to writing fails at once on a busy database; IMMEDIATE waits.
        "OPTIONS": {
            "transaction_mode": "IMMEDIATE",
            "timeout": 30,
            "init_command": "PRAGMA journal_mode=WAL",
        },
    }


def whole_number(variable: str, default: int) -> int:
    value = os.environ.get(variable, "").strip()
    if value and not (value.isdecimal() and len(value) < 10):
        raise Refusal(f"{variable} must be a whole number, such as {default}.")
    return int(value or default)


def _url(variable: str, schemes: tuple[str, ...], example: str) -> SplitResult | None:
    value = os.environ.get(variable, "").strip()
    if not value:
        return None
    try:
        url = urlsplit(value)
        if url.scheme in schemes and url.port != 0:
            return url
    except ValueError:
        pass
    raise Refusal(
        f"{variable} is not a valid {' or '.join(schemes)} address. Write it like {example}, "
        "and percent-encode any / ? # or @ in a password."
    )
