"""Whether the service is alive, can score, and is whole. Anyone may ask, so causes are only logged."""

import logging
from collections.abc import Callable
from functools import cache

from django.conf import settings
from django.db import Error
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from redis import Redis, RedisError

from annotations.models import User
from scoring.errors import Refusal
from workers import storage
from workers.services.queues import queue_figures
from workers.services.timing import REDIS_TIMEOUTS
from workers.services.versions import check_usable, resolve

logger = logging.getLogger(__name__)


@never_cache
def livez(request: HttpRequest) -> JsonResponse:
    """It asks nothing of any other part, whose outage a restart would not mend."""
    return JsonResponse({"status": "ok"})


@never_cache
def healthz(request: HttpRequest) -> JsonResponse:
    """200 once the default model can score."""
    if _passes("model", _check_model):
        return JsonResponse({"status": "ok"})
    return JsonResponse(
        {"status": "unavailable", "detail": "See the server's log for the cause."}, status=503
    )


@never_cache
def readyz(request: HttpRequest) -> JsonResponse:
    """Without the other parts it still takes ratings and jobs, so only the first two turn traffic away."""
    parts = {"database": _passes("database", User.objects.exists)}
    ready = parts["model"] = parts["database"] and _passes("model", _check_model)
    parts["storage"] = _passes("storage", storage.check)
    if settings.REDIS_URL:
        parts["redis"] = _passes("redis", _redis(settings.REDIS_URL).ping)
    parts["workers"] = parts["database"] and _passes("workers", _check_workers)
    status = "ok" if all(parts.values()) else "degraded" if ready else "unavailable"
    return JsonResponse({"status": status, "parts": parts}, status=200 if ready else 503)


def _passes(part: str, check: Callable[[], object]) -> bool:
    try:
        check()
    except (Refusal, Error, RedisError) as error:
        logger.error("The check of the %s failed: %s", part, error)
        return False
    return True


def _check_model() -> None:
    check_usable(*resolve(None))


def _check_workers() -> None:
    if unserved := [queue.name for queue in queue_figures() if queue.stranded or not queue.workers]:
        raise Refusal(f"No worker takes the jobs of: {', '.join(unserved)}.")


@cache
def _redis(url: str) -> Redis:
    return Redis.from_url(url, **REDIS_TIMEOUTS)
