from dataclasses import replace

import numpy as np
import pytest
from django.conf import settings

from scoring.blending.model import parse_members
from scoring.blending.settings import FOR_ENGLISH_PASSAGES, FOR_SENTENCES
from scoring.catalog import open_folder
from scoring.errors import Refusal
from scoring.training.options import Options
from scoring.training.train import train_model
from tests.tiny import made_up_examples

RUNTIME = settings.READSCALE_RUNTIME
EXAMPLES = [replace(each, label=-each.label) for each in made_up_examples(60)]


@pytest.fixture
def train(tiny_encoder, tmp_path_factory):
    def run(kind, **chosen):
        folder = tmp_path_factory.mktemp("model")
        options = Options(scale="ease", encoder=str(tiny_encoder), settings=chosen)
        out_of_fold = train_model(kind, EXAMPLES, folder, options, RUNTIME).out_of_fold
        results = open_folder(folder, RUNTIME, name="ours", version="1").score(
            [each.text for each in EXAMPLES]
        )
        return out_of_fold, results

    return run


def test_a_blend_is_the_mean_of_its_members(train):
    members = [train("embedding-svm"), train("embedding-svm", whole=True, support=10)]

    out_of_fold, results = train("blend", members="embedding-svm + embedding-svm whole=true support=10")

    np.testing.assert_allclose(out_of_fold, np.mean([own for own, _ in members], axis=0), atol=1e-4)
    scores = np.array([[each["score"] for each in own] for _, own in members])
    assert np.abs(scores[0] - scores[1]).max() > 0.1
    assert [each["score"] for each in results] == pytest.approx(scores.mean(axis=0), abs=0.002)


def test_an_ease_score_comes_with_its_percentile_among_the_labels(train):
    labels = np.array([each.label for each in EXAMPLES])

    for result in train("embedding-svm")[1]:
        assert 100 * np.mean(labels < result["score"] - 0.01) - 2 <= result["percentile"]
        assert result["percentile"] <= 100 * np.mean(labels <= result["score"] + 0.01) + 2


def test_members_are_read_with_their_own_options():
    assert parse_members("finetune rate=1e-4 + embedding-svm 'encoder=/my encoder'") == [
        ("finetune", {"settings": {"rate": 1e-4}}),
        ("embedding-svm", {"encoder": "/my encoder", "settings": {}}),
    ]
    assert [len(parse_members(usual)) for usual in (FOR_SENTENCES, FOR_ENGLISH_PASSAGES)] == [2, 2]


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ("finetune", "two members"),
        ("finetune + rsrs", "not with 'rsrs'"),
        ("finetune + finetune epochs", "name=value"),
        ("finetune + finetune epochs=many", "whole number"),
        ("finetune + finetune folds=3", "share their folds"),
        ("finetune + 'finetune", "cannot be read"),
    ],
)
def test_unclear_members_are_refused(members, cause):
    with pytest.raises(Refusal, match=cause):
        parse_members(members)
