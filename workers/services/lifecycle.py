"""Every change of a job's state. Any of them may race with any other.

An attempt holds a lease: on one chunk of a scoring job, or on the whole of any other job. It writes only
while that row's `attempt` is its own. A transaction that touches chunks locks their job's row first.
"""

import logging
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import lru_cache, partial
from typing import Any

from django.conf import settings
from django.db import connection, transaction
from django.db.models import Case, Exists, F, IntegerField, QuerySet, Value, When
from django.db.models.functions import Coalesce, Greatest, Now

from scoring.runtime import Progress
from workers.models import UNFINISHED, Chunk, Job, Kind, State, Worker
from workers.services import queues
from workers.services.outages import surviving_outages
from workers.services.timing import LEASE_SECONDS, from_now

logger = logging.getLogger(__name__)

ALLOWED_LOSSES = 3
REPORT_SECONDS = 1
POSTPONED_SECONDS = 15

_FREE = {"holder": "", "due_at": None}


class Superseded(Exception):
    """The job was cancelled or its work given to another attempt, so this attempt must stop."""


@transaction.atomic
def enqueue(**fields: Any) -> Job:
    job = Job.objects.create(**fields)
    transaction.on_commit(lambda: _announce(job), robust=True)
    return job


@contextmanager
def locked(job_id: int, *, skip: bool = False) -> Iterator[Job | None]:
    """A short transaction in which nothing else changes this job. With `skip`, it waits for no other."""
    is_outermost = not connection.in_atomic_block
    with transaction.atomic():
        if is_outermost and connection.vendor == "postgresql":
            # A process that froze here would hold up the job's other workers for good.
            connection.cursor().execute(f"SET LOCAL idle_in_transaction_session_timeout = '{LEASE_SECONDS}s'")
        yield Job.objects.select_for_update(no_key=True, skip_locked=skip).filter(pk=job_id).first()


def claim(job_id: int, worker: Worker | None = None) -> Job | None:
    """Begin a new attempt, unless nothing of the job is waiting. A command's own process is no `worker`."""
    lease = {"holder": worker.name if worker else "", "due_at": from_now(LEASE_SECONDS)}
    with locked(job_id) as job:
        if job is None or job.finished or (worker and _is_on_another_device(job, worker)):
            return None
        if job.kind == Kind.SCORE:
            job.chunk = queues.free_chunks().filter(job=job).order_by("start").first()
            if job.chunk is None:
                return None
        elif job.state != State.QUEUED:
            return None
        leased = job.chunk or job
        leased.attempt += 1
        type(leased).objects.filter(pk=leased.pk).update(attempt=leased.attempt, **lease)
        if worker:
            job.ran_on = [*(device for device in job.ran_on if device != worker.device), worker.device]
        Job.objects.filter(pk=job_id).update(
            state=State.RUNNING,
            error="",
            ran_on=job.ran_on,
            seconds_left=job.seconds_left if job.chunk else None,
            started_at=Coalesce("started_at", Now()),
        )
    return job


def heartbeat(job: Job) -> None:
    _lease(job).update(due_at=from_now(LEASE_SECONDS))


def advance(job: Job, progress: float) -> None:
    """Call this first in the transaction that stores a piece of work: it fences off older attempts."""
    if not _held(job).update(
        progress=Greatest("progress", Value(float(progress))),
        # Work that is only done again earns no more attempts, or a crash halfway would repeat for ever.
        losses=Case(When(progress__lt=progress, then=0), default="losses", output_field=IntegerField()),
        seconds_left=_seconds_left(job, float(progress)),
        due_at=from_now(LEASE_SECONDS),
    ):
        raise Superseded


@contextmanager
def storing(job: Job, count: int) -> Iterator[None]:
    """The transaction that stores `count` results of the held chunk. The last of them ends the job."""
    with locked(job.pk) as now:
        if now is None or now.finished or not _lease(job).update(**_FREE):
            raise Superseded
        yield
        scored = now.scored + count
        Job.objects.filter(pk=job.pk).update(
            scored=scored,
            progress=scored / job.total,
            seconds_left=_seconds_left(job, scored / job.total),
            **(_ended(job, State.SUCCEEDED) if scored == job.total else {}),
        )


def reporter(job: Job) -> Progress:
    """For a runner that stores nothing on its way. Call it often: it raises once the job is cancelled."""
    return _seldom(partial(advance, job))


def watcher(job: Job) -> Callable[[], None]:
    """Like `reporter`, for where the share is unknown."""

    def check() -> None:
        if not _held(job).exists():
            raise Superseded

    return _seldom(check)


def conclude(job: Job, outcome: dict[str, Any], **fields: Any) -> None:
    """Succeed with an outcome. Call it in the transaction that publishes the work, which it may undo."""
    if not succeed(job, outcome=outcome, **fields):
        raise Superseded


def succeed(job: Job, **fields: Any) -> bool:
    return bool(_held(job).update(progress=1, **_ended(job, State.SUCCEEDED), **fields))


