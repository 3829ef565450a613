import json

import pytest
from django.conf import settings

from annotations.models import Dataset, Rating, Text
from annotations.services.labels import refresh_labels
from scoring.errors import Refusal
from scoring.recipes import Recipe
from tests.retraining.conftest import finished
from workers.models import Job, ModelVersion, Snapshot
from workers.runners import train as runner
from workers.runners.execute import execute
from workers.services import lifecycle, snapshots, training


def meanwhile(monkeypatch, event):
    """Let something happen once, just after a fit."""
    fit = runner.train_model

    def fit_and_then(*arguments, **options):
        monkeypatch.setattr(runner, "train_model", fit)
        trained = fit(*arguments, **options)
        event()
        return trained

    monkeypatch.setattr(runner, "train_model", fit_and_then)


def test_a_stale_attempt_never_publishes_and_the_next_uses_the_same_snapshot(
    dataset, add_labels, own_model, monkeypatch
):
    add_labels(40)
    job = training.start_training("ours", dataset, own_model)

    def lose_the_lease():
        add_labels(40)
        Job.objects.update(state="queued")
        execute(job.pk)

    meanwhile(monkeypatch, lose_the_lease)
    finished(job)

    assert (job.attempt, job.version.training["texts"]) == (2, 40)
    assert ModelVersion.objects.count() == Snapshot.objects.count() == 1
    assert not execute(job.pk)
    assert not list((settings.READSCALE_HOME / "training").iterdir())


def test_a_cancelled_training_leaves_nothing(dataset, add_labels, train, own_model, monkeypatch):
    add_labels(40)
    job = training.start_training("ours", dataset, own_model)
    meanwhile(monkeypatch, lambda: lifecycle.cancel(Job.objects.get()))

    execute(job.pk)

    assert not ModelVersion.objects.exists()
    assert train(own_model).snapshot == Snapshot.objects.get()


def test_a_version_that_went_live_during_the_gate_is_not_replaced_unseen(
    add_labels, train, correction, publish, monkeypatch
):
    add_labels(60, shift=1)
    record = runner.training_record
    monkeypatch.setattr(runner, "training_record", lambda *given: publish("ours") and record(*given))

    version = train(correction)

    assert (version.number, version.live) == (2, False)
    assert "went live meanwhile" in version.gate["reason"]


def test_a_snapshot_repeats_a_run_whatever_became_of_the_labels(api, dataset, add_labels, train, own_model):
    add_labels(40)
    first = train(own_model)
    dataset.texts.all().delete()

    again = finished(Job.objects.get(pk=api.post(f"/api/v1/versions/{first.pk}/repeat/").data["id"])).version

    assert (again.path / "head.safetensors").read_bytes() == (first.path / "head.safetensors").read_bytes()
    assert again.training == first.training
    lines = b"".join(api.get(f"/api/v1/versions/{first.pk}/snapshot/").streaming_content).splitlines()
    assert len(lines) == 40
    assert {"id", "text", "label", "weight", "split", "fold", "trained"} <= json.loads(lines[0]).keys()


def test_only_judgements_are_labels_and_more_raters_weigh_more(api, dataset, add_labels, make_user):
    rated, _ = add_labels(2)
    Text.objects.create(dataset=dataset, content="Nobody has rated this.", language="en")
    Rating.objects.bulk_create(
        Rating(text=rated, rater=make_user(f"r{level}"), level=level) for level in (1, 3, 5)
    )
    refresh_labels(dataset.texts.all())
    api.post("/api/v1/score/", {"texts": ["A client sent this."], "model": "length"})
    execute(api.post("/api/v1/jobs/", {"kind": "score", "dataset": "pilot", "model": "length"}).data["id"])

    assert [(each.label, each.weight) for each in snapshots.gather(dataset, 5).examples] == [(3, 1.5), (2, 1)]


def test_the_newest_out_of_fold_predictions_are_at_hand_by_text(dataset, add_labels, train, own_model):
    assert snapshots.latest_out_of_fold(dataset) is None
    texts = add_labels(60)
    version = train(own_model)

    found, predictions = snapshots.latest_out_of_fold(dataset)

    squared = [(predictions[each.pk] - each.label) ** 2 for each in texts]
    assert found == version
    assert (sum(squared) / 60) ** 0.5 == pytest.approx(version.manifest["out_of_fold"]["rmse"], abs=1e-4)


def test_the_default_base(dataset, add_labels, train, correction):
    def base(name="new", on=dataset, kind="embedding-svm", **given):
        return training.settle(name, on, Recipe(kind, **given)).base

    add_labels(40)
    train(correction)

    assert base() == base(options={"folds": 3, "settings": {}}) == "fast@starter"
    assert base("ours") == base(base="general") == "general@1"
    assert base(base="none") == base(kind="finetune") == base(documents="pilot") == "none"
    assert base(options={"encoder": "x"}) == base(options={"settings": {"layers": 2}}) == "none"
    assert base(on=Dataset.objects.create(name="passages", scale="ease")) == "none"
    with pytest.raises(Refusal):
        base(base="flesch")


def test_one_paragraph_cannot_be_cross_validated(dataset, add_labels, own_model):
    add_labels(25, extra={"paragraph": "1"})
    job = training.start_training("ours", dataset, own_model)

    execute(job.pk)

    assert "more paragraphs" in Job.objects.get().error
