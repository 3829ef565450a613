"""Runs a scoring job in short steps, so that memory stays flat, a new attempt resumes and others can pass."""

from typing import Any, NamedTuple, cast

from django.db import transaction

from annotations.models import Text
from scoring.pacing import Pace, size_of, watched
from scoring.scorers.base import Scorer
from workers.models import Chunk, Job
from workers.services import lifecycle, versions
from workers.services.marks import is_transliterated
from workers.services.scores import JobResult, pack, unpack


class _Item(NamedTuple):
    text: Any
    language: str | None = None
    transliterated: bool = False
    additions: dict[str, Any] = {}
    """What its result gains."""


def run(job: Job) -> None:
    scorer = versions.open_version(job.model_name, job.version)
    pace = Pace()
    with watched(lifecycle.watcher(job)):
        for chunk_id in job.chunks.filter(results=None).order_by("start").values_list("pk", flat=True):
            chunk = Chunk.objects.filter(pk=chunk_id).first()
            if chunk is None:
                raise lifecycle.Superseded
            _score_chunk(job, chunk, scorer, pace)


def _score_chunk(job: Job, chunk: Chunk, scorer: Scorer, pace: Pace) -> None:
    inputs = unpack(chunk.inputs)
    items = _stored_items(inputs) if chunk.stored_texts else [_Item(text) for text in inputs]
    while items:
        lifecycle.give_way(job)
        step = items[: pace.fitting(size_of(item.text) for item in items)]
        with pace.timing(sum(size_of(item.text) for item in step)):
            results = _score(job, scorer, step)
        chunk = _store(job, chunk, inputs, results)
        items, inputs = items[len(step) :], inputs[len(step) :]


def _score(job: Job, scorer: Scorer, items: list[_Item]) -> list[JobResult]:
    asked = job.request.get("transliterated")
    results = scorer.score(
        [item.text for item in items],
        [job.language or item.language for item in items],
        transliterated=[item.transliterated if asked is None else asked for item in items],
    )
    return [cast(JobResult, {**each, **item.additions}) for each, item in zip(results, items, strict=True)]


def _store(job: Job, chunk: Chunk, inputs: list[Any], results: list[JobResult]) -> Chunk:
    """Store the results of a chunk's first inputs. The others become a new chunk, which is returned."""
    count, packed = len(results), pack(results)
    rest = Chunk(job=job, start=chunk.start + count, end=chunk.end, stored_texts=chunk.stored_texts)
    with transaction.atomic():
        lifecycle.advance(job, rest.start / job.total)
        stored = Chunk.objects.filter(pk=chunk.pk)
        if count == len(inputs):
            stored.update(results=packed)
        else:
            stored.update(results=packed, end=rest.start, inputs=pack(inputs[:count]))
            rest.inputs = pack(inputs[count:])
            rest.save()
    return rest


def _stored_items(ids: list[int]) -> list[_Item]:
    rows = Text.objects.filter(pk__in=ids).values_list(
        "pk", "content", "language", is_transliterated(), "external_id"
    )
    found = {
        pk: _Item(content, language or None, marked, {"id": pk} | ({"external_id": own} if own else {}))
        for pk, content, language, marked, own in rows
    }
    deleted = "This text was deleted after the job was accepted."
    return [found.get(pk) or _Item(None, additions={"id": pk, "error": deleted}) for pk in ids]
