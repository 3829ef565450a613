"""The model registry: which names exist, which version of each is live, and which is the default."""

import json
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import Any, TypedDict

from django.conf import settings
from django.db import Error, transaction
from django.db.models import Max
from django.utils import timezone

from annotations.models import Action, User
from annotations.services import audit
from scoring import catalog
from scoring.errors import Refusal
from scoring.scorers.base import Scorer
from scoring.scorers.formulas import FORMULAS
from workers import storage
from workers.models import DefaultModel, ModelVersion, Promotion, TrainedModel
from workers.services.jobs import Conflict
from workers.services.placement import needs_worker

_NAME = re.compile(r"\w[\w-]{0,99}")
_NUMBER = re.compile(r"[0-9]{1,9}")


class ListedModel(TypedDict):
    """A built-in or trained model, as lists show it."""

    name: str
    scale: str
    description: str
    built_in: bool
    default: bool
    live_version: int | None


class Files(TypedDict):
    """A folder in storage."""

    folder: str
    manifest: dict[str, Any]


def check_new_name(name: str, scale: str | None = None) -> None:
    """Refuse a name that a new version, on `scale` if that is given, cannot be published under."""
    if not _NAME.fullmatch(name):
        raise Refusal(
            f"{name!r} cannot name a model. Use up to 100 letters, digits, hyphens and underscores."
        )
    if name.lower() in catalog.BUILT_IN and not TrainedModel.objects.filter(name=name).exists():
        raise Refusal(
            f"The name {name!r} is reserved for a built-in model. Choose another, such as my-{name}."
        )
    if scale and (other := TrainedModel.objects.filter(name=name).exclude(scale=scale).first()):
        raise Refusal(
            f"The model {name!r} is on the {other.scale} scale, and this version is on the {scale} scale. "
            "Choose another name."
        )


@contextmanager
def stored(name: str, folder: Path) -> Iterator[Files]:
    """Move a folder into storage, for `add_version` to name within the block.

    The files go first, and outside any transaction: no row points at half a folder, and no lock waits
    for an upload.
    """
    manifest = json.loads((folder / storage.MANIFEST).read_bytes())
    check_new_name(name, manifest["scale"])
    place = storage.store(name, folder)
    try:
        yield Files(folder=place, manifest=manifest)
    except Error:
        raise  # A commit whose answer was lost may have happened, so its files must stay.
    except Exception:
        storage.discard(place)
        raise
    shutil.rmtree(folder)


@transaction.atomic
def add_version(name: str, files: Files, **fields: Any) -> ModelVersion:
    """A new name's first version is live, and a later one is a candidate."""
    scale = files["manifest"]["scale"]
    model, _ = TrainedModel.objects.select_for_update().get_or_create(name=name, defaults={"scale": scale})
    check_new_name(name, scale)
    last = model.versions.aggregate(last=Max("number", default=0))["last"]
    version = model.versions.create(number=last + 1, **files, **fields)
    if last == 0:
        make_live(version, reason="It is the first version.")
    return version


@transaction.atomic
def make_live(version: ModelVersion, by: User | None = None, reason: str = "") -> None:
    """Callers get it from their next call on. Jobs that were already accepted keep their version."""
    live = locked_live_version(version)
    if live != version:
        version.replaced = live
        _switch(live, version, Promotion.Action.PROMOTE, by, reason)


@transaction.atomic
def roll_back(version: ModelVersion, by: User | None = None, reason: str = "") -> ModelVersion:
    """Go from a live version back to the one that it replaced. Naming it makes a second click harmless."""
    live = locked_live_version(version)
    if live != version:
        raise Conflict(f"{version} is not live, so there is nothing to roll back. {live} is.")
    if version.replaced is None:
        raise Conflict(f"{version} replaced no other version. Promote the one that you want.")
    _switch(live, version.replaced, Promotion.Action.ROLL_BACK, by, reason)
    return version.replaced


def locked_live_version(version: ModelVersion) -> ModelVersion | None:
    """Wait for the turn to change a model's versions, and read this one and the live one afresh."""
    model = TrainedModel.objects.select_for_update().get(pk=version.model_id)
    version.refresh_from_db()
    return model.versions.filter(live=True).first()


def _switch(
    live: ModelVersion | None, version: ModelVersion, action: str, by: User | None, reason: str
) -> None:
    check_not_pruned(version)
    version.model.versions.filter(live=True).update(live=False)
    version.live = True
    version.save(update_fields=["live", "replaced"])
    Promotion.objects.create(
        action=action,
        model=version.model.name,
        version=str(version),
        previous=str(live or ""),
        by=by,
        reason=reason,
    )
    done = Action.MODEL_PROMOTED if action == Promotion.Action.PROMOTE else Action.MODEL_ROLLED_BACK
    audit.record(done, version.model, f"{version} in place of {live or 'nothing'}. {reason}".strip())


def check_not_pruned(version: ModelVersion) -> None:
    if version.pruned_at:
        raise Refusal(
            f"{version} was pruned on {version.pruned_at:%Y-%m-%d}, and its files are gone. "
            f"Use {version.model} for its live version."
        )


