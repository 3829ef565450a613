import shutil

import pytest
from django.db.models import F

from annotations.models import Dataset
from scoring.training.seen import read_seen, text_digests
from tests.retraining.conftest import finished
from workers.services import defaults, gate, versions


def test_a_first_version_is_live_and_is_compared_with_its_base(add_labels, train, correction):
    add_labels(60, shift=1)

    version = train(correction)

    assert version.live
    assert (version.gate["rival"], version.gate["passed"]) == ("general@1", True)
    assert (version.gate["method"], version.training["texts"]) == ("cross-validation", 60)
    assert versions.default_name() == "fast"


def test_a_better_version_goes_live_and_an_equal_one_does_not(dataset, add_labels, train, correction):
    add_labels(60)
    train(correction)
    dataset.texts.filter(label__lt=6).update(label=F("label") + 1)

    better, equal = train(correction), train(correction)

    assert (better.live, equal.live) == (True, False)
    assert "not clearly better than ours@2" in equal.gate["reason"]
    assert versions.open_scorer("ours").version == "2"


@pytest.mark.parametrize("recipe", ["correction", "own_model"])
@pytest.mark.parametrize("same_dataset", [True, False])
def test_shuffled_labels_keep_the_old_version(request, dataset, add_labels, train, recipe, same_dataset):
    recipe = request.getfixturevalue(recipe)
    add_labels(90)
    train(recipe)
    spoilt = dataset if same_dataset else Dataset.objects.create(name="shuffled")
    add_labels(90, shuffled=True, to=spoilt)

    candidate = train(recipe, on=spoilt)

    assert not candidate.live
    assert "labels and texts belong together" in candidate.gate["reason"]


def test_a_shuffled_batch_is_not_hidden_by_the_good_labels_around_it(add_labels, train, publish, correction):
    first = publish("ours")
    add_labels(60)
    train(correction)
    versions.make_live(first)
    add_labels(60, shuffled=True)
    train(correction)
    add_labels(30)

    assert "do not follow 60 of the new labels" in train(correction).gate["reason"]


def test_a_val_split_is_held_out_and_the_test_split_plays_no_part(dataset, add_labels, train, correction):
    add_labels(48, shift=1, split="train")
    unseen = add_labels(36, shift=1, split="val") + add_labels(36, split="test")
    first = train(correction)
    dataset.texts.filter(split="test").update(label=7 - F("label"))

    second = train(correction, "again")

    assert (first.gate["method"], first.training["held_out"]) == ("held-out texts", 36)
    assert first.gate["overall"]["texts"] <= 36
    assert set(text_digests(each.content for each in unseen)).isdisjoint(read_seen(first.path))
    assert second.gate == first.gate


def test_many_labels_without_a_split_give_up_a_part_for_the_gate(add_labels, train, correction, monkeypatch):
    monkeypatch.setattr(gate, "FEWEST_HELD", 25)
    add_labels(200, shift=1)

    version = train(correction)

    assert version.gate["method"] == "held-out texts"
    assert 28 <= version.training["held_out"] == 200 - version.training["texts"] <= 32


def test_a_model_without_a_rival_learns_from_val_too_and_is_later_judged_out_of_fold(
    add_labels, train, own_model
):
    add_labels(48, split="train"), add_labels(36, split="val")

    first, second = train(own_model), train(own_model)

    assert (first.gate, first.training["texts"], second.training["texts"]) == (None, 84, 84)
    assert (second.gate["method"], second.gate["overall"]["texts"]) == ("cross-validation", 36)
    assert second.gate["overall"]["candidate"] == pytest.approx(second.gate["overall"]["rival"])


def test_a_model_that_has_lost_a_language_is_kept(dataset, add_labels, train, publish, own_model):
    publish("ours")
    add_labels(120, shift=1)
    dataset.texts.filter(language="fr").delete()

    candidate = train(own_model)

    assert not candidate.live
    assert "It is better" in candidate.gate["reason"]
    assert "learnt no fr" in candidate.gate["reason"]


def test_a_rival_that_cannot_be_opened_does_not_cost_the_new_version(add_labels, train, publish, own_model):
    shutil.rmtree(publish("ours").path)
    add_labels(40)

    assert "cannot be compared" in train(own_model).gate["reason"]


def test_the_default_model_passes_the_same_gate(api, add_labels, train, correction):
    versions.make_default("general")
    add_labels(60, shift=1)
    add_labels(60, shuffled=True, to=(spoilt := Dataset.objects.create(name="shuffled")))
    train(correction), train(correction, "noise", spoilt)

    kept = api.post("/api/v1/models/noise/make-default/")
    assert (kept.status_code, versions.default_name()) == (409, "general")
    assert api.post("/api/v1/models/ours/make-default/").data["default"]
    assert api.post("/api/v1/models/noise/make-default/", {"force": True}).data["default"]

    forced, passed, *_ = api.get("/api/v1/promotions/?action=default").data["results"]
    assert (forced["previous"], forced["by"], forced["reason"]) == (
        "ours@1",
        "admin",
        "The gate was overruled.",
    )
    assert "better than general@1" in passed["reason"]


def test_a_default_that_needs_a_worker_is_compared_in_a_job(add_labels, train, correction, monkeypatch):
    versions.make_default("general")
    add_labels(60, shift=1)
    train(correction)
    monkeypatch.setattr(defaults, "needs_worker", lambda name, version: name == "general")

    with monkeypatch.context() as web:
        web.delattr(versions, "open_version")
        job = defaults.propose_default("ours")

    assert versions.default_name() == "general"
    assert finished(job).outcome["gate"]["passed"]
    assert versions.default_name() == "ours"
