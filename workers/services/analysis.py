"""Reports on one text, for the Analyse page and the API."""

from django.core.files.uploadedfile import UploadedFile

from annotations.models import User
from annotations.services.imports import uploaded
from scoring.analysis import check_request, report_from
from scoring.files.documents import read_document
from scoring.results import Report
from workers.models import Job, Kind
from workers.services import jobs, scores, versions


def analyse(
    text: str,
    *,
    owner: User,
    model: str | None,
    language: str | None,
    target: int | None,
    transliterated: bool | None,
    job: int | None,
) -> Report | Job:
    """The report, or the job of a model that needs longer. Given that `job`, it waits for it again.

    Texts that are analysed are not kept, so a job is deleted once it is used or outdated.
    """
    name, version = versions.resolve(model)
    check_request(text, name, versions.scale_of(name, version), target)
    earlier = owner.jobs.filter(pk=job, kind=Kind.SCORE, urgent=True, total=1).first() if job else None
    answer = None
    try:
        if earlier and _asked(earlier) == ([[text]], name, language or "", bool(transliterated)):
            answer = scores.wait_for(earlier)
    finally:
        if earlier and not isinstance(answer, Job):
            jobs.delete_job(earlier)
    answer = answer or scores.score_now(
        [text], owner=owner, model=model, language=language, transliterated=transliterated
    )
    return answer if isinstance(answer, Job) else report_from(text, answer[0], target)


def _asked(job: Job) -> tuple[object, ...]:
    texts = [scores.unpack(inputs) for inputs in job.chunks.values_list("inputs", flat=True)]
    return texts, job.model_name, job.language, bool(job.request.get("transliterated"))


def uploaded_text(upload: UploadedFile) -> str:
    with uploaded([upload]) as [source]:
        return read_document(source.path, name=source.name)
