import random

import pytest

from annotations.models import Text
from scoring.recipes import Recipe
from tests.tiny import made_up_examples, store_texts
from workers.runners.execute import execute
from workers.services import training


@pytest.fixture
def add_labels(dataset):
    """New made-up texts, labelled `shift` levels above the tiny model's standard, or at random."""

    def add(count, shift=0, shuffled=False, to=dataset, **fields):
        examples = made_up_examples(count, seed=1 + Text.objects.count())
        labels = [min(each.label + shift, 6) for each in examples]
        if shuffled:
            random.Random(0).shuffle(labels)
        return store_texts(to, examples, labels, **fields)

    return add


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
