"""Celery's side of the job protocol. A message only wakes a worker; the job's row is the truth."""

import logging
import os
import signal
import threading
from typing import TYPE_CHECKING, Any

from celery import Celery, signals
from celery.beat import Scheduler
from django.conf import settings
from kombu.exceptions import OperationalError
from redis import RedisError

from workers.models import Device, Job, Worker
from workers.services.timing import REDIS_TIMEOUTS, TICK_SECONDS

if TYPE_CHECKING:
    from workers.runners.runner import Runner

logger = logging.getLogger(__name__)

TASK = f"{__name__}.run_job"

# Celery's fix-up for Django would reconnect to the database for every message.
app = Celery("readscale", broker=settings.REDIS_URL, fixups=[])
app.conf.update(
    task_ignore_result=True,
    # With late acknowledgement, Redis hands out a long task again and again. Leases recover lost work.
    task_acks_late=False,
    # `readscale worker` starts and replaces the processes, and none of them forks, which would hang torch.
    worker_pool="solo",
    worker_concurrency=1,
    # A busy worker that reserved messages would keep them from idle ones.
    worker_disable_prefetch=True,
    worker_enable_remote_control=False,
    worker_redirect_stdouts=False,
    # A frozen or absent Redis must not hold a request. Workers find the job without its message.
    task_publish_retry=False,
    broker_transport_options={**REDIS_TIMEOUTS, "max_retries": 0},
    broker_connection_max_retries=None,
    beat_scheduler=f"{__name__}:Clock",
)


@signals.setup_logging.connect
def keep_django_s_logging(**_: Any) -> None:
    """Celery leaves logging alone once this signal has a receiver."""


class Clock(Scheduler):
    """Beat does the checks itself, as a message could wait behind busy workers."""

    def tick(self, *_: Any, **__: Any) -> float:
        from workers.runners import clock

        clock.tick()
        return TICK_SECONDS


def wake(job: Job, able: list[Worker]) -> None:
    """A message for each idle worker that may take the job, or one for the next that is free."""
    devices = [worker.device for worker in able if worker.job is None]
    try:
        for device in devices or [able[0].device if able else job.device]:
            app.send_task(TASK, [job.pk], queue=_route(job.queue, device))
    except (OperationalError, RedisError) as error:
        logger.warning("Job %s is saved, but Redis took no message: %s", job.pk, error, extra={"job": job.pk})


def consume(runner: Runner) -> None:
    """Be a Celery worker until a signal comes, or until the runner is stopping."""

    @app.task(name=TASK)
    def run_job(job_id: int) -> None:
        """Whatever job woke it, it takes the one whose turn it is."""
        runner.work()

    def look_without_messages() -> None:
        try:
            runner.poll(TICK_SECONDS)
        finally:
            os.kill(os.getpid(), signal.SIGTERM)

    signals.worker_shutting_down.connect(lambda **_: runner.stopping.set(), weak=False)
    threading.Thread(target=look_without_messages, daemon=True).start()
    worker = runner.worker
    options = [f"--queues={_route(worker.queue, worker.device)}", f"--hostname={worker.name}@%h"]
    app.worker_main(
        ["--quiet", "worker", *options, "--without-mingle", "--without-gossip", "--without-heartbeat"]
    )


def _route(queue: str, device: str) -> str:
    return f"{queue}-cuda" if device == Device.CUDA else queue
