"""Runs an evaluation or a study, and keeps its report as the job's outcome."""

from typing import Any

from annotations.models import Dataset
from scoring.errors import Refusal
from scoring.evaluation.plans import Plan
from scoring.evaluation.tables import study_summary, summary
from scoring.pacing import watched
from workers.models import Job
from workers.services import evaluation, lifecycle, versions


def run(job: Job) -> None:
    with watched(lifecycle.watcher(job)):
        outcome = _study(job) if "plan" in job.request else _evaluation(job)
    lifecycle.conclude(job, outcome)


def _evaluation(job: Job) -> dict[str, Any]:
    dataset, request = _dataset(job.dataset_id), job.request
    report = evaluation.evaluate_model(
        versions.pinned_name(job.model_name, job.version),
        dataset,
        request["split"],
        lifecycle.reporter(job),
        against=request["against"],
    )
    return {**report, "summary": summary(report)}


def _study(job: Job) -> dict[str, Any]:
    plan, train_on = Plan(**job.request["plan"]), job.request["train_on"]
    study = evaluation.study_kind(
        plan,
        _dataset(job.dataset_id),
        job.request["options"],
        lifecycle.reporter(job),
        train_on=_dataset(train_on) if train_on else None,
    )
    return {**study, "summary": study_summary(study)}


def _dataset(pk: int | None) -> Dataset:
    dataset = Dataset.objects.filter(pk=pk).first() if pk else None
    if dataset is None:
        raise Refusal("A dataset of this job was deleted before it ran. Start it again with another.")
    return dataset
