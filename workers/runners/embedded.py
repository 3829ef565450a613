"""Running jobs without a broker, by polling the job table."""

import time

from workers.models import Job
from workers.runners.execute import execute, surviving_outages
from workers.services import lifecycle

POLL_SECONDS = 0.1
HEAD_START_SECONDS = 0.25


def poll(queue: str, *, once: bool) -> None:
    """Run a queue's jobs for ever, or only the next one."""
    loaded: set[object] = set()
    while not (once and loaded):
        with surviving_outages():
            if job_id := lifecycle.next_queued([queue]):
                model = Job.objects.filter(pk=job_id).values_list("model_name", "version").first()
                # Let a runner that has this model loaded go first, to save both the wait and a second copy.
                if model not in loaded:
                    time.sleep(HEAD_START_SECONDS)
                if execute(job_id):
                    loaded.add(model)
                continue
        time.sleep(POLL_SECONDS)
