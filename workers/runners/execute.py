"""One attempt at a job. Embedded runners and Celery workers both come through here."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.db import Error, connection, transaction

from annotations.models import Door
from annotations.services import audit
from scoring.errors import Refusal
from workers import storage
from workers.models import Job, Kind, Schedule, State, Worker
from workers.runners import evaluate, gate, order, score, train
from workers.services import lifecycle, timing
from workers.services.outages import OUTAGES, is_full_disk, surviving_outages
from workers.stopping import exit_unmasked

logger = logging.getLogger(__name__)

RUNNERS: dict[str, Callable[[Job], None]] = {
    Kind.SCORE: score.run,
    Kind.TRAIN: train.run,
    Kind.GATE: gate.run,
    Kind.EVALUATE: evaluate.run,
    Kind.ORDER: order.run,
}
FULL_DISK = "A disk on the server is full. An admin must make room."


def execute(job_id: int, worker: Worker | None = None) -> bool:
    """Says whether any of the job was there to be taken.

    A `worker` takes one step of a scoring job, and then chooses again. Without one, all its steps run.
    """
    taken = False
    while not (taken and worker) and (job := lifecycle.claim(job_id, worker)):
        taken = True
        scheduled = not job.owner_id and Schedule.objects.filter(job=job).exists()
        with audit.acting(Door.SCHEDULE if scheduled else Door.JOB, lambda: job and job.owner):
            if not _attempt(job, RUNNERS[job.kind], stopped=lifecycle.release, hindered=lifecycle.postpone):
                break
    return taken


def execute_here(start: Callable[[], Job], runner: Callable[[Job], None]) -> Job:
    """Queue a job and run it in this process, for a command that needs no server. Ctrl-C cancels it."""
    with transaction.atomic():  # No worker sees it before it is taken.
        job = lifecycle.claim(start().pk)
    assert job is not None
    try:
        _attempt(job, runner, stopped=lifecycle.cancel, hindered=lifecycle.fail)
    except OUTAGES as error:
        raise Refusal(
            f"The database is busy or away ({str(error).strip()}). Run the command again."
        ) from None
    now = Job.objects.filter(pk=job.pk).first()
    if now is None or now.state == State.CANCELLED:
        raise Refusal(f"{job} was cancelled.")
    if now.state != State.SUCCEEDED:
        raise Refusal(
            now.error or f"This process fell silent for too long, so a worker has taken over {job}."
        )
    return now


@contextmanager
def heartbeats(beat: Callable[[], None]) -> Iterator[None]:
    """From another thread, as loading a model or scoring a book can outlast a lease."""
    done = threading.Event()

    def repeat() -> None:
        while not done.wait(timing.HEARTBEAT_SECONDS):
            with surviving_outages((Error,)):  # Nothing would start this thread again.
                beat()
        connection.close()

    threading.Thread(target=repeat, daemon=True).start()
    try:
        yield
    finally:
        done.set()


def _attempt(
    job: Job,
    runner: Callable[[Job], None],
    *,
    stopped: Callable[[Job], None],
    hindered: Callable[[Job, str], None],
) -> bool:
    """Says whether the runner came to its end."""
    try:
        with heartbeats(lambda: lifecycle.heartbeat(job)), _logged(job), exit_unmasked():
            runner(job)
    except lifecycle.Superseded:
        pass
    except KeyboardInterrupt, SystemExit:
        with surviving_outages():
            stopped(job)
        raise
    except Exception as error:
        if isinstance(error, storage.Unavailable) or is_full_disk(error):
            logger.warning("Job %s met a full disk or absent storage.", job.pk, extra={"job": job.pk})
            hindered(job, FULL_DISK if is_full_disk(error) else str(error))
        elif isinstance(error, OUTAGES):
            raise
        else:
            lifecycle.fail(job, _explained(job, error))
    else:
        if not job.chunk:
            lifecycle.succeed(job)
        return True
    lifecycle.release(job)
    return False


def _explained(job: Job, error: Exception) -> str:
    if isinstance(error, Refusal):
        return str(error)
    logger.error("Job %s failed", job.pk, exc_info=error, extra={"job": job.pk})
    return f"An unexpected {type(error).__name__}. An admin can find it in the worker's log."


@contextmanager
def _logged(job: Job) -> Iterator[None]:
    began, ending = time.monotonic(), "done"
    facts = {"job": job.pk, "kind": job.kind, "attempt": (job.chunk or job).attempt}
    if job.chunk:
        facts["start"] = job.chunk.start
    logger.info("Attempt started", extra=facts)
    try:
        yield
    except BaseException as error:
        ending = type(error).__name__
        raise
    finally:
        seconds = round(time.monotonic() - began, 3)
        logger.info("Attempt ended", extra={**facts, "seconds": seconds, "ending": ending})
