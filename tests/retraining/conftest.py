import random
import shutil

import pytest

from annotations.models import Dataset, Text
from scoring.recipes import Recipe
from tests.tiny import made_up_examples
from workers.runners.execute import execute
from workers.services import training, versions


@pytest.fixture
def dataset(db):
    return Dataset.objects.create(name="pilot")


@pytest.fixture
def add_labels(dataset):
    """New made-up texts, labelled `shift` levels above the tiny model's standard, or at random."""

    def add(count, shift=0, shuffled=False, to=dataset, **fields):
        examples = made_up_examples(count, seed=1 + Text.objects.count())
        labels = [min(each.label + shift, 6) for each in examples]
        if shuffled:
            random.Random(0).shuffle(labels)
        return Text.objects.bulk_create(
            Text(
                dataset=to,
                content=each.text,
                language=each.language,
                imported_label=label,
                label=label,
                **fields,
            )
            for each, label in zip(examples, labels, strict=True)
        )

    return add


@pytest.fixture
def publish(db, tiny_model, tmp_path):
    """Publish a copy of the tiny model under a name."""
    return lambda name: versions.publish_version(name, shutil.copytree(tiny_model, tmp_path / "copy"))


@pytest.fixture
def own_model(tiny_encoder):
    return Recipe("embedding-svm", {"encoder": str(tiny_encoder)})


@pytest.fixture
def correction(publish):
    publish("general")
    return Recipe("embedding-svm", base="general")


def finished(job):
    execute(job.pk)
    job.refresh_from_db()
    assert job.state == "succeeded", job.error
    return job


@pytest.fixture
def train(dataset):
    """Run a training job, and give its version."""
    return lambda recipe, name="ours", on=dataset: finished(training.start_training(name, on, recipe)).version
