from datetime import timedelta

import pytest
from django.utils import timezone

from scoring.errors import Refusal
from scoring.recipes import Recipe
from workers.models import ModelVersion, Schedule
from workers.services import lifecycle, pruning, scores, training, versions
from workers.services.schedules import save_schedule


def test_rollbacks_retrace_promotions_and_all_are_recorded(api, cli, publish):
    _, second, _, fourth = (publish("ours") for _ in range(4))
    api.post(f"/api/v1/versions/{second.pk}/make-live/")
    cli("model", "promote", "ours@4")

    assert api.post(f"/api/v1/versions/{fourth.pk}/roll-back/").data["number"] == 2
    assert api.post(f"/api/v1/versions/{fourth.pk}/roll-back/").status_code == 409
    assert cli("model", "roll-back", "ours").stdout == "ours@1 is live again.\n"
    assert "replaced no other" in cli("model", "roll-back", "ours").stderr
    assert [
        (each["action"], each["version"], each["by"])
        for each in api.get("/api/v1/promotions/").data["results"]
    ] == [
        ("roll-back", "ours@1", None),
        ("roll-back", "ours@2", "admin"),
        ("promote", "ours@4", None),
        ("promote", "ours@2", "admin"),
        ("promote", "ours@1", None),
    ]


def test_pruning_spares_whatever_is_in_use(api, admin_user, dataset, add_labels, train, publish):
    made = [publish("ours") for _ in range(9)]
    add_labels(40)
    versions.make_live(made[1])
    api.post("/api/v1/score/", {"texts": ["A dog."], "model": "ours@3"})
    scores.start_job(["A dog."], owner=admin_user, model="ours@4")
    train(Recipe("embedding-svm", base="ours@5"), "heir")
    training.start_training("other", dataset, Recipe("embedding-svm", base="ours@6"))
    save_schedule(Schedule(model="later", dataset=dataset), Recipe("embedding-svm", base="ours@7"))
    ModelVersion.objects.filter(number=4).update(pinned_at=None)

    outcome = api.post("/api/v1/models/ours/prune/", {"keep": 1}).data

    assert (outcome["pruned"], len(outcome["spared"])) == (["ours@8"], 7)
    assert [each.number for each in made if not each.path.exists()] == [8]


def test_a_pruned_version_is_refused_and_its_number_is_never_used_again(api, admin_user, publish):
    publish("ours")
    old = publish("ours")
    lifecycle.cancel(scores.start_job(["A dog."], owner=admin_user, model="ours@2"))
    ModelVersion.objects.update(pinned_at=timezone.now() - timedelta(days=9))

    pruning.prune(old)

    with pytest.raises(Refusal, match="was pruned"):
        versions.open_scorer("ours@2")
    assert api.post(f"/api/v1/versions/{old.pk}/make-live/").status_code == 400
    assert api.get(f"/api/v1/versions/{old.pk}/export/").status_code == 400
    assert versions.open_scorer("ours").version == "1"
    assert publish("ours").number == 3
