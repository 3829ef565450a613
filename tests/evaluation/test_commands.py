import json

import pytest

from annotations.models import Dataset
from workers.models import ModelVersion


def test_the_table_has_intervals_domains_and_the_baseline(cli, dataset):
    printed = cli("evaluate", "fkgl", "--dataset", "made-up", "--split", "all")

    header, model, low, high, baseline = (line.split() for line in printed.stdout.splitlines()[:5])
    assert (header, model[:3]) == (["language", "texts", "model", "r", "Spearman"], ["en", "72", "fkgl"])
    assert float(low[2]) < float(model[3]) < float(high[2])
    assert baseline == ["length", "baseline", "1.000", "1.000"]
    assert "\nLaw, old " in printed.stdout
    assert printed.stderr == "Warning: Left out, as fkgl gives them no score: 72 texts.\n"


def test_a_comparison_ends_with_its_finding(cli, dataset):
    printed = cli("evaluate", "length", "--against", "flesch", "--dataset", "made-up").stdout

    assert printed.splitlines()[-1].startswith(
        "length@formula is better than flesch@formula: the difference in r is +0."
    )


def test_a_study_prints_its_rows_and_stores_no_model(cli, dataset, tiny_encoder):
    study = [
        "study",
        "curve",
        "embedding-svm",
        "--dataset",
        "made-up",
        "--encoder",
        tiny_encoder,
        "--folds",
        2,
    ]

    rows = json.loads(cli(*study, "--split", "val", "--format", "json").stdout)["rows"]

    assert [(row["training_texts"], row["figures"]["n"]) for row in rows] == [(50, 36), (72, 36)]
    assert "\n108 texts " in cli(*study).stdout
    assert not ModelVersion.objects.exists()


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("evaluate length --dataset empty", "no labelled texts. Rate some"),
        ("evaluate length --dataset made-up --split val", "in its val split"),
        ("evaluate fkgl --against osman --dataset made-up", "osman gave none of these texts a score"),
        ("study curve svm --dataset made-up", "no kind of model"),
        ("study curve embedding-svm --dataset made-up --hold-out News", "Only the study `domains`"),
        ("study domains embedding-svm --dataset made-up --train-on empty", "'empty' has no labelled texts"),
    ],
)
def test_a_refusal_names_its_cause(cli, dataset, command, message):
    Dataset.objects.create(name="empty")
    dataset.texts.filter(split="val").update(split="train")

    refused = cli(*command.split())

    assert (refused.exit_code, refused.stdout) == (1, "")
    assert message in refused.stderr
