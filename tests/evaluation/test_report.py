import json
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from scoring.errors import Refusal
from scoring.evaluation.report import evaluate
from scoring.evaluation.tables import summary
from scoring.training.examples import Example
from tests.tiny import made_up_examples


@pytest.fixture
def labels(examples):
    return np.array([each.label for each in examples], dtype=float)


@pytest.fixture
def errors(examples):
    return np.random.default_rng(0).normal(0, 0.7, len(examples)).round(3)


def test_each_language_and_domain_has_its_own_figures(examples, labels, lookup):
    errors = np.array([(each.language == "fr") * 1 + (each.domain == "News") * 2 for each in examples])

    report = evaluate(lookup(examples, labels + errors, margin=0.5), examples, "cefr")

    english, french = (4 / 3) ** 0.5, (11 / 3) ** 0.5
    assert [each["rmse"] for each in report["languages"].values()] == pytest.approx([english, french])
    assert report["mean_of_languages"]["rmse"] == pytest.approx((english + french) / 2)
    assert report["domains"]["News"]["rmse"] == pytest.approx(6.5**0.5)
    assert report["overall"]["interval_coverage"] == pytest.approx(1 / 3)
    assert json.loads(json.dumps(report, allow_nan=False)) == report


def test_the_mean_of_two_languages_is_surer_than_either(examples, labels, errors, lookup):
    report = evaluate(lookup(examples, labels + errors), examples, "cefr")

    widths = [np.ptp(each["intervals"]["rmse"]) for each in report["languages"].values()]
    assert np.ptp(report["mean_of_languages"]["intervals"]["rmse"]) == pytest.approx(
        np.hypot(*widths) / 2, rel=0.15
    )


def test_a_perfect_share_is_not_called_certain(examples, labels, lookup):
    overall = evaluate(lookup(examples, labels), examples, "cefr")["overall"]

    assert (overall["within_one"], overall["intervals"]["within_one"]) == (1, None)


def test_the_baseline_is_a_line_on_sentence_length(examples, labels, errors, lookup):
    noisy = [replace(each, label=each.label + error) for each, error in zip(examples, errors, strict=True)]

    baseline = evaluate(lookup(noisy, labels), noisy, "cefr")["baseline"]["overall"]

    r = stats.pearsonr([len(each.text.split()) for each in noisy], labels + errors).statistic
    assert (baseline["pearson"], baseline["rmse"]) == pytest.approx(
        (r, (labels + errors).std() * (1 - r**2) ** 0.5)
    )


@pytest.mark.parametrize(
    ("own", "scale", "metrics"),
    [
        ("ease", "ease", {"pearson", "spearman", "rmse"}),
        ("rsrs", "cefr", {"pearson", "spearman"}),
        (
            "cefr",
            "cefr",
            {"pearson", "spearman", "rmse", "pearson_levels", "macro_f1", "kappa", "within_one"},
        ),
    ],
)
def test_a_model_gets_the_metrics_that_its_scale_allows(examples, labels, lookup, own, scale, metrics):
    report = evaluate(lookup(examples, labels, scale=own), examples, scale)

    assert set(report["overall"]) == metrics | {"n", "intervals"}
    assert list(report["picture"]) == ["confusion" if own == "cefr" else "points"]


def test_two_models_are_compared_on_the_texts_that_both_scored(examples, labels, errors, lookup):
    worse = lookup(examples[4:], (labels + 1.1 * errors)[4:], "theirs")

    report = evaluate(lookup(examples, labels + errors), examples, "cefr", against=worse)

    assert (report["unscored"], report["overall"]["n"], report["against"]["overall"]["n"]) == (4, 140, 140)
    assert report["difference"]["overall"]["rmse"] == pytest.approx(
        -0.1 * report["overall"]["rmse"], abs=1e-3
    )
    assert summary(report).startswith("ours@1 is better than theirs@1: the difference in RMSE is -0.0")
    assert report["warnings"] == ["Left out, as ours or theirs gives them no score: 4 texts."]


def test_models_with_equal_errors_are_not_told_apart(examples, labels, errors, lookup):
    other = lookup(examples, labels + errors[::-1], "theirs")

    assert "do not tell" in summary(
        evaluate(lookup(examples, labels + errors), examples, "cefr", against=other)
    )


def test_a_formula_that_falls_with_the_level_is_compared_by_its_strength(examples, labels, errors, lookup):
    falling = lookup(examples, 100 - 10 * labels, "falling", scale="flesch")

    report = evaluate(lookup(examples, labels + errors), examples, "cefr", against=falling)

    assert report["against"]["overall"]["pearson"] == pytest.approx(-1)
    assert report["difference"]["overall"]["pearson"] == pytest.approx(report["overall"]["pearson"] - 1)
    assert "is worse than falling@1" in summary(report)


def test_a_text_that_was_trained_on_is_reported_in_any_spelling(tiny_scorer, examples):
    seen = [
        replace(each, text=" " + each.text.upper().replace(" ", "", 1)) for each in made_up_examples(120)[-3:]
    ]

    assert evaluate(tiny_scorer, examples[:20], "cefr")["warnings"] == []
    report = evaluate(tiny_scorer, examples[:20] + seen, "cefr")
    assert report["trained_on"] == 3
    assert "tiny@1 was trained on 3 of these 23 texts" in report["warnings"][0]


def test_a_version_without_a_record_is_not_taken_for_clean(tiny_scorer, examples, tmp_path):
    manifest = json.loads((tiny_scorer.folder / "manifest.json").read_text())
    (tmp_path / "manifest.json").write_text(json.dumps({**manifest, "format": 1}))

    report = evaluate(replace(tiny_scorer, folder=tmp_path), examples[:20], "cefr")

    assert report["trained_on"] is None
    assert "kept no record" in report["warnings"][0]


def test_one_text_is_enough_and_none_is_refused(tiny_scorer):
    texts = [Example("...", "en", 1), Example("We go home.", "en", 2)]

    overall = evaluate(tiny_scorer, texts, "cefr")["overall"]

    assert (overall["n"], overall["pearson"], overall["intervals"]["rmse"]) == (1, None, None)
    with pytest.raises(Refusal, match="none of these texts"):
        evaluate(tiny_scorer, texts[:1], "cefr")
