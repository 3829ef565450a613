"""Every error is a JSON object whose `detail` says what is wrong and what to do."""

import logging
from collections.abc import Iterator
from typing import Any

from django.db.models import ProtectedError
from django.http import Http404
from rest_framework import exceptions
from rest_framework.response import Response
from rest_framework.views import exception_handler

from readscale.failures import outage
from scoring.errors import OverLimit, Refusal
from workers.services.causes import told_to
from workers.services.jobs import Conflict

logger = logging.getLogger(__name__)


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, OverLimit):
        return Response({"detail": str(error)}, status=429, headers={"Retry-After": str(error.retry_after)})
    if passing := outage(error):
        logger.error("The database or the storage failed a request", exc_info=error)
        status, message, seconds = passing
        return Response({"detail": message}, status=status, headers={"Retry-After": str(seconds)})
    if isinstance(error, Refusal):
        detail = told_to(context["request"].user, str(error))
        return Response({"detail": detail}, status=409 if isinstance(error, Conflict) else 400)
    if isinstance(error, ProtectedError):
        return Response(
            {"detail": "Other records depend on this one. Remove or move them first."}, status=409
        )
    response = exception_handler(error, context)
    if response is not None and (words := _detail(error)):
        fields = response.data if isinstance(response.data, dict) else {}
        response.data = {**fields, "detail": words}
    return response


def _detail(error: Exception) -> str | None:
    """Better words than the framework's own, where it has no remedy to offer."""
    match error:
        case exceptions.ValidationError():
            return " ".join(_messages(error.detail))
        case exceptions.NotAuthenticated():
            return "Send the header 'Authorization: Bearer <token>'. `readscale token NAME` makes one."
        case exceptions.UnsupportedMediaType():
            return f"{error.detail} Send JSON with the header 'Content-Type: application/json'."
        case Http404():
            return f"{error} Check the name or id, and that your token may see it.".strip()
    return None


def _messages(detail: Any, field: str = "") -> Iterator[str]:
    if isinstance(detail, dict):
        for name, inner in detail.items():
            yield from _messages(
                inner, field if name == "non_field_errors" else f"{field}.{name}".lstrip(".")
            )
    elif isinstance(detail, list):
        for inner in detail:
            yield from _messages(inner, field)
    else:
        yield f"{field}: {detail}" if field else str(detail)