def default_name() -> str:
    return DefaultModel.objects.values_list("name", flat=True).first() or catalog.DEFAULT_MODEL


def make_default(name: str, by: User | None = None, reason: str = "") -> None:
    """With no gate. A model that cannot be opened is refused, as it would fail callers who name none."""
    model = resolve(find_model(name)["name"])
    check_usable(*model)
    with transaction.atomic():
        previous = pinned_name(*resolve(None))
        DefaultModel.objects.update_or_create(id=1, defaults={"name": name})
        Promotion.objects.create(
            action=Promotion.Action.DEFAULT,
            model=name,
            version=pinned_name(*model),
            previous=previous,
            by=by,
            reason=reason,
        )
        change = f"{pinned_name(*model)} in place of {previous}. {reason}"
        audit.record(Action.DEFAULT_CHANGED, name, change.strip())


def list_models() -> list[ListedModel]:
    live = ModelVersion.objects.filter(live=True).select_related("model").order_by("model__name")
    rows: list[tuple[str, str, str, int | None]] = [
        (version.model.name, version.model.scale, f"Trained here ({version.kind}).", version.number)
        for version in live
    ]
    taken = {name for name, *_ in rows}
    rows += [
        (pinned_name(name, None) if name in taken else name, model.scale, model.description, None)
        for name, model in catalog.BUILT_IN.items()
    ]
    default = default_name()
    return [
        ListedModel(
            name=name,
            scale=scale,
            description=description,
            built_in=number is None,
            default=name == default,
            live_version=number,
        )
        for name, scale, description, number in rows
    ]


def find_model(name: str) -> ListedModel:
    found = next((model for model in list_models() if model["name"] == name), None)
    if found is None:
        raise _unknown(name)
    return found


def resolve(reference: str | None) -> tuple[str, ModelVersion | None]:
    """The name and version that `name`, `name@version` or None mean now. A built-in one has no row.

    Asking for a version by its number keeps it from being pruned for a while.
    """
    name, version = look_up(reference or default_name())
    if version and "@" in (reference or ""):
        now = timezone.now()
        if not version.pinned_at or now - version.pinned_at > timedelta(days=1):
            ModelVersion.objects.filter(pk=version.pk).update(pinned_at=now)
    return name, version


def look_up(reference: str) -> tuple[str, ModelVersion | None]:
    """A model that was stored before its name became a built-in one keeps the name."""
    name, pinned, number = reference.partition("@")
    if not _NAME.fullmatch(name):
        raise _unknown(name)
    versions = ModelVersion.objects.filter(model__name=name).select_related("model").defer("training", "gate")
    if not pinned:
        version = versions.filter(live=True).first()
    else:
        version = versions.filter(number=number).first() if _NUMBER.fullmatch(number) else None
    if version is not None:
        check_not_pruned(version)
        return name, version
    built_in = [pinned_name(name, None)] if name in catalog.BUILT_IN else []
    if built_in and reference in (name, *built_in):
        return name, None
    if known := ", ".join([*map(str, versions.filter(pruned_at=None).order_by("number")), *built_in]):
        raise Refusal(f"The model {name!r} has no version {number[:40]!r}. Use one of {known}.")
    raise _unknown(name)


def find_version(reference: str) -> ModelVersion:
    name, version = look_up(reference)
    if version is None:
        raise Refusal(f"{name} is built in, and comes with every installation. Name a model trained here.")
    return version


def live_version(name: str) -> ModelVersion | None:
    return ModelVersion.objects.filter(model__name=name, live=True).select_related("model").first()


def pinned_name(name: str, version: ModelVersion | None) -> str:
    """A reference that will always mean what `resolve` gave."""
    return str(version) if version else f"{name}@{'formula' if name in FORMULAS else 'starter'}"


def scale_of(name: str, version: ModelVersion | None) -> str:
    return version.model.scale if version else catalog.BUILT_IN[name].scale


def folder_of(name: str, version: ModelVersion | None) -> Path | None:
    return version.path if version else None if name in FORMULAS else catalog.STARTERS / name


def open_version(name: str, version: ModelVersion | None) -> Scorer:
    if version is None:
        return catalog.open_built_in(name, settings.READSCALE_RUNTIME)
    return catalog.open_folder(
        version.path, settings.READSCALE_RUNTIME, name=name, version=str(version.number)
    )


def check_usable(name: str, version: ModelVersion | None) -> None:
    """For the web process. A model that only workers may open just has to be there."""
    if not needs_worker(name, version):
        open_version(name, version)
    elif version:
        storage.check_whole(version.folder)


def open_scorer(reference: str | None) -> Scorer:
    """The scorer for a built-in name, `name`, `name@version`, or the default. A path is never opened."""
    return open_version(*resolve(reference))


def _unknown(name: str) -> Refusal:
    known = ", ".join(model["name"] for model in list_models())
    return Refusal(f"There is no model named {name[:100]!r}. Use one of {known}.")
