"""Evaluations and studies on a dataset: at once, or as a job."""

from dataclasses import asdict
from typing import Any

from django.conf import settings

from annotations.models import Dataset, User
from scoring.errors import Refusal
from scoring.evaluation.plans import ALL, Plan
from scoring.evaluation.report import Evaluation, check_scale, evaluate
from scoring.evaluation.studies import Study, run_study
from scoring.runtime import Progress
from scoring.training.options import Options
from workers.models import Job, Kind, ModelVersion
from workers.services import lifecycle, versions
from workers.services.examples import labelled_examples, labelled_texts


class DatasetEvaluation(Evaluation):
    dataset: str
    split: str


class DatasetStudy(Study):
    dataset: str
    split: str
    train_on: str
    options: dict[str, Any]


def evaluate_model(
    model: str, dataset: Dataset, split: str, progress: Progress, *, against: str | None = None
) -> DatasetEvaluation:
    _count_labelled(dataset, split)
    scorer, other = versions.open_scorer(model), versions.open_scorer(against) if against else None
    examples = labelled_examples(dataset, None if split == ALL else split)
    report = evaluate(scorer, examples, dataset.scale, progress, against=other)
    return {"dataset": dataset.name, "split": split, **report}


def start_evaluation(
    model: str, dataset: Dataset, split: str, *, against: str | None = None, owner: User
) -> Job:
    """The job keeps the versions that are live now."""
    total = _count_labelled(dataset, split)
    name, version = _resolve(model, dataset)
    request = {
        "split": split,
        "against": versions.pinned_name(*_resolve(against, dataset)) if against else None,
    }
    return _enqueue(dataset, owner, request, total=total, model_name=name, version=version)


def study_kind(
    plan: Plan,
    dataset: Dataset,
    options: dict[str, Any],
    progress: Progress,
    *,
    train_on: Dataset | None = None,
) -> DatasetStudy:
    """`options` come from `checked_options`."""
    _check_study(plan, dataset, train_on)
    found = run_study(
        plan,
        labelled_examples(dataset, None),
        Options(scale=dataset.scale, **options),
        settings.READSCALE_RUNTIME,
        progress,
        train_on=labelled_examples(train_on, None) if train_on and train_on != dataset else None,
    )
    source = (train_on or dataset).name
    return {"dataset": dataset.name, "split": plan.split, "train_on": source, "options": options, **found}


def start_study(
    plan: Plan, dataset: Dataset, options: dict[str, Any], *, train_on: Dataset | None = None, owner: User
) -> Job:
    total = _check_study(plan, dataset, train_on)
    request = {"plan": asdict(plan), "options": options, "train_on": train_on.pk if train_on else None}
    return _enqueue(dataset, owner, request, total=total, model_name=plan.kind)


def _resolve(reference: str, dataset: Dataset) -> tuple[str, ModelVersion | None]:
    name, version = versions.resolve(reference)
    check_scale(name, versions.scale_of(name, version), dataset.scale)
    return name, version


def _check_study(plan: Plan, dataset: Dataset, train_on: Dataset | None) -> int:
    """Refuses what can be seen to fail without reading the texts, and counts those that may be tested."""
    if train_on:
        _count_labelled(train_on, ALL)
        if train_on.scale != dataset.scale:
            raise Refusal(
                f"{train_on} is on the {train_on.scale} scale and {dataset} on the {dataset.scale} scale. "
                "Train on a dataset on the same scale."
            )
    return _count_labelled(dataset, plan.split)


def _count_labelled(dataset: Dataset, split: str) -> int:
    labelled = labelled_texts(dataset)
    if not labelled.exists():
        raise Refusal(f"The dataset {dataset.name!r} has no labelled texts. Rate some, or import labels.")
    count = (labelled if split == ALL else labelled.filter(split=split)).count()
    if not count:
        raise Refusal(
            f"The dataset {dataset.name!r} has no labelled texts in its {split} split. "
            f"Choose another split, or `{ALL}`."
        )
    return count


def _enqueue(dataset: Dataset, owner: User, request: dict[str, Any], **fields: Any) -> Job:
    queue = "train" if "plan" in request else "evaluate"  # A study trains many models.
    return lifecycle.enqueue(
        kind=Kind.EVALUATE, queue=queue, owner=owner, dataset=dataset, request=request, **fields
    )
