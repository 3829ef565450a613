"""Runs a training job: freeze the labels, fit, face the gate, publish."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.conf import settings
from django.db import transaction

from annotations.services.datasets import find_dataset
from scoring import catalog
from scoring.errors import Refusal
from scoring.gate import Verdict
from scoring.pacing import watched
from scoring.recipes import NO_BASE, Recipe
from scoring.runtime import Progress, ignore_progress, part
from scoring.training.options import Options
from scoring.training.train import train_model
from workers.models import UNFINISHED, Job, ModelVersion, Snapshot
from workers.services import gate, lifecycle, snapshots, training, versions
from workers.services.examples import training_examples
from workers.services.gate import Contender
from workers.services.records import training_record

_FITTING = 0.95


def run(job: Job, shown: Progress = ignore_progress) -> None:
    """`shown` is told the progress too."""
    report = lifecycle.reporter(job)

    def progress(share: float) -> None:
        report(share)
        shown(share)

    recipe = Recipe(**job.request)
    snapshot = Snapshot.objects.filter(job=job).first() or _freeze(job, recipe)
    labelled, dataset = snapshots.unpacked(snapshot), snapshot.dataset
    with _scratch(job) as folder, watched(lifecycle.watcher(job)):
        trained = train_model(
            recipe.kind,
            labelled.chosen(labelled.fitted(snapshot.holds_val)),
            folder,
            Options(scale=dataset.scale, **recipe.options),
            settings.READSCALE_RUNTIME,
            documents=labelled.documents,
            base=training.find_base(recipe.base),
            progress=part(progress, 0, _FITTING),
        )
        opener = partial(
            catalog.open_folder, folder, settings.READSCALE_RUNTIME, name=job.model_name, version=""
        )
        candidate = Contender(job.model_name, trained.manifest["scale"], folder, opener)
        rival = next(iter(_rivals(job, recipe)), None)
        verdict = (
            gate.compare(candidate, rival, labelled, dataset, part(progress, _FITTING, 1)) if rival else None
        )
        record = training_record(recipe, snapshot, labelled, trained)
        with versions.stored(job.model_name, folder) as files, lifecycle.locked(job.pk):
            _publish(job, files, snapshot, record, verdict)
    shown(1)


def _rivals(job: Job, recipe: Recipe) -> list[Contender]:
    """The live version and then the base, as far as there are any."""
    live = versions.live_version(job.model_name)
    models: list[tuple[str, ModelVersion | None]] = [(job.model_name, live)] if live else []
    if recipe.base and recipe.base != NO_BASE:
        models.append(versions.look_up(recipe.base))
    return [Contender.named(*model) for model in models]


def _freeze(job: Job, recipe: Recipe) -> Snapshot:
    if job.dataset is None:
        raise Refusal("The dataset was deleted before training began. Train on another.")
    labelled = snapshots.gather(job.dataset, Options(**recipe.options).folds)
    if recipe.documents:
        labelled = replace(labelled, documents=training_examples(find_dataset(recipe.documents)))
    rivals = _rivals(job, recipe)
    holds_val = bool(rivals) and gate.held_out(labelled, rivals) is not None
    if len({example.fold for example in labelled.chosen(labelled.fitted(holds_val))}) < 2:
        raise Refusal(
            "The labelled texts outside the test split are repeats, or sentences of one paragraph, so no "
            "model could be checked on texts that it had not seen. Rate texts from more paragraphs."
        )
    content = snapshots.packed(labelled)
    with transaction.atomic():
        lifecycle.advance(job, 0)
        return job.dataset.snapshots.create(job=job, holds_val=holds_val, **content)


@contextmanager
def _scratch(job: Job) -> Iterator[Path]:
    """An empty folder for this attempt alone. What failed or killed jobs left behind is cleared away."""
    root = settings.READSCALE_HOME / "training"
    root.mkdir(exist_ok=True)
    folders = list(root.iterdir())
    unfinished = {str(pk) for pk in Job.objects.filter(state__in=UNFINISHED).values_list("pk", flat=True)}
    for folder in folders:
        if folder.name.partition("-")[0] not in unfinished:
            shutil.rmtree(folder, ignore_errors=True)
    Snapshot.objects.filter(version=None).exclude(job__state__in=UNFINISHED).delete()
    with TemporaryDirectory(prefix=f"{job.pk}-", dir=root, ignore_cleanup_errors=True) as scratch:
        (folder := Path(scratch, "version")).mkdir()
        yield folder


def _publish(
    job: Job, files: versions.Files, snapshot: Snapshot, record: dict[str, Any], verdict: Verdict | None
) -> None:
    """The version and the job's success are one commit, which only the newest attempt can make."""
    lifecycle.advance(job, 1)
    frozen = Snapshot.objects.select_for_update().filter(pk=snapshot.pk)
    if not frozen.exists():
        raise Refusal("The dataset was deleted during training, so the model was not kept.")
    version = versions.add_version(job.model_name, files, dataset=snapshot.dataset, training=record)
    frozen.update(version=version)
    if not version.live:
        live = versions.locked_live_version(version)
        if verdict is None or verdict["rival"] != str(live):
            reason = f"{live} went live meanwhile, and the two were not compared."
            verdict = Verdict(rival=str(live), passed=False, reason=reason)
        elif verdict["passed"]:
            versions.make_live(version, reason=verdict["reason"])
    ModelVersion.objects.filter(pk=version.pk).update(gate=verdict)
    outcome = {
        "version": str(version),
        "live": version.live,
        "gate": verdict,
        "summary": _summary(version, verdict),
    }
    lifecycle.conclude(job, outcome, version=version)


def _summary(version: ModelVersion, verdict: Verdict | None) -> str:
    if version.number == 1:
        return f"{version} is live, as a first version. {verdict['reason'] if verdict else ''}".strip()
    assert verdict is not None
    if version.live:
        return f"{version} passed the gate and is live. {verdict['reason']}"
    return f"The gate kept {verdict['rival']} live, and {version} is a candidate. {verdict['reason']}"
