"""Reading the addresses in the environment. A refusal names the variable and never repeats a password."""

import os
import re
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, urlsplit

import environ

from readscale.home import DATABASE_FILE, storage_folder
from scoring.errors import Refusal

APPLICATION = "readscale"
"""How PostgreSQL lists our connections."""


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
        chosen["OPTIONS"] = {
            "connect_timeout": 10,
            "application_name": APPLICATION,
            **chosen.get("OPTIONS", {}),
        }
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


def storage() -> dict[str, Any]:
    """Where model files are. The client for S3 reads its endpoint and credentials from AWS's variables."""
    if folder := storage_folder():
        # Making it would hide a volume that is not mounted.
        if not os.path.isdir(folder):  # noqa: PTH112 (pathlib raises on a name that is too long)
            raise Refusal(f"READSCALE_STORAGE names {folder}, which is no folder. Make or mount it first.")
        return {"BACKEND": "django.core.files.storage.FileSystemStorage", "OPTIONS": {"location": folder}}
    address = re.fullmatch(r"s3://([\w.-]+)((?:/[\w-][\w.-]*)*)/?", os.environ["READSCALE_STORAGE"].strip())
    if address is None:
        raise Refusal(
            "READSCALE_STORAGE takes a folder, or a bucket written like s3://bucket/readscale. "
            "Keys go in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, and a host in AWS_ENDPOINT_URL."
        )
    from botocore.config import Config

    options = {
        "bucket_name": address[1],
        "location": address[2].lstrip("/"),
        "max_memory_size": 2**23,
        "client_config": Config(connect_timeout=5, read_timeout=20, retries={"mode": "standard"}),
    }
    return {"BACKEND": "storages.backends.s3.S3Storage", "OPTIONS": options}


def log_format(*, scaled: bool) -> str:
    chosen = os.environ.get("READSCALE_LOG_FORMAT", "").strip() or ("json" if scaled else "plain")
    if chosen not in ("json", "plain"):
        raise Refusal(f"READSCALE_LOG_FORMAT is {chosen!r}. Use json or plain.")
    return chosen


def metrics_token() -> str:
    token = os.environ.get("READSCALE_METRICS_TOKEN", "").strip()
    if token and not re.fullmatch(r"[!-~]{20,}", token):
        raise Refusal(
            "READSCALE_METRICS_TOKEN needs at least 20 ASCII characters and no space. "
            "`openssl rand -hex 32` makes one."
        )
    return token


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
