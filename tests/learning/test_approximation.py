import numpy as np
import pytest
from django.conf import settings
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import euclidean_distances

from scoring.catalog import open_folder
from scoring.runtime import ignore_progress
from scoring.training import svr
from scoring.training.options import Options
from scoring.training.ridge import Points, Problem
from scoring.training.train import train_model
from scoring.weights import read_weights
from tests.tiny import made_up_examples

CHANCE = np.random.default_rng(0)
FEATURES = CHANCE.normal(size=(600, 4)).astype(np.float32)
TRUTH = np.sin(FEATURES[:, 0]) + FEATURES[:, 1]
LABELS = TRUTH + CHANCE.normal(0, 0.3, 600)
LANGUAGES, FOLDS = CHANCE.choice(["en", "fr"], 600), np.arange(600) % 5


def fit(labels=LABELS, weights=None, **options):
    weights = np.ones(600) if weights is None else weights
    return svr.fit_folds(FEATURES, LANGUAGES, labels, FOLDS, ignore_progress, weights=weights, **options)


def error(predictions):
    return np.sqrt(np.mean((predictions - TRUTH) ** 2))


def test_with_every_text_as_a_centre_it_is_plain_kernel_ridge():
    texts, weights = Points(FEATURES[:80].astype(float), np.full(80, "en")), np.linspace(0.2, 2, 80)
    values = np.exp(-0.4 * euclidean_distances(texts.features)) + 1e4  # The constant frees the intercept.
    seen, held = FOLDS[:80] != 0, FOLDS[:80] == 0
    plain = KernelRidge(0.3, kernel="precomputed").fit(
        values[seen][:, seen], LABELS[:80][seen], weights[seen]
    )

    ridge = Problem(texts, LABELS[:80], weights, texts, 0.4).fit(FOLDS[:80], [0.3], ignore_progress)

    np.testing.assert_allclose(ridge.out_of_fold[held], plain.predict(values[held][:, seen]), atol=0.01)


def test_past_the_limit_a_fixed_number_of_centres_does_about_as_well(monkeypatch):
    _, exact = fit()
    monkeypatch.setattr(svr, "MOST_EXACT", 599)
    monkeypatch.setattr(svr, "CENTRES", 150)

    model, approximate = fit()

    assert len(model.support) == 150
    assert error(model.predict(FEATURES, LANGUAGES)) < error(approximate) < 1.15 * error(exact)


@pytest.mark.parametrize("support", [None, 100])
def test_a_label_does_not_reach_its_own_out_of_fold_prediction(support, monkeypatch):
    monkeypatch.setattr(svr, "_PENALTIES", [0.1])

    before, after = (fit(LABELS + shift * (FOLDS == 2), most_support=support)[1] for shift in (0, 5))

    np.testing.assert_allclose(after[FOLDS == 2], before[FOLDS == 2], atol=1e-4)


@pytest.mark.parametrize("support", [None, 100])
def test_labels_with_little_weight_count_for_little(support):
    wrong = np.arange(600) % 2

    even, weighted = (fit(LABELS + 3 * wrong, 1 - wrong * cut, most_support=support)[1] for cut in (0, 0.99))

    assert error(weighted) < 0.3 * error(even)


def test_the_setting_caps_the_support_vectors_which_take_a_byte_a_number(tiny_encoder, tmp_path):
    options, new = Options(encoder=str(tiny_encoder), settings={"support": 30}), made_up_examples(60, seed=1)
    train_model("embedding-svm", made_up_examples(120), tmp_path, options, settings.READSCALE_RUNTIME)

    support = read_weights(tmp_path / "head.safetensors")["support"]
    scorer = open_folder(tmp_path, settings.READSCALE_RUNTIME, name="small", version="1")
    results = scorer.score([each.text for each in new], [each.language for each in new])

    assert (len(support), support.dtype) == (30, np.int8)
    assert np.corrcoef([each["score"] for each in results], [each.label for each in new])[0, 1] > 0.9
