"""`/metrics`, for Prometheus."""

import logging
import os
from collections.abc import Iterator
from contextlib import suppress

from django.conf import settings
from django.db import Error
from django.db.models import Count
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, CollectorRegistry, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from annotations.models import Role
from annotations.services.tokens import user_for_token
from readscale.monitoring import requests
from workers.models import Job, Kind, State
from workers.services.queues import queue_figures

logger = logging.getLogger(__name__)

_OF_QUEUES = {
    "queued": "Jobs that wait.",
    "running": "Jobs that run.",
    "stranded": "Unfinished jobs that no live worker could take.",
    "texts_left": "Texts that unfinished jobs have yet to do.",
    "oldest_seconds": "How long the oldest waiting job has waited.",
    "workers": "Live workers.",
    "gpu_workers": "Live workers on a GPU.",
    "busy_workers": "Live workers that have a job.",
}


@csrf_exempt
@never_cache
def metrics(request: HttpRequest) -> HttpResponse:
    if not _may_read(request.headers.get("Authorization", "").removeprefix("Bearer ")):
        detail = "Send 'Authorization: Bearer <token>' with READSCALE_METRICS_TOKEN or an admin's token."
        return JsonResponse({"detail": detail}, status=401, headers={"WWW-Authenticate": "Bearer"})
    registry = CollectorRegistry()
    if os.environ.get("PROMETHEUS_MULTIPROC_DIR"):
        MultiProcessCollector(registry)
    else:
        registry.register(requests.registry)
    registry.register(_Work())
    return HttpResponse(generate_latest(registry), content_type=CONTENT_TYPE_PLAIN_0_0_4)


def _may_read(token: str) -> bool:
    if settings.READSCALE_METRICS_TOKEN and constant_time_compare(token, settings.READSCALE_METRICS_TOKEN):
        return True
    with suppress(Error):
        user = user_for_token(token)
        return user is not None and user.role == Role.ADMIN
    return False


class _Work(Collector):
    """Read from the database, so it covers the workers of every host."""

    def collect(self) -> Iterator[GaugeMetricFamily]:
        try:
            gauges = [*_queues(), _jobs()]
        except Error as error:
            logger.error("The metrics lack the database's figures: %s", error)
            gauges = []
        yield GaugeMetricFamily("readscale_database_up", "Whether the database answered.", bool(gauges))
        yield from gauges


def _queues() -> Iterator[GaugeMetricFamily]:
    queues = queue_figures()
    for figure, meaning in _OF_QUEUES.items():
        gauge = GaugeMetricFamily(f"readscale_queue_{figure}", meaning, labels=["queue"])
        for queue in queues:
            gauge.add_metric([queue.name], getattr(queue, figure))
        yield gauge


def _jobs() -> GaugeMetricFamily:
    found = {
        (kind, state): n for kind, state, n in Job.objects.values_list("kind", "state").annotate(Count("pk"))
    }
    gauge = GaugeMetricFamily("readscale_jobs", "Jobs on record.", labels=["kind", "state"])
    for kind in Kind.values:
        for state in State.values:
            gauge.add_metric([kind, state], found.get((kind, state), 0))
    return gauge
