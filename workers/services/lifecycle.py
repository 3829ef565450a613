"""Every change of a job's state. Each is one conditional UPDATE, so any of them may race with any other."""

import logging
import time
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Case, Expression, F, IntegerField, QuerySet, Value, When
from django.db.models.functions import Coalesce, Greatest, Now

from scoring.runtime import Progress
from workers.models import UNFINISHED, Job, State

logger = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 5
TICK_SECONDS = 5
LEASE_SECONDS = 25
LONGEST_RESEND_SECONDS = 45
ALLOWED_LOSSES = 3
REPORT_SECONDS = 1
IDLE_RUNNER_SECONDS = 0.5
"""An idle runner takes a job within this time."""


class Superseded(Exception):
    """The job was cancelled or given to another attempt, so this attempt must stop."""


@transaction.atomic
def enqueue(**fields: Any) -> Job:
    job = Job.objects.create(due_at=_after(_resend_seconds(0)), **fields)
    transaction.on_commit(lambda: _send(job))
    return job


def next_queued(queues: list[str]) -> int | None:
    return _first(Job.objects.filter(queue__in=queues))


def urgent_before(job_id: int) -> int | None:
    """The urgent job that should run before this one, which a broker's order knows nothing of."""
    queue = Job.objects.filter(pk=job_id, state=State.QUEUED).values("queue")
    first = _first(Job.objects.filter(queue__in=queue, urgent=True))
    return None if first == job_id else first


@transaction.atomic
def claim(job_id: int) -> Job | None:
    """Begin a new attempt, unless the job is no longer waiting."""
    claimed = Job.objects.filter(pk=job_id, state=State.QUEUED).update(
        state=State.RUNNING,
        attempt=F("attempt") + 1,
        due_at=_after(LEASE_SECONDS),
        seconds_left=None,
        started_at=Coalesce("started_at", Now()),
    )
    return Job.objects.select_related("version__model").get(pk=job_id) if claimed else None


def heartbeat(job: Job) -> bool:
    """Renew the lease, and say whether this attempt still holds the job."""
    return bool(_held(job).update(due_at=_after(LEASE_SECONDS)))


def advance(job: Job, progress: float) -> None:
    """Call this first in the transaction that stores a piece of work: it fences off older attempts."""
    if not _held(job).update(
        progress=Greatest("progress", Value(float(progress))),
        # Work that is only done again earns no more attempts, or a crash halfway would repeat for ever.
        losses=Case(When(progress__lt=progress, then=0), default="losses", output_field=IntegerField()),
        seconds_left=_seconds_left(job, float(progress)),
        due_at=_after(LEASE_SECONDS),
    ):
        raise Superseded


def reporter(job: Job) -> Progress:
    """For a runner that stores nothing on its way. Call it often: it raises once the job is cancelled."""
    return _seldom(lambda share: advance(job, share))


def watcher(job: Job) -> Callable[[], None]:
    """Like `reporter`, for where the share is unknown."""

    def check() -> None:
        if not _held(job).exists():
            raise Superseded

    return _seldom(check)


def give_way(job: Job) -> None:
    """Queue this job again if an urgent one found no idle runner. Call it where no work is unstored."""
    waiting = Job.objects.filter(
        state=State.QUEUED, queue=job.queue, urgent=True, created_at__lte=_after(-IDLE_RUNNER_SECONDS)
    )
    if (waiting.filter(attempt=0) if job.urgent else waiting).exists():
        if _held(job).update(state=State.QUEUED, sends=0, due_at=_after(_resend_seconds(0))):
            _send(job)
        raise Superseded


def conclude(job: Job, outcome: dict[str, Any], **fields: Any) -> None:
    """Succeed with an outcome. Call it in the transaction that publishes the work, which it may undo."""
    if not succeed(job, outcome=outcome, **fields):
        raise Superseded


def succeed(job: Job, **fields: Any) -> bool:
    return bool(_held(job).update(state=State.SUCCEEDED, progress=1, finished_at=Now(), **fields))


def fail(job: Job, error: str) -> None:
    _held(job).update(state=State.FAILED, error=error, finished_at=Now())


def release(job: Job) -> None:
    """Hand a job back when its worker is told to stop, so that it need not wait for the lease to end."""
    _held(job).update(state=State.QUEUED, sends=0, due_at=Now())


def cancel(job: Job) -> None:
    """Stop a job, keeping the results that it has. A finished job stays as it is."""
    Job.objects.filter(pk=job.pk, state__in=UNFINISHED).update(state=State.CANCELLED, finished_at=Now())
    job.refresh_from_db()


def tick() -> None:
    """Recover the jobs whose worker or message was lost. Any number of processes may call it."""
    expired = Job.objects.filter(state=State.RUNNING, due_at__lte=Now())
    # Reading first keeps an idle service from waiting for SQLite's write lock.
    if expired.exists():
        expired.filter(losses__lt=ALLOWED_LOSSES).update(
            state=State.QUEUED, losses=F("losses") + 1, sends=0, due_at=Now()
        )
        expired.filter(losses__gte=ALLOWED_LOSSES).update(
            state=State.FAILED,
            finished_at=Now(),
            error=f"The worker died {ALLOWED_LOSSES + 1} times in a row on this job. "
            "It may be short of memory. Ask an admin to check its log, then send the job again.",
        )
    if settings.REDIS_URL:
        _resend_stranded()


def _resend_stranded() -> None:
    stranded = Job.objects.filter(state=State.QUEUED, due_at__lte=Now())
    for job in stranded.order_by("pk")[:100]:
        again = _after(_resend_seconds(job.sends + 1))
        if stranded.filter(pk=job.pk).update(sends=F("sends") + 1, due_at=again) and not _send(job):
            return


def _send(job: Job) -> bool:
    """Wake a Celery worker. Embedded runners poll, and need no message."""
    if not settings.REDIS_URL:
        return True
    from workers.tasks import BROKER_ERRORS, run_job

    try:
        run_job.apply_async([job.pk], queue=job.queue)
    except BROKER_ERRORS as error:
        logger.warning("Job %s is saved and will be sent again, as Redis did not take it: %s", job.pk, error)
        return False
    return True


def _first(jobs: QuerySet[Job]) -> int | None:
    """Urgent jobs go first, and of those the ones that have not had a turn."""
    turns = Case(When(urgent=True, then="attempt"), default=0, output_field=IntegerField())
    waiting = jobs.filter(state=State.QUEUED).order_by("-urgent", turns, "pk")
    return waiting.values_list("pk", flat=True).first()


def _held(job: Job) -> QuerySet[Job]:
    return Job.objects.filter(pk=job.pk, state=State.RUNNING, attempt=job.attempt)


def _seconds_left(job: Job, progress: float) -> float | None:
    now = time.monotonic()
    job.recent_progress.append((now, progress))
    then, earlier = job.recent_progress[0]
    return (1 - progress) * (now - then) / (progress - earlier) if progress > earlier else None


def _seldom(call: Callable[..., None]) -> Callable[..., None]:
    due = 0.0

    def call_if_due(*arguments: Any) -> None:
        nonlocal due
        if time.monotonic() >= due:
            call(*arguments)
            due = time.monotonic() + REPORT_SECONDS

    return call_if_due


def _resend_seconds(sends: int) -> int:
    return min(10 * 2**sends, LONGEST_RESEND_SECONDS)


def _after(seconds: float) -> Expression:
    """A time on the database's clock, which all hosts share."""
    return Now() + Value(timedelta(seconds=seconds))
