"""Log lines that hold none of users' texts.

A text can ride in an exception's message, in a database error's detail, or in what a library says of a
request or a file. So only Readscale's own words, and those of a few loggers that never see texts, are kept.
"""

import json
import logging
import traceback
from collections.abc import Iterator
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any

from django.core.exceptions import ImproperlyConfigured
from django.db import Error

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)

_OURS = ("readscale", "workers", "annotations", "scoring")
_TEXTLESS = ("axes", "celery.beat", "celery.worker.consumer", "kombu", "multiprocessing")
_STANDARD = {*vars(logging.makeLogRecord({})), "message", "asctime"}


class Json(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return json.dumps(_fields(record), default=str)


class Plain(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        fields = _fields(record)
        line = " ".join(fields.pop(name) for name in ("time", "level", "logger"))
        message, trace = fields.pop("message"), fields.pop("traceback", "")
        others = "".join(f" {name}={value}" for name, value in fields.items())
        return f"{line}: {message}{others}\n{trace}".rstrip()


def _fields(record: logging.LogRecord) -> dict[str, Any]:
    ours = record.name.partition(".")[0] in _OURS
    fields = {
        "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
        "level": record.levelname,
        "logger": record.name,
        "message": _message(record) if ours or _is_textless(record) else _origin(record),
    }
    if ours:
        fields |= {name: value for name, value in vars(record).items() if name not in _STANDARD}
    if request := request_id.get():
        fields["request"] = request
    if record.exc_info and record.exc_info[1]:
        fields["traceback"] = "\n".join(reversed(list(_tracebacks(record.exc_info[1]))))
    return fields


def _is_textless(record: logging.LogRecord) -> bool:
    if record.name == "gunicorn.error":  # It tells of bad requests too, and quotes them.
        return str(record.msg).lower().startswith("worker")
    return record.name.startswith(_TEXTLESS)


def _message(record: logging.LogRecord) -> str:
    if not (record.args and isinstance(record.args, tuple)):
        return record.getMessage()
    return str(record.msg) % tuple(_named(each) if isinstance(each, Error) else each for each in record.args)


def _origin(record: logging.LogRecord) -> str:
    return f"From {record.filename}, line {record.lineno}. Its words could quote a text, and are left out."


def _tracebacks(error: BaseException | None) -> Iterator[str]:
    """Of an exception and then of its causes."""
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield "".join(traceback.format_tb(error.__traceback__)) + _named(error)
        error = error.__cause__ or (None if error.__suppress_context__ else error.__context__)


def _named(error: BaseException) -> str:
    """An exception's class, with as much of its cause as is sure to quote no value."""
    name = f"{type(error).__module__}.{type(error).__qualname__}".removeprefix("builtins.")
    if isinstance(error, ImportError | ImproperlyConfigured | MemoryError):
        return f"{name}: {error}"
    if isinstance(error, OSError) and error.errno:
        return f"{name}: {error.strerror}"
    if not isinstance(error, Error) or (cause := error.__cause__) is None:
        return name
    if code := getattr(cause, "sqlite_errorname", None) or getattr(cause, "pgcode", None):
        return f"{name}: {type(cause).__name__} ({code})"
    # Without a code, it is about the connection and not about a statement.
    return f"{name}: {cause}".splitlines()[0] if hasattr(cause, "pgcode") else name
