"""Scoring for callers: at once, or as a job whose results are read in pages."""

import hashlib
import json
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from operator import itemgetter
from typing import Any, NotRequired

from django.conf import settings
from django.db import IntegrityError, transaction
from django.db.models.functions import Length

from annotations.models import Dataset, Text, User
from scoring import limits
from scoring.errors import Refusal
from scoring.pacing import runs, size_of
from scoring.results import Result
from workers.models import UNFINISHED, Chunk, Device, Job, Kind, Queue, State
from workers.services import jobs, lifecycle, versions
from workers.services.causes import scoring_with
from workers.services.jobs import Conflict
from workers.services.placement import needs_worker

JOB_TEXTS = 1_000_000
# About a second of work for `fast`, which hides the cost of storing it. A slower model's runner splits it.
CHUNK_TEXTS = 500
CHUNK_CHARACTERS = 100_000
WAIT_SECONDS = 5
WAITING_CALLERS = 8
"""Any more are not kept waiting, so that a slow model cannot take all of the web server's threads."""

_places_to_wait = threading.Semaphore(WAITING_CALLERS)


class JobResult(Result):
    """A text of a dataset brings its `id`, and its `external_id` where it was imported with one."""

    id: NotRequired[int]
    external_id: NotRequired[str]


def check_call_size(texts: Sequence[Any]) -> None:
    # A text past the limit for any text is only flagged, so it adds no work.
    characters = sum(size for size in map(size_of, texts) if size <= limits.TEXT_CHARACTERS)
    if len(texts) > limits.CALL_TEXTS or characters > limits.CALL_CHARACTERS:
        raise Refusal(
            f"One call scores up to {limits.CALL_TEXTS} texts and {limits.CALL_CHARACTERS:,} characters, and "
            f"this one has {len(texts):,} and {characters:,}. Send the same body to POST /api/v1/jobs/ with "
            '"kind": "score" added.'
        )


def score_now(
    texts: Sequence[Any],
    *,
    owner: User,
    model: str | None = None,
    language: str | None = None,
    transliterated: bool | None = None,
) -> Sequence[Result] | Job:
    """The results, or the job that will have them if a worker's model needs more than a few seconds."""
    name, version = versions.resolve(model)
    if not needs_worker(name, version):
        with scoring_with(name):
            return versions.open_version(name, version).score(
                texts, [language] * len(texts), transliterated=[bool(transliterated)] * len(texts)
            )
    job = start_job(
        texts,
        owner=owner,
        model=versions.pinned_name(name, version),
        language=language,
        transliterated=transliterated,
        urgent=True,
    )
    answer = wait_for(job)
    if not isinstance(answer, Job):
        jobs.delete_job(job)  # Nobody was told of it, and texts that are scored at once are not kept.
    return answer


def wait_for(job: Job) -> Sequence[Result] | Job:
    """A scoring job's results if they come within a few seconds, and else the job."""
    if _places_to_wait.acquire(blocking=False):
        try:
            deadline = time.monotonic() + WAIT_SECONDS
            unfinished = Job.objects.filter(pk=job.pk, state__in=UNFINISHED)
            while unfinished.all().exists() and time.monotonic() < deadline:
                time.sleep(0.02)
        finally:
            _places_to_wait.release()
    now = Job.objects.filter(pk=job.pk).first()  # Another caller may have read and deleted it.
    if now and not now.finished:
        return now
    results = read_results(job, 0, job.total) if now and now.state == State.SUCCEEDED else []
    if len(results) < job.total:
        raise Refusal(
            (now and now.error) or f"{job} was cancelled before it had finished. Send the texts again."
        )
    return results


def start_job(
    source: Dataset | Sequence[Any],
    *,
    owner: User,
    model: str | None = None,
    language: str | None = None,
    transliterated: bool | None = None,
    device: str = Device.AUTO,
    key: str = "",
    urgent: bool = False,
) -> Job:
    """Queue some texts, or those that a dataset has now. The same `key` again gives the same job."""
    request = {} if transliterated is None else {"transliterated": transliterated}
    dataset = source if isinstance(source, Dataset) else None
    chunks, characters = _dataset_chunks(source) if isinstance(source, Dataset) else _text_chunks(source)
    digests = {}
    if key:
        sent = [dataset.name] if dataset else [chunk.inputs for chunk in chunks]
        routing = [] if device == Device.AUTO else [str(device)]
        request_digest = _digest([model, language, *sent, *request.items(), *routing])
        digests = {"key_digest": _digest([key]), "request_digest": request_digest}
    name, version = versions.resolve(model)
    try:
        with transaction.atomic():
            job = lifecycle.enqueue(
                kind=Kind.SCORE,
                queue=Queue.SCORE,
                device=device,
                urgent=urgent,
                request=request,
                owner=owner,
                model_name=name,
                version=version,
                language=language or "",
                dataset=dataset,
                total=chunks[-1].end,
                weight=jobs.weight_of(chunks[-1].end, characters),
                keep_days=settings.READSCALE_KEEP_JOB_DAYS,
                **digests,
            )
            jobs.check_quota(job)
            for chunk in chunks:
                chunk.job = job
            Chunk.objects.bulk_create(chunks, batch_size=50)
    except IntegrityError:
        if not key:
            raise
        return _repeated(owner, **digests)
    job.refresh_from_db()
    return job


