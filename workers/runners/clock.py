"""What must be looked at every few seconds. `serve` calls it, and so does Celery beat."""

import logging

from workers.runners.execute import surviving_outages
from workers.services import lifecycle
from workers.services.ordering import queue_orderings
from workers.services.schedules import run_schedules

logger = logging.getLogger(__name__)


def tick() -> None:
    """Any number of processes may call it. A fault in one duty stops neither the others nor the service."""
    for duty in (lifecycle.tick, run_schedules, queue_orderings):
        try:
            with surviving_outages():
                duty()
        except Exception:
            logger.exception("%s failed", duty.__name__)
