from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from django.conf import settings

from scoring.errors import Refusal
from scoring.evaluation.plans import SPLITS, STUDIES, Plan, read_domain_set
from scoring.evaluation.studies import run_study
from scoring.evaluation.trials import Design, Pool
from scoring.training.examples import Example
from scoring.training.options import Options
from tests.tiny import made_up_examples


def trials(examples, study, split="test", **plan):
    """Each trial's texts to learn from, and to test on."""
    pool = Pool(examples)
    design = Design(Plan(study, "embedding-svm", split, **plan), pool, pool, seed=0)
    return [(pool.take(each.training), pool.take(each.tested)) for each in design.trials()]


@pytest.fixture
def study(tiny_encoder):
    def run(examples, name, split="test", train_on=None, **plan):
        shares = []
        options, plan = (
            Options(encoder=str(tiny_encoder), folds=2),
            Plan(name, "embedding-svm", split, **plan),
        )
        found = run_study(
            plan, examples, options, settings.READSCALE_RUNTIME, shares.append, train_on=train_on
        )
        assert min(np.diff([0, *shares, 1])) > -1e-9
        return found

    return run


@pytest.mark.parametrize("split", SPLITS[1:])
@pytest.mark.parametrize("name", STUDIES)
def test_no_trial_learns_from_a_text_that_it_tests_or_from_the_test_split(examples, name, split):
    twins = [
        replace(each, text=each.text.upper(), split="train", domain="", language="ru")
        for each in examples[::5]
    ]
    reserved = [] if split == "all" else [each for each in examples if each.split == "test"]

    for training, tested in trials(examples + twins, name, split):
        assert training and tested
        assert not {each.text.lower() for each in training} & {
            each.text.lower() for each in tested + reserved
        }


def test_a_curve_adds_texts_and_keeps_its_test():
    found = trials(made_up_examples(400), "curve", "all")

    assert [len(training) for training, _ in found[:-1]] == [50, 100, 200]
    assert len(found[-1][0]) + len(found[-1][1]) == 400
    assert all(
        set(small) < set(large) and first == second for (small, first), (large, second) in pairwise(found)
    )


def test_domains_are_held_out_together(examples):
    [(training, tested)] = trials(examples, "domains", "all", hold_out=[read_domain_set('News, "Law, old"')])

    assert ({each.domain for each in training}, len(tested)) == ({"<b>Poems</b>"}, 96)


def test_transfer_trains_on_one_language_and_tests_on_each(study, examples):
    rows = study(examples, "languages", sources=["en"])["rows"]

    assert [(row["source"], row["target"], row["training_texts"], row["figures"]["n"]) for row in rows] == [
        ("en", "en", 54, 18),
        ("en", "fr", 54, 18),
    ]
    assert rows[0]["figures"]["pearson"] > 0.8


def test_the_model_and_the_baseline_learn_from_the_other_dataset_alone(study, examples):
    stricter = [
        replace(each, label=each.label + 1) for each in made_up_examples(48, seed=3) if each.label < 6
    ]

    rows = study(examples, "domains", "all", train_on=stricter)["rows"]

    assert [row["training_texts"] for row in rows] == [40] * 3
    assert [row["baseline"]["rmse"] for row in rows] == pytest.approx([1] * 3)


def test_a_language_with_too_few_texts_costs_only_its_own_rows(study, examples):
    found = study(
        [*examples, Example("Кошка спит.", "ru", 1, split="train")], "languages", sources=["ru", "fr"]
    )

    assert {row["source"] for row in found["rows"]} == {"fr"}
    assert found["warnings"][0].startswith("No figures for ru → en; ru → fr. Training needs at least 20")


@pytest.mark.parametrize(
    ("changes", "name", "plan", "message"),
    [
        ({}, "domains", {"hold_out": [["Sport"]]}, "domain 'Sport'. Available: <b>"),
        ({}, "languages", {"sources": ["hi"]}, "language 'hi'. Available: en, fr"),
        ({}, "curve", {"sources": ["en"]}, "Only the study `languages`"),
        ({"domain": ""}, "domains", {}, "has a domain"),
        ({"language": "en"}, "languages", {}, "two languages"),
        ({"split": "test"}, "languages", {}, "left to train on"),
        ({"label": 3}, "curve", {}, "easier and harder"),
    ],
)
def test_a_study_that_cannot_be_made_is_refused(study, examples, changes, name, plan, message):
    with pytest.raises(Refusal, match=message):
        study([replace(each, **changes) for each in examples], name, **plan)
