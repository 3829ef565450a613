"""Which workers are alive, which of them may take a job, and how much is waiting."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.db.models import BigIntegerField, Exists, F, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce, Now

from workers.models import UNFINISHED, Chunk, Device, Job, Kind, Queue, State, Worker
from workers.services.timing import LEASE_SECONDS, from_now

REMEMBERED_SECONDS = 3600
"""How long a worker that died stays in the list."""

_ROUTING = ("queue", "device", "ran_on")


@dataclass
class QueueFigures:
    name: str
    queued: int
    running: int
    stranded: int
    """Unfinished jobs that no live worker could take."""
    texts_left: int
    oldest_seconds: float
    """How long its oldest queued job has waited."""
    workers: int
    gpu_workers: int
    busy_workers: int


def report(worker: Worker) -> None:
    worker.seen_at = Now()
    worker.save()


def sign_off(names: Iterable[str]) -> None:
    Worker.objects.filter(name__in=names).delete()


def forget_dead_workers() -> None:
    if names := list(Worker.objects.filter(seen_at__lt=from_now(-REMEMBERED_SECONDS)).values_list("name")):
        sign_off(name for (name,) in names)


def known_workers() -> QuerySet[Worker]:
    held = Q(due_at__isnull=False, holder=OuterRef("name"))
    job = Coalesce(
        Subquery(Chunk.objects.filter(held).values("job")[:1]),
        Subquery(Job.objects.filter(held, state=State.RUNNING).values("pk")[:1]),
        output_field=BigIntegerField(),
    )
    facts: dict[str, Any] = {"job": job, "alive": Q(seen_at__gt=from_now(-LEASE_SECONDS))}
    return Worker.objects.annotate(**facts).order_by("host", "queue", "pid")


def live_workers() -> list[Worker]:
    return [worker for worker in known_workers() if worker.alive]


def able_workers(job: Job, workers: Iterable[Worker]) -> list[Worker]:
    """A job that names no device begins on an idle GPU if there is one, and then keeps to its device."""
    fitting = [
        each for each in workers if each.queue == job.queue and job.device in (Device.AUTO, each.device)
    ]
    if job.ran_on:
        return [each for each in fitting if each.device == job.ran_on[-1]] or fitting
    return [each for each in fitting if each.device == Device.CUDA and each.job is None] or fitting


def unfinished_jobs(queue: str) -> QuerySet[Job]:
    return Job.objects.filter(queue=queue, state__in=UNFINISHED)


def free_chunks() -> QuerySet[Chunk]:
    return Chunk.objects.filter(results__isnull=True, due_at__isnull=True)


def waiting_jobs(queue: str) -> list[Any]:
    """Those with work that nobody holds, oldest first, with the fields by which a worker chooses."""
    has_chunk = Q(kind=Kind.SCORE) & Q(Exists(free_chunks().filter(job=OuterRef("pk"))))
    jobs = unfinished_jobs(queue).filter(has_chunk | Q(state=State.QUEUED)).exclude(not_before__gt=Now())
    return list(jobs.order_by("pk").values_list("pk", "owner_id", "urgent", "total", *_ROUTING, named=True))


def notice(job: Job, workers: Iterable[Worker]) -> str | None:
    """Why an unfinished job is not getting on, where the cause is more than its turn in the queue."""
    if job.finished:
        return None
    if job.error:
        return f"This job waits, and will be tried again shortly. {job.error}"
    if not _is_stranded(job, workers):
        return None
    command = f"`readscale worker --queue {Queue.SCORE if job.queue == Queue.SCORE else Queue.TRAIN}`"
    where = {Device.CUDA: " on a machine with a GPU", Device.CPU: " with READSCALE_DEVICE=cpu"}
    return (
        "No worker that could take this job is alive. It is kept, and goes on once an admin starts "
        f"{command}{where.get(Device(job.device), '')}."
    )


def queue_figures() -> list[QueueFigures]:
    workers = live_workers()
    unfinished = Job.objects.filter(state__in=UNFINISHED).annotate(age=Now() - F("created_at"))
    jobs = list(unfinished.values_list("state", "total", "progress", "age", "due_at", *_ROUTING, named=True))
    return [
        _figures(name, [job for job in jobs if job.queue == name], [w for w in workers if w.queue == name])
        for name in Queue.values
    ]


def _figures(name: str, jobs: list[Any], workers: list[Worker]) -> QueueFigures:
    ages = [job.age for job in jobs if job.state == State.QUEUED]
    return QueueFigures(
        name=name,
        queued=len(ages),
        running=len(jobs) - len(ages),
        stranded=sum(_is_stranded(job, workers) for job in jobs),
        texts_left=round(sum(job.total * (1 - job.progress) for job in jobs)),
        oldest_seconds=max(ages, default=timedelta()).total_seconds(),
        workers=len(workers),
        gpu_workers=sum(worker.device == Device.CUDA for worker in workers),
        busy_workers=sum(worker.job is not None for worker in workers),
    )


def _is_stranded(job: Job, workers: Iterable[Worker]) -> bool:
    """A job that a command runs by itself has a lease and no worker."""
    return job.due_at is None and not able_workers(job, workers)
