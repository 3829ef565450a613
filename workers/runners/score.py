"""One short step of a scoring job, so that memory stays flat, a crash costs little and others can pass."""

from collections import defaultdict
from typing import Any, NamedTuple, cast
from weakref import WeakValueDictionary

from annotations.models import Text
from scoring.pacing import Pace, size_of, watched
from scoring.scorers.base import Estimator, Scorer
from workers.models import Chunk, Job
from workers.services import lifecycle, versions
from workers.services.causes import scoring_with
from workers.services.marks import is_transliterated
from workers.services.scores import JobResult, pack, unpack

loaded: WeakValueDictionary[str, Estimator] = WeakValueDictionary()
"""The models that this process has scored with, for as long as the catalog keeps them in memory."""
paces: defaultdict[str, Pace] = defaultdict(Pace)


class _Item(NamedTuple):
    text: Any
    language: str | None = None
    transliterated: bool = False
    additions: dict[str, Any] = {}
    """What its result gains."""


def run(job: Job) -> None:
    assert job.chunk is not None
    with scoring_with(job.model_name):
        scorer, pace = versions.open_version(job.model_name, job.version), paces[job.reference]
    if scorer.folder:
        loaded[job.reference] = scorer.estimator
    inputs = unpack(job.chunk.inputs)
    items = _stored_items(inputs) if job.chunk.stored_texts else [_Item(text) for text in inputs]
    step = items[: pace.fitting(size_of(item.text) for item in items)]
    with watched(lifecycle.watcher(job)), pace.timing(sum(size_of(item.text) for item in step)):
        results = _score(job, scorer, step)
    _store(job, job.chunk, inputs, results)


def _score(job: Job, scorer: Scorer, items: list[_Item]) -> list[JobResult]:
    asked = job.request.get("transliterated")
    with scoring_with(job.model_name):
        results = scorer.score(
            [item.text for item in items],
            [job.language or item.language for item in items],
            transliterated=[item.transliterated if asked is None else asked for item in items],
        )
    return [cast(JobResult, {**each, **item.additions}) for each, item in zip(results, items, strict=True)]


def _store(job: Job, chunk: Chunk, inputs: list[Any], results: list[JobResult]) -> None:
    """Store the results of a chunk's first inputs. The others become a new chunk."""
    count, packed = len(results), pack(results)
    stored, end = Chunk.objects.filter(pk=chunk.pk), chunk.start + count
    with lifecycle.storing(job, count):
        if end == chunk.end:
            stored.update(results=packed)
            return
        stored.update(results=packed, end=end, inputs=pack(inputs[:count]))
        # It inherits the losses, or a text that kills its worker would be crept up on, a death at a time.
        job.chunks.create(
            start=end,
            end=chunk.end,
            stored_texts=chunk.stored_texts,
            inputs=pack(inputs[count:]),
            losses=chunk.losses,
        )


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
