"""One attempt at a job. Embedded runners and Celery workers both come through here."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.db import InterfaceError, OperationalError, connection, transaction

from scoring.errors import Refusal
from workers.models import Job, Kind, State
from workers.runners import evaluate, gate, order, score, train
from workers.services import lifecycle

logger = logging.getLogger(__name__)

RUNNERS: dict[str, Callable[[Job], None]] = {
    Kind.SCORE: score.run,
    Kind.TRAIN: train.run,
    Kind.GATE: gate.run,
    Kind.EVALUATE: evaluate.run,
    Kind.ORDER: order.run,
}
OUTAGES = (OperationalError, InterfaceError)


@contextmanager
def surviving_outages() -> Iterator[None]:
    """Give up one step when the database is locked or away. `tick` recovers a job left behind."""
    try:
        yield
    except OUTAGES as error:
        logger.warning("The database is busy or away, so work waits: %s", str(error).strip())
        connection.close()


def execute(job_id: int) -> bool:
    """Says whether the job was still there to be taken."""
    job = None
    with surviving_outages():
        if job := lifecycle.claim(job_id):
            with _heartbeats(job):
                _attempt(job, RUNNERS[job.kind], lifecycle.release)
    return job is not None


def execute_here(start: Callable[[], Job], runner: Callable[[Job], None]) -> Job:
    """Queue a job and run it in this process, for a command that needs no server. Ctrl-C cancels it."""
    with transaction.atomic():  # No worker sees it before it is taken.
        job = lifecycle.claim(start().pk)
    assert job is not None
    try:
        with _heartbeats(job):
            _attempt(job, runner, lifecycle.cancel)
    except OUTAGES as error:
        raise Refusal(
            f"The database is busy or away ({str(error).strip()}). Run the command again."
        ) from None
    job.refresh_from_db()
    if job.state == State.CANCELLED:
        raise Refusal(f"{job} was cancelled.")
    if job.state != State.SUCCEEDED:
        raise Refusal(
            job.error or f"This process fell silent for too long, so a worker has taken over {job}."
        )
    return job


def _attempt(job: Job, runner: Callable[[Job], None], when_stopped: Callable[[Job], None]) -> None:
    try:
        runner(job)
    except lifecycle.Superseded:
        pass
    except OUTAGES:
        raise
    except (KeyboardInterrupt, SystemExit):
        with surviving_outages():
            when_stopped(job)
        raise
    except Refusal as refusal:
        lifecycle.fail(job, str(refusal))
    except Exception as error:
        logger.exception("Job %s failed", job.pk)
        lifecycle.fail(
            job, f"An unexpected {type(error).__name__}. An admin can find it in the worker's log."
        )
    else:
        lifecycle.succeed(job)


@contextmanager
def _heartbeats(job: Job) -> Iterator[None]:
    """Keep the lease from another thread, as loading a model or scoring a book can outlast it."""
    done = threading.Event()

    def beat() -> None:
        while not done.wait(lifecycle.HEARTBEAT_SECONDS):
            with surviving_outages():
                if not lifecycle.heartbeat(job):
                    break
        connection.close()

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        done.set()
