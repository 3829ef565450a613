import json
import shutil
from itertools import islice, pairwise, permutations

import numpy as np
import pytest
from django.conf import settings
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.svm import SVR

from scoring.catalog import open_folder
from scoring.errors import Refusal
from scoring.evaluation.report import evaluate
from scoring.runtime import ignore_progress
from scoring.scorers import pieces
from scoring.scorers.documents import fit_stretch
from scoring.training import svr
from scoring.training.examples import Example
from scoring.training.folds import deal_folds
from scoring.training.options import Options
from scoring.training.train import train_model
from tests.tiny import made_up_examples

RUNTIME = settings.READSCALE_RUNTIME
NEW = made_up_examples(240, seed=1)


def at_level(level):
    return [example.text for example in NEW if example.label == level and example.language == "en"]


def scores(scorer, texts):
    return [result["score"] for result in scorer.score(texts, ["en"] * len(texts))]


def test_it_learns_and_its_interval_holds_most_new_labels(tiny_scorer):
    overall = evaluate(tiny_scorer, NEW, "cefr")["overall"]

    assert overall["pearson"] > 0.9
    assert 0.7 < overall["interval_coverage"] < 0.95


def test_the_folds_add_up_to_the_mean_of_plain_svrs():
    chance = np.random.default_rng(0)
    features, labels = chance.normal(size=(90, 5)).astype(np.float32), chance.normal(size=60)
    languages, folds = chance.choice(["en", "fr"], 90), np.arange(60) % 3
    kernel = np.exp(-svr.GAMMA * euclidean_distances(features))
    kernel *= np.where(languages[:, None] == languages, 1, svr.BETWEEN_LANGUAGES)
    by_fold = []
    for fold in range(3):
        seen = np.flatnonzero(folds != fold)
        plain = SVR(kernel="precomputed", C=svr.C, epsilon=svr.EPSILON)
        by_fold.append(plain.fit(kernel[np.ix_(seen, seen)], labels[seen]).predict(kernel[:, seen]))

    model, out_of_fold = svr.fit_folds(
        features[:60], languages[:60], labels, folds, ignore_progress, weights=np.ones(60)
    )

    np.testing.assert_allclose(
        model.predict(features[60:], languages[60:]), np.mean(by_fold, 0)[60:], atol=0.02
    )
    np.testing.assert_allclose(out_of_fold, np.array(by_fold)[folds, np.arange(60)], atol=5e-3)


@pytest.mark.parametrize(("spread", "factor"), [(0.95, 1 / 0.95), (0.3, pieces.MOST_WIDENING), (1.5, 1)])
def test_scores_are_widened_about_their_mean_within_a_limit(spread, factor):
    labels = np.arange(1.0, 7)
    scores = 3.5 + spread * (labels - 3.5)

    slope, shift = pieces.fit_widening(scores, labels)

    np.testing.assert_allclose(slope * scores + shift - 3.5, factor * spread * (labels - 3.5))


@given(st.lists(st.text("abc", max_size=3), min_size=1))
def test_equal_texts_share_a_fold_whatever_their_order(keys):
    dealt = dict(zip(keys, deal_folds(keys, 5, 0), strict=True))

    assert list(deal_folds(keys[::-1], 5, 0)) == [dealt[key] for key in keys[::-1]]
    assert np.ptp(np.bincount(list(dealt.values()), minlength=5)) <= 1


def test_a_score_is_the_same_alone_and_in_a_batch(tiny_scorer):
    texts = [example.text for example in NEW[:40]]

    assert [scores(tiny_scorer, [text])[0] for text in texts] == pytest.approx(
        scores(tiny_scorer, texts), abs=0.0101
    )


@pytest.mark.parametrize("sentences", [1, 2, 3, 6, 15])
def test_repeating_a_text_does_not_move_its_score(tiny_scorer, sentences):
    text = " ".join(at_level(4)[:sentences])
    once, five_times = scores(tiny_scorer, [text, " ".join([text] * 5)])

    assert five_times == pytest.approx(once, abs=0.0101)


