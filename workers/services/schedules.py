"""Retraining every so often, once enough labels are new."""

from collections.abc import Callable
from dataclasses import asdict
from datetime import timedelta
from functools import partial

from django.db import IntegrityError, transaction
from django.db.models import Value
from django.db.models.functions import Now

from scoring.errors import Refusal
from scoring.recipes import Recipe
from workers.models import UNFINISHED, Job, Kind, Schedule
from workers.services import snapshots, training
from workers.services.jobs import Conflict


def save_schedule(schedule: Schedule, recipe: Recipe) -> None:
    """A new or changed schedule takes its first look at once. The labels may still be to come."""
    if schedule.enabled or not schedule.pk:
        training.settle(schedule.model, schedule.dataset, recipe)
    schedule.recipe, schedule.due_at = asdict(recipe), Now()
    try:
        with transaction.atomic():
            schedule.save()
    except IntegrityError:
        raise Conflict(
            f"{schedule.model} has a schedule on {schedule.dataset} already. Change that one."
        ) from None
    schedule.refresh_from_db()


def run_schedules() -> None:
    """Any number of processes may call it. The one that moves a schedule's time on has that slot."""
    due = Schedule.objects.filter(enabled=True, due_at__lte=Now())
    for schedule in due.select_related("dataset"):
        try:
            note, start = _look(schedule)
        except Refusal as refusal:
            note, start = f"Skipped. {refusal}", None
        following = Now() + Value(timedelta(minutes=schedule.every_minutes))
        with transaction.atomic():
            if due.filter(pk=schedule.pk).update(due_at=following, note=note) and start:
                Schedule.objects.filter(pk=schedule.pk).update(job=start())


def _look(schedule: Schedule) -> tuple[str, Callable[[], Job]]:
    """What it found, and what queues the job. Refuses where there is no reason to train."""
    name, dataset = schedule.model, schedule.dataset
    if Job.objects.filter(kind=Kind.TRAIN, model_name=name, state__in=UNFINISHED).exists():
        raise Refusal(f"{name} is still training.")
    changed = snapshots.changed_labels(dataset, name)
    found = f"New or changed labels: {changed:,}."
    if changed < schedule.min_labels:
        raise Refusal(f"{found} It waits for {schedule.min_labels:,}.")
    settled, labels = (
        training.settle(name, dataset, Recipe(**schedule.recipe)),
        training.count_labels(dataset),
    )
    return f"Started. {found}", partial(training.queue_training, name, dataset, settled, None, labels)