def fail(job: Job, error: str) -> None:
    _held(job).update(**_ended(job, State.FAILED, error))


def postpone(job: Job, reason: str) -> None:
    """Have all workers leave the job alone for a while. `release` it next."""
    _held(job).update(error=reason, not_before=from_now(POSTPONED_SECONDS))


def release(job: Job) -> None:
    """Hand back whatever this attempt still holds, so that nobody waits for its lease to end."""
    _free(_lease(job))


def hand_back(name: str, *, lost: bool) -> None:
    """Free what is held under a worker's name. If it was `lost`, that counts against it."""
    for leases in _leases():
        held = leases.filter(holder=name)
        if lost:
            held.update(due_at=from_now(-1))
        else:
            _free(held)
    if lost:
        tick()


def cancel(job: Job) -> None:
    """Stop a job, keeping the results that it has. A finished job stays as it is."""
    Job.objects.filter(pk=job.pk, state__in=UNFINISHED).update(**_ended(job, State.CANCELLED))
    job.refresh_from_db()


def tick() -> None:
    """Recover the work of silent workers. Any number of processes may call it."""
    for leases, field in zip(_leases(), ("pk", "job"), strict=True):
        lapsed = leases.filter(due_at__lte=Now())
        # Reading first keeps an idle service from waiting for SQLite's write lock.
        for job_id in set(lapsed.values_list(field, flat=True)):
            with locked(job_id, skip=True) as job:
                if job:
                    _recover(job, lapsed.filter(**{field: job_id}))


def _recover(job: Job, lapsed: QuerySet[Any]) -> None:
    if not job.finished and lapsed.filter(losses__gte=ALLOWED_LOSSES).exists():
        error = (
            f"The worker died or lost the database {ALLOWED_LOSSES + 1} times on the same part of this job. "
            "It may be short of memory. Ask an admin to check its log, then send the job again."
        )
        Job.objects.filter(pk=job.pk).update(**_ended(job, State.FAILED, error))
    _free(lapsed, losses=F("losses") + 1)
    logger.warning("A worker was lost on job %s.", job.pk, extra={"job": job.pk})
    transaction.on_commit(lambda: _wake(job), robust=True)


def _announce(job: Job) -> None:
    logger.info("Job queued", extra={"job": job.pk, "kind": job.kind})
    _wake(job)


def _wake(job: Job) -> None:
    """Embedded runners poll, and need no message."""
    if settings.REDIS_URL:
        from workers.tasks import wake

        wake(job, queues.able_workers(job, queues.live_workers()))


def _is_on_another_device(job: Job, worker: Worker) -> bool:
    """Two workers may have chosen the job at once, when it had no device yet."""
    if not job.ran_on or job.ran_on[-1] == worker.device:
        return False
    return worker not in queues.able_workers(job, [worker, *queues.live_workers()])


def _leases() -> tuple[QuerySet[Job], QuerySet[Chunk]]:
    return (
        Job.objects.filter(state=State.RUNNING, due_at__isnull=False),
        Chunk.objects.filter(due_at__isnull=False),
    )


def _lease(job: Job) -> QuerySet[Any]:
    """The row that this attempt holds, if it still does."""
    jobs, chunks = _leases()
    if job.chunk:
        return chunks.filter(pk=job.chunk.pk, attempt=job.chunk.attempt)
    return jobs.filter(pk=job.pk, attempt=job.attempt)


def _held(job: Job) -> QuerySet[Job]:
    if job.chunk:
        return Job.objects.filter(Exists(_lease(job)), pk=job.pk, state=State.RUNNING)
    return _lease(job)


def _free(leases: QuerySet[Any], **fields: Any) -> None:
    leases.update(**_FREE, **fields, **({"state": State.QUEUED} if leases.model is Job else {}))


def _ended(job: Job, state: State, error: str = "") -> dict[str, Any]:
    expires_at = from_now(timedelta(days=job.keep_days).total_seconds()) if job.keep_days else None
    return {"state": state, "error": error, "finished_at": Now(), "expires_at": expires_at, **_FREE}


@lru_cache(maxsize=64)
def _recent_progress(*attempt: object) -> deque[tuple[float, float]]:
    """When this process saw which share."""
    return deque(maxlen=300)


def _seconds_left(job: Job, progress: float) -> float | None:
    now, seen = time.monotonic(), _recent_progress(job.pk, job.created_at, job.attempt)
    seen.append((now, progress))
    then, earlier = seen[0]
    return (1 - progress) * (now - then) / (progress - earlier) if progress > earlier else None


def _seldom(call: Callable[..., None]) -> Callable[..., None]:
    due = 0.0

    def call_if_due(*arguments: Any) -> None:
        nonlocal due
        if time.monotonic() >= due:
            with surviving_outages():  # A restart of the database must not cost hours of training.
                call(*arguments)
            due = time.monotonic() + REPORT_SECONDS

    return call_if_due
