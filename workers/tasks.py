"""Celery's side of the job protocol. A message only wakes a worker; the job's row is the truth."""

from celery import Celery
from django.conf import settings
from kombu.exceptions import OperationalError
from redis import RedisError

from workers.runners import clock
from workers.runners.execute import execute, surviving_outages
from workers.services import lifecycle

BROKER_ERRORS = (OperationalError, RedisError)

app = Celery("readscale", broker=settings.REDIS_URL, include=[__name__])
app.conf.update(
    task_default_queue="score",
    task_ignore_result=True,
    # With late acknowledgement, Redis hands out a long task again and again. Leases recover lost work.
    task_acks_late=False,
    # Torch hangs in a forked child.
    worker_pool_start_method="spawn",
    worker_proc_alive_timeout=60,
    # A worker that reserved messages would keep a short job waiting behind its long one.
    worker_disable_prefetch=True,
    # A frozen or absent Redis must not hold a request; `tick` sends the job later.
    task_publish_retry=False,
    broker_transport_options={"socket_timeout": 2, "socket_connect_timeout": 2, "max_retries": 0},
    broker_connection_max_retries=None,
    beat_schedule_filename=str(settings.READSCALE_HOME / "beat-schedule"),
    beat_schedule={
        "tick": {
            "task": f"{__name__}.tick",
            "schedule": lifecycle.TICK_SECONDS,
            "options": {"expires": lifecycle.LEASE_SECONDS},
        }
    },
)


@app.task
def run_job(job_id: int) -> None:
    with surviving_outages():
        while urgent := lifecycle.urgent_before(job_id):
            execute(urgent)
    execute(job_id)


@app.task
def tick() -> None:
    clock.tick()