def test_a_document_is_stretched_without_a_step(tiny_scorer):
    sentences = [" ".join(order) + "." for order in islice(permutations(at_level(4)[0][:-1].split()), 20)]
    growing = scores(tiny_scorer, [" ".join(sentences[:count]) for count in range(2, 21)])

    assert growing[-1] > np.mean(scores(tiny_scorer, sentences)) + 0.8
    assert max(abs(after - before) for before, after in pairwise(growing)) < 0.25


def test_a_long_easy_text_stays_easy(tiny_scorer):
    assert scores(tiny_scorer, [" ".join(at_level(1))])[0] < 1.5


def test_the_stretch_recovers_a_line():
    labels = np.arange(1, 7)
    stretch = fit_stretch(labels / 2 + 1, labels, (1, 6))

    assert (stretch.slope, stretch.intercept, *stretch.margins) == pytest.approx((2, -2, 0, 0))


@pytest.mark.parametrize(
    ("text", "flag", "scored"),
    [
        ("", "no_words", False),
        ("?! … 2024 ـــ", "no_words", False),
        ("١٢٣ १२३", "no_words", False),
        ("a\0b", "invalid_text", False),
        ("a\ud83d", "invalid_text", False),
        (None, "invalid_text", False),
        pytest.param("a" * 2_000_001, "invalid_text", False, id="too long"),
        ("xkcq wvzp jjqk", "unknown_words", True),
        ("ъыщф жцэъ щщъх", "unknown_words", True),
        ("Wir gehen morgen früh zusammen einkaufen.", "untrained_language", True),
        ("今天天气很好，我们去公园吧。", "untrained_language", True),
    ],
)
def test_an_odd_text_is_flagged_and_its_neighbours_are_scored(tiny_scorer, text, flag, scored):
    before, odd, after = tiny_scorer.score(["We go home.", text, "We go home."])

    assert flag in odd["flags"]
    assert (odd["score"] is not None) == scored
    assert before == after
    assert (before["level"], before["flags"]) == ("A1", [])


@given(st.text())
def test_any_text_gets_a_result_within_the_scale(tiny_scorer, text):
    [result] = tiny_scorer.score([text], ["en"])

    if result["score"] is None:
        assert result["flags"]
    else:
        assert 1 <= result["interval"][0] <= result["score"] <= result["interval"][1] <= 6


def test_a_model_of_passages_scores_them_whole_on_its_own_scale(tiny_encoder, tmp_path):
    passages = [
        Example(" ".join(at_level(level)[start : start + 5]), "en", -level)
        for level in range(1, 7)
        for start in range(0, 10, 2)
    ]
    train_model("embedding-svm", passages, tmp_path, Options("ease", str(tiny_encoder)), RUNTIME)
    scorer = open_folder(tmp_path, RUNTIME, name="passages", version="1")

    easy, hard = scorer.score([" ".join(at_level(level)[15:]) for level in (1, 6)])

    assert (easy["scale"], easy["level"]) == ("ease", None)
    assert hard["score"] < -4 < -2 < easy["score"]


@pytest.mark.parametrize(
    ("examples", "message"),
    [(NEW[:5] * 9, "at least 20 different"), ([each for each in NEW if each.label == 3], "every label is 3")],
)
def test_labels_that_cannot_teach_are_refused(tmp_path, examples, message):
    with pytest.raises(Refusal, match=message):
        train_model("embedding-svm", examples, tmp_path, Options(), RUNTIME)


def test_a_model_from_a_later_release_is_refused(tiny_model, tmp_path):
    folder = shutil.copytree(tiny_model, tmp_path / "later")
    (folder / "manifest.json").write_text(json.dumps({"format": 99}))

    with pytest.raises(Refusal, match="Upgrade Readscale"):
        open_folder(folder, RUNTIME, name="later", version="1")
