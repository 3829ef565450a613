"""What callers may see of jobs, how much they may queue, and how long it is kept."""

from django.conf import settings
from django.db.models import Count, F, QuerySet, Sum
from django.db.models.functions import Now

from annotations.models import Role, User
from scoring.errors import OverLimit, Refusal
from workers.models import UNFINISHED, Job
from workers.services import lifecycle

QUEUED_JOBS = 5000
CHARACTERS_A_TEXT = 200
"""For the quota, a job of long texts counts as one text for each so many characters."""
RETRY_SECONDS = 30
EXPIRED_AT_ONCE = 200


class Conflict(Refusal):
    """The request is well formed, but does not fit a job as it is now."""


def jobs_for(user: User) -> QuerySet[Job]:
    jobs = Job.objects.select_related("owner", "dataset", "version__model")
    return jobs if user.role == Role.ADMIN else jobs.filter(owner=user)


def weight_of(texts: int, characters: int) -> int:
    return max(texts, characters // CHARACTERS_A_TEXT)


def check_quota(job: Job) -> None:
    """Call it in the transaction that made the job. A client's only unfinished job is never too large."""
    owner, most = job.owner, settings.READSCALE_QUEUED_TEXTS
    if owner is None or owner.role == Role.ADMIN:
        return
    # A client's submissions pass here one at a time, so each counts those before it.
    User.objects.select_for_update(no_key=True).get(pk=owner.pk)
    others = owner.jobs.filter(state__in=UNFINISHED).exclude(pk=job.pk)
    waiting = others.aggregate(jobs=Count("pk"), texts=Sum(F("weight") * (1 - F("progress"))))
    if waiting["jobs"] >= QUEUED_JOBS:
        cause = f"You have {waiting['jobs']:,} unfinished jobs, which is the limit."
    elif waiting["jobs"] and most and waiting["texts"] + job.weight > most:
        cause = (
            f"You have {waiting['texts']:,.0f} texts waiting, this job adds {job.weight:,}, and the limit is "
            f"{most:,}. Long texts count as one for every {CHARACTERS_A_TEXT} characters."
        )
    else:
        return
    raise OverLimit(
        f"{cause} Send it again when some of your jobs have ended, or cancel some.", RETRY_SECONDS
    )


def delete_job(job: Job) -> None:
    """With its inputs and results. Its workers stop, and a model that it trained stays."""
    with lifecycle.locked(job.pk) as now:
        if now:
            now.delete()


def expire_jobs() -> None:
    """Delete the inputs and results that have had their time. The job stays, to say so."""
    due = Job.objects.filter(expired=False, expires_at__lte=Now())
    for job_id in due.values_list("pk", flat=True)[:EXPIRED_AT_ONCE]:
        with lifecycle.locked(job_id, skip=True) as job:
            if job:
                job.chunks.all().delete()
                # Its Idempotency-Key is free again, so that the same request gets new results.
                due.filter(pk=job_id).update(expired=True, key_digest="", request_digest="")


def expiry_notice(job: Job) -> str:
    return (
        f"The texts and results of job {job.pk} expired on {job.expires_at:%Y-%m-%d} and were deleted. "
        "Send the job again to have them scored."
    )
