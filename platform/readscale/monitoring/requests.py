"""Counting, timing and logging each request."""

import logging
import re
import secrets
import time
from functools import cache
from http import HTTPMethod

from django.http import HttpRequest, HttpResponse
from prometheus_client import CollectorRegistry, Counter, Histogram

from annotations.models import User
from readscale.middleware import Handler
from readscale.monitoring.logs import request_id

logger = logging.getLogger(__name__)

ANY_HOST = ("/livez", "/readyz", "/metrics")
"""Probes and Prometheus call a container by its own address. These answers hold no link to mislead."""

registry = CollectorRegistry()
_requests = Counter(
    "readscale_requests", "Requests answered.", ["route", "method", "status"], registry=registry
)
_seconds = Histogram(
    "readscale_request_seconds", "Time until an answer began.", ["route", "method"], registry=registry
)


def observed(respond: Handler) -> Handler:
    """A request is known by its route's pattern: a path or a query can hold a text or an invitation."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if request.path in ANY_HOST:
            request.META["HTTP_HOST"] = "localhost"
        began, token = time.perf_counter(), request_id.set(own_id := secrets.token_hex(8))
        try:
            response = respond(request)
            response["X-Request-ID"] = own_id
            _record(request, response.status_code, time.perf_counter() - began)
            return response
        finally:
            request_id.reset(token)

    return middleware


def _record(request: HttpRequest, status: int, seconds: float) -> None:
    route = _readable(request.resolver_match.route) if request.resolver_match else "other"
    method = request.method if request.method in HTTPMethod.__members__ else "other"
    _requests.labels(route, method, status).inc()
    _seconds.labels(route, method).observe(seconds)
    if logger.isEnabledFor(level := logging.ERROR if status >= 500 else logging.INFO):
        about = {"method": method, "route": route, "status": status, "seconds": round(seconds, 4)}
        logger.log(level, "Request answered", extra={**about, "user": _known_user(request)})


@cache
def _readable(route: str) -> str:
    return "/" + re.sub(r"\(\?P(<\w+>)[^)]*\)|[\^$]", lambda match: match[1] or "", route)


def _known_user(request: HttpRequest) -> int | None:
    """A session's user is loaded when first used, and a log line is not worth that query."""
    user = getattr(request, "user", None)
    if type(user) is not User:
        user = getattr(request, "_cached_user", None)
    return user.pk if user else None
