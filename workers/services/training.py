"""Starting a training job. The admin, the API, the command line and schedules all come through here."""

from dataclasses import asdict, replace

from django.db import transaction
from django.db.models import Count, Max, Min

from annotations.models import Dataset, Split, User
from annotations.services.datasets import find_dataset
from scoring import catalog
from scoring.errors import Refusal
from scoring.levels import CEFR, EASE
from scoring.recipes import NO_BASE, Recipe
from scoring.training.examples import Base
from scoring.training.train import CORRECTING, FEWEST_EXAMPLES, check_base
from workers.models import Job, Kind, ModelVersion
from workers.services import lifecycle, snapshots, versions
from workers.services.examples import labelled_texts


def start_training(name: str, dataset: Dataset, recipe: Recipe, owner: User | None = None) -> Job:
    return queue_training(name, dataset, settle(name, dataset, recipe), owner, count_labels(dataset))


def retrain(name: str, owner: User | None = None) -> Job:
    """Train a model as its live version was trained, on its dataset's labels of today."""
    live = versions.find_version(name)
    if live.training is None or live.dataset is None:
        raise Refusal(f"{live} has no recipe or no dataset to train on again. Name a kind and a dataset.")
    return start_training(live.model.name, live.dataset, recipe_of(live), owner)


@transaction.atomic
def repeat(version: ModelVersion, owner: User | None = None) -> Job:
    """Train a version again from its snapshot."""
    snapshot = snapshots.snapshot_of(version)
    name, dataset = version.model.name, snapshot.dataset
    job = queue_training(name, dataset, recipe_of(version), owner, len(snapshots.rows_of(version)))
    dataset.snapshots.create(
        job=job, holds_val=snapshot.holds_val, rows=snapshot.rows, examples=snapshot.examples
    )
    return job


def queue_training(name: str, dataset: Dataset, settled: Recipe, owner: User | None, labels: int) -> Job:
    return lifecycle.enqueue(
        kind=Kind.TRAIN,
        queue="train",
        device=settled.device,
        owner=owner,
        model_name=name,
        dataset=dataset,
        total=labels,
        request=asdict(settled),
    )


def recipe_of(version: ModelVersion) -> Recipe:
    assert version.training is not None
    return Recipe(**version.training["recipe"])


def settle(name: str, dataset: Dataset, recipe: Recipe) -> Recipe:
    """Refuse a recipe that cannot work, and pin its base."""
    versions.check_new_name(name)
    live = versions.live_version(name)
    # A model in units of its own, such as RSRS's, is on no dataset's scale.
    if live and (live.model.scale in (CEFR, EASE) or live.kind != recipe.kind):
        versions.check_new_name(name, dataset.scale)
    if recipe.documents and (documents := find_dataset(recipe.documents)).scale != dataset.scale:
        raise Refusal(
            f"{documents.name} is on the {documents.scale} scale and {dataset.name} on the {dataset.scale} "
            "scale. Calibrate with documents on the same scale."
        )
    if (base := find_base(recipe.base or _usual_base(recipe, dataset, live))) is None:
        return replace(recipe, base=NO_BASE)
    check_base(recipe.kind, base, dataset.scale)
    return replace(recipe, base=f"{base.name}@{base.version}")


def find_base(reference: str | None) -> Base | None:
    if reference is None or reference == NO_BASE:
        return None
    name, version = versions.look_up(reference)
    return Base(
        versions.folder_of(name, version), name, versions.pinned_name(name, version).partition("@")[2]
    )


def count_labels(dataset: Dataset) -> int:
    """Refuses labels that nothing can be learnt from, so that nobody waits for a job to hear it."""
    texts = labelled_texts(dataset).exclude(split=Split.TEST)
    found = texts.aggregate(count=Count("label"), lowest=Min("label"), highest=Max("label"))
    if found["count"] < FEWEST_EXAMPLES:
        raise Refusal(
            f"Training needs at least {FEWEST_EXAMPLES} labelled texts outside the test split, "
            f"and {dataset} has {found['count']}. Import or rate more."
        )
    if found["lowest"] == found["highest"]:
        raise Refusal(
            f"Training needs more than one level, and every label in {dataset} is {found['lowest']:g}. "
            "Rate easier and harder texts too."
        )
    return found["count"]


def _usual_base(recipe: Recipe, dataset: Dataset, live: ModelVersion | None) -> str | None:
    """A model keeps its base. Correcting its own last version would learn the same labels twice."""
    shapes_its_own = recipe.documents or recipe.options.get("encoder") or recipe.options.get("settings")
    if recipe.kind != CORRECTING or shapes_its_own:
        return None
    if live and live.training and recipe_of(live).kind == CORRECTING:
        return recipe_of(live).base
    return catalog.DEFAULT_MODEL if dataset.scale == CEFR else None