def scored_count(job: Job) -> int:
    """How many results can be read: those of its first texts, up to the first that has none."""
    unscored = job.chunks.filter(results__isnull=True).order_by("start").values_list("start", flat=True)
    if (gap := unscored.first()) is not None:
        return gap
    return job.total if job.chunks.exists() else 0


def read_results(job: Job, start: int, end: int) -> list[JobResult]:
    """The results from position `start` up to `end`, in input order."""
    return _read(job, "results", start, min(end, scored_count(job)))


def read_scored_texts(job: Job, start: int, end: int) -> Iterator[tuple[str, JobResult]]:
    """Results beside their texts. What was no string, or has been deleted, is an empty text."""
    end = min(end, scored_count(job))
    for first in range(start, end, CHUNK_TEXTS):
        last = min(first + CHUNK_TEXTS, end)
        results, texts = _read(job, "results", first, last), _read(job, "inputs", first, last)
        if results and "id" in results[0]:
            contents = dict(Text.objects.filter(pk__in=texts).values_list("pk", "content"))
            texts = [contents.get(pk) for pk in texts]
        yield from zip((text if isinstance(text, str) else "" for text in texts), results, strict=True)


def pack(values: Sequence[Any]) -> bytes:
    return json.dumps(values, ensure_ascii=False, separators=(",", ":")).encode(errors="surrogatepass")


def unpack(packed: bytes | memoryview) -> list[Any]:
    return json.loads(str(packed, "utf-8", "surrogatepass"))


def _read(job: Job, column: str, start: int, end: int) -> list[Any]:
    chunks = job.chunks.filter(start__gt=start - CHUNK_TEXTS, start__lt=end, end__gt=start)
    values = []
    for first, packed in chunks.filter(results__isnull=False).order_by("start").values_list("start", column):
        values += unpack(packed)[max(start - first, 0) : end - first]
    if len(values) < end - start:
        raise Conflict(f"The results of job {job.pk} were deleted just now. Send the job again.")
    return values


def _repeated(owner: User, key_digest: str, request_digest: str) -> Job:
    job = owner.jobs.get(key_digest=key_digest)
    if job.request_digest != request_digest:
        raise Conflict(
            f"This Idempotency-Key started job {job.pk}, with another body. Use a new key for each new job."
        )
    return job


def _text_chunks(texts: Sequence[Any]) -> tuple[list[Chunk], int]:
    if not 0 < len(texts) <= JOB_TEXTS:
        raise Refusal(
            f"A job takes 1 to {JOB_TEXTS:,} texts, and this one has {len(texts):,}. "
            "Split it, or import the texts as a dataset."
        )
    return _chunks(((text, size_of(text)) for text in texts), stored_texts=False)


def _dataset_chunks(dataset: Dataset) -> tuple[list[Chunk], int]:
    sizes = dataset.texts.order_by("pk").values_list("pk", Length("content"))
    chunks, characters = _chunks(sizes.iterator(), stored_texts=True)
    if not chunks:
        raise Refusal(f"The dataset {dataset.name!r} has no texts to score. Import some first.")
    return chunks, characters


def _chunks(sized: Iterable[tuple[Any, int]], *, stored_texts: bool) -> tuple[list[Chunk], int]:
    """With the number of characters in all of them."""
    chunks, start, characters = [], 0, 0
    for run in runs(sized, itemgetter(1), CHUNK_CHARACTERS, CHUNK_TEXTS):
        inputs, sizes = zip(*run, strict=True)
        chunks.append(
            Chunk(start=start, end=start + len(run), stored_texts=stored_texts, inputs=pack(inputs))
        )
        start, characters = start + len(run), characters + sum(sizes)
    return chunks, characters


def _digest(parts: Iterable[object]) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part if isinstance(part, bytes) else ascii(part).encode())
    return digest.hexdigest()
