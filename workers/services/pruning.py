"""Deleting the files of versions that nothing uses. Their figures and history stay."""

import json
from datetime import timedelta
from typing import TypedDict

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from workers import storage
from workers.models import UNFINISHED, Job, Kind, ModelVersion, Schedule, Snapshot
from workers.services import versions
from workers.services.jobs import Conflict

KEPT = 3
PINNED_DAYS = 7


class Pruned(TypedDict):
    """`spared` says why each version that is in use stays."""

    pruned: list[str]
    spared: list[str]


def prune_model(name: str, keep: int = KEPT) -> Pruned:
    """Prune all but the newest `keep` versions."""
    kept = versions.find_version(name).model.versions.filter(pruned_at=None).order_by("-number")
    outcome = Pruned(pruned=[], spared=[])
    for version in kept[keep:]:
        try:
            prune(version)
            outcome["pruned"].append(str(version))
        except Conflict as conflict:
            outcome["spared"].append(str(conflict))
    return outcome


def in_words(outcome: Pruned) -> str:
    return " ".join([f"Pruned {', '.join(outcome['pruned']) or 'nothing'}.", *outcome["spared"]])


def prune(version: ModelVersion) -> None:
    with transaction.atomic():
        live = versions.locked_live_version(version)
        if use := _use(version, live):
            raise Conflict(f"{version} stays, because {use}.")
        version.pruned_at = version.pruned_at or timezone.now()
        version.save(update_fields=["pruned_at"])
        Snapshot.objects.filter(version=version).update(examples=None)
    storage.delete(version.folder)
    storage.forget_copy(version.folder)


def forget_pruned_copies() -> None:
    """Drop this host's copies of the versions that any host has pruned."""
    for place in ModelVersion.objects.exclude(pruned_at=None).values_list("folder", flat=True):
        storage.forget_copy(place)


def _use(version: ModelVersion, live: ModelVersion | None) -> str | None:
    name = str(version)
    if version.live:
        return "it is live"
    if live and live.replaced_id == version.pk:
        return f"a rollback of {live} would go back to it"
    if version.pinned_at and timezone.now() - version.pinned_at < timedelta(days=PINNED_DAYS + 1):
        return f"somebody asked for it by number in the last {PINNED_DAYS} days"
    unfinished = Job.objects.filter(state__in=UNFINISHED)
    if job := unfinished.filter(
        Q(version=version) | Q(kind=Kind.TRAIN, model_name=version.model.name)
    ).first():
        return f"job {job.pk} may need it"
    for pk, request in unfinished.values_list("pk", "request"):
        if json.dumps(name) in json.dumps(request):
            return f"job {pk} needs it"
    if schedule := Schedule.objects.filter(recipe__base=name).first():
        return f"it is the base in the schedule of {schedule.model}"
    if heir := ModelVersion.objects.filter(live=True, training__recipe__base=name).first():
        return f"it is the base on which {heir.model} is retrained"
    return None
