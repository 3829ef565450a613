"""Runs the gate for a model that is to become the default."""

from django.db import transaction

from scoring.pacing import watched
from workers.models import Job
from workers.services import defaults, lifecycle


def run(job: Job) -> None:
    assert job.version is not None
    with watched(lifecycle.watcher(job)):
        verdict = defaults.challenge(job.version, lifecycle.reporter(job))
    with transaction.atomic():
        lifecycle.conclude(
            job, {"gate": verdict, "summary": f"{job.model_name} is the default. {verdict['reason']}"}
        )
        defaults.adopt(job.version, verdict, job.owner)
