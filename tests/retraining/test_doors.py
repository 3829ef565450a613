"""Starting a training from the API, the admin and the command line."""

import pytest

from scoring.errors import Refusal
from scoring.kinds import KINDS
from scoring.recipes import SHARED, Recipe, all_settings, settings_of
from tests.retraining.conftest import finished
from workers.models import Job
from workers.runners import train as runner
from workers.services import training

BODY = {"kind": "embedding-svm", "dataset": "pilot"}


def test_all_three_queue_the_same_job(api, admin_client, cli, add_labels, tiny_encoder):
    add_labels(40)
    given = {**BODY, "encoder": str(tiny_encoder), "folds": 3, "seed": 7}

    answer = api.post("/api/v1/models/a/train/", {**given, "layers": 2})
    admin_client.post(
        "/admin/workers/trainedmodel/add/",
        {**given, "name": "b", "embedding-svm-layers": 2, "rsrs-penalty": 1},
    )
    printed = cli(
        *("train", "embedding-svm", "--dataset", "pilot", "--name", "c"),
        *("--encoder", tiny_encoder, "--folds", 3, "--seed", 7, "--layers", 2),
    )

    jobs = list(Job.objects.order_by("pk"))
    assert (answer.status_code, [job.state for job in jobs]) == (202, ["queued", "queued", "succeeded"])
    assert jobs[0].request == jobs[1].request == jobs[2].request
    assert "Trained c@1 on 40 texts" in printed.stdout
    manifest = finished(jobs[0]).version.manifest
    assert (manifest["folds"], manifest["seed"], manifest["encoder"]["layers"]) == (3, 7, 2)
    assert api.get(answer["Location"]).data["outcome"]["live"]


def test_a_kind_in_units_of_its_own_has_its_pages_and_can_be_trained_again(admin_client, dataset, publish):
    version = publish("losses")
    version.manifest["kind"] = version.model.scale = "rsrs"
    version.manifest["out_of_fold"] = None
    version.save(), version.model.save()

    for page in (f"modelversion/{version.pk}", f"trainedmodel/{version.model_id}"):
        assert "losses@1" in admin_client.get(f"/admin/workers/{page}/change/").text
    assert training.settle("losses", dataset, Recipe("rsrs")).base == "none"
    with pytest.raises(Refusal, match="on the rsrs scale"):
        training.settle("losses", dataset, Recipe("finetune"))


def test_every_setting_of_every_kind_can_be_given(admin_client, cli):
    page, help = admin_client.get("/admin/workers/trainedmodel/add/").text, cli("train", "--help").stdout

    for kind in KINDS:
        for name in settings_of(kind):
            assert f'name="{kind}-{name}"' in page
            assert f"--{name.replace('_', '-')}" in help
    # Kinds share a flag and a field of the API, which stand beside these.
    assert all(len({each.type for each in meanings.values()}) == 1 for meanings in all_settings().values())
    assert (
        all_settings().keys().isdisjoint([*SHARED, "kind", "name", "model", "dataset", "base", "documents"])
    )


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"kind": "svm"}, "no kind"),
        ({"dataset": "other"}, "no dataset"),
        ({"documents": "other"}, "no dataset"),
        ({"folds": 1}, "from 2 to 20"),
        ({"layers": 0}, "from 1 to"),
        ({"penalty": 1}, "no setting"),
        ({"fold": 3}, "Did you mean 'folds'"),
        ({"base": "/etc"}, "no model named"),
        ({"base": "a\0"}, "Null"),
    ],
)
def test_a_bad_request_queues_nothing(api, add_labels, changes, message):
    add_labels(40)

    answer = api.post("/api/v1/models/ours/train/", {**BODY, **changes})

    assert (answer.status_code, Job.objects.count()) == (400, 0)
    assert message in answer.data["detail"]


def test_too_few_labels_or_one_level_is_refused_at_once(api, dataset, add_labels):
    add_labels(19), add_labels(30, split="test")
    assert "has 19" in api.post("/api/v1/models/ours/train/", BODY).data["detail"]

    add_labels(30)
    dataset.texts.update(label=3)
    assert "more than one level" in api.post("/api/v1/models/ours/train/", BODY).data["detail"]


def test_the_models_page_shows_a_training_and_cancels_it(api, admin_client, add_labels, train, correction):
    add_labels(40)
    train(correction)
    job = api.post("/api/v1/models/ours/retrain/").data

    page = admin_client.get("/admin/workers/trainedmodel/")
    admin_client.post("/admin/workers/trainedmodel/", {"cancel": job["id"]})

    assert "Training ours on pilot" in page.text
    assert page["Refresh"]
    assert Job.objects.get(pk=job["id"]).state == "cancelled"


def test_ctrl_c_cancels_a_commands_training(cli, add_labels, monkeypatch):
    def interrupt(*arguments, **options):
        raise KeyboardInterrupt

    add_labels(40)
    monkeypatch.setattr(runner, "train_model", interrupt)

    assert (
        cli("train", "embedding-svm", "--dataset", "pilot", "--name", "ours", "--base", "none").exit_code == 1
    )
    assert Job.objects.get().state == "cancelled"
