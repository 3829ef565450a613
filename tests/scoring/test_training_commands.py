import json

import pytest

import readscale
from annotations.models import Dataset, Text
from tests.tiny import made_up_examples
from workers.models import ModelVersion
from workers.services.examples import training_examples


@pytest.fixture
def dataset(transactional_db, monkeypatch):
    monkeypatch.setenv("DATABASE_URL", "set, so that the Python interface looks for stored models")
    dataset = Dataset.objects.create(name="made-up")
    Text.objects.bulk_create(
        Text(dataset=dataset, content=each.text, language=each.language, label=each.label, split=split)
        for seed, split in enumerate(["train", "val", "test"])
        for each in made_up_examples(48, seed)
    )
    return dataset


@pytest.fixture
def train(cli, dataset, tiny_encoder):
    def run(name="ours", kind="embedding-svm"):
        return cli("train", kind, "--dataset", dataset.name, "--name", name, "--encoder", tiny_encoder)

    return run


def test_a_trained_model_works_through_the_command_line_and_python(cli, train):
    assert "Trained ours@1 on 96 texts" in train().stdout

    report = json.loads(cli("evaluate", "ours", "--dataset", "made-up", "--format", "json").stdout)
    printed = json.loads(cli("score", "--model", "ours", "--text", "We go home.", "--format", "jsonl").stdout)

    assert (report["overall"]["n"], list(report["languages"])) == (48, ["en", "fr"])
    assert report["mean_of_languages"]["pearson"] > 0.9
    assert readscale.score(["We go home."], "ours") == [printed]
    assert readscale.Predictor("en", "ours").predict("We go home.") == 1
    with pytest.raises(readscale.Refusal, match="no words"):
        readscale.Predictor("en", "ours").predict("...")


def test_training_a_name_again_leaves_the_live_version(train):
    train()

    assert "candidate" in train().stdout
    assert list(ModelVersion.objects.order_by("number").values_list("live", flat=True)) == [True, False]


def test_training_never_sees_a_test_text(dataset):
    tested = dataset.texts.filter(split="test").first()
    Text.objects.create(
        dataset=dataset, content=tested.content.upper(), language="en", label=3, split="train"
    )

    assert len(training_examples(dataset)) == 96


@pytest.mark.parametrize(
    ("options", "message"), [({"name": "fast"}, "reserved"), ({"kind": "svm"}, "no kind")]
)
def test_a_refused_training_stores_nothing(train, options, message):
    result = train(**options)

    assert result.exit_code == 1
    assert message in result.stderr
    assert not ModelVersion.objects.exists()


def test_scales_do_not_mix(cli, train, dataset):
    train()
    Dataset.objects.update(scale="ease")

    assert "on the same scale" in cli("evaluate", "ours", "--dataset", "made-up").stderr
