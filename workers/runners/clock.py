"""What must be looked at every few seconds. `serve`, `worker` and Celery beat each call it themselves."""

import logging

from workers.services import lifecycle
from workers.services.jobs import expire_jobs
from workers.services.ordering import queue_orderings
from workers.services.outages import surviving_outages
from workers.services.queues import forget_dead_workers
from workers.services.schedules import run_schedules

logger = logging.getLogger(__name__)


def tick() -> None:
    """Any number of processes may call it. A fault in one duty stops neither the others nor the service."""
    for duty in (lifecycle.tick, run_schedules, queue_orderings, expire_jobs, forget_dead_workers):
        try:
            with surviving_outages():
                duty()
        except Exception:
            logger.exception("%s failed", duty.__name__)
