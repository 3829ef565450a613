from dataclasses import replace

import numpy as np
import pytest

from scoring.errors import Refusal
from scoring.manifest import read_manifest
from scoring.rsrs.formula import ranked_score
from tests.rsrs.reference import losses_of
from tests.tiny import made_up_examples

SENTENCE = "The dog is big."


def test_the_formula_on_numbers_worked_by_hand():
    losses = np.array([9.0, 1.0, 2.0, 4.0])

    assert ranked_score(losses, losses < 0) == pytest.approx((1 + 2.8284 + 6.9282 + 18) / 4, abs=1e-4)
    assert ranked_score(losses, losses == 9) == pytest.approx((1 + 2.8284 + 6.9282 + 36) / 4, abs=1e-4)


def test_only_a_word_outside_the_vocabulary_is_weighed_by_its_rank(make_rsrs, tiny_masked, plain):
    texts = [SENTENCE, "The собака is большая."]

    known, unknown = make_rsrs(tiny_masked, weigh_unknown=True).score(texts, ["en", "en"])

    assert known == plain.score([SENTENCE], ["en"])[0]
    expected = ranked_score(np.array(losses_of(unknown)), np.array([False, True, False, True]))
    assert unknown["score"] == pytest.approx(expected, abs=1e-3)
    assert unknown["score"] > plain.score(texts, ["en", "en"])[1]["score"]


def test_a_marked_sentence_loses_the_penalty_over_its_words(make_rsrs, tiny_masked):
    marked, unmarked = make_rsrs(tiny_masked, penalty=6).score([SENTENCE] * 2, transliterated=[True, False])

    assert unmarked["score"] - marked["score"] == pytest.approx(6 / 4, abs=2e-3)


def labelled_by(scorer, penalty, split, count=24, seed=0):
    """English examples, every third one marked, whose labels follow the scores under this penalty."""
    examples = [each for each in made_up_examples(2 * count, seed) if each.language == "en"]
    results = scorer.score([each.text for each in examples], ["en"] * count)
    marks = [at % 3 == 0 for at in range(count)]
    labels = [r["score"] - mark * penalty / len(r["words"]) for r, mark in zip(results, marks, strict=True)]
    return [
        replace(example, label=1 + label / 100, transliterated=mark, split=split)
        for example, label, mark in zip(examples, labels, marks, strict=True)
    ]


def test_the_penalty_is_fitted_on_the_validation_split_where_there_is_one(make_rsrs, tiny_masked, plain):
    train, val = labelled_by(plain, 30, "train"), labelled_by(plain, 8, "val", seed=1)

    def fitted(examples, **options):
        return read_manifest(make_rsrs(tiny_masked, examples, **options).folder)["penalties"]

    assert fitted(train + val) == {"en": 8, "*": 0}
    assert fitted(train) == {"en": 30, "*": 0}
    assert fitted([replace(each, label=-each.label) for each in train], scale="ease")["en"] == 30


def test_calibration_gives_levels_with_an_interval_and_keeps_the_words(make_rsrs, tiny_masked, plain):
    scorer = make_rsrs(tiny_masked, calibrate=True)
    unseen = made_up_examples(24, seed=5)

    results = scorer.score([each.text for each in unseen], [each.language for each in unseen])

    assert scorer.scale == "cefr"
    assert read_manifest(scorer.folder)["out_of_fold"]["pearson"] > 0.8
    assert np.mean([abs(r["score"] - each.label) for r, each in zip(results, unseen, strict=True)]) < 0.8
    assert all(1 <= r["interval"][0] <= r["score"] <= r["interval"][1] <= 6 and r["level"] for r in results)
    assert results[0]["words"] == plain.score([unseen[0].text], ["en"])[0]["words"]
    assert "untrained_language" in scorer.score(["Собака спит."], ["ru"])[0]["flags"]


def test_calibration_needs_cefr_labels(make_rsrs, tiny_masked):
    with pytest.raises(Refusal, match="needs CEFR labels"):
        make_rsrs(tiny_masked, scale="ease", calibrate=True)
