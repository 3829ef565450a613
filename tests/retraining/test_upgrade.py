"""An installation from before retraining: the first migrations, and a model folder of format 1."""

import json
import shutil

import numpy as np
import pytest
from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

import readscale
from scoring import catalog
from scoring.weights import write_weights
from workers.models import Job
from workers.services import versions

FIRST = [("annotations", "0001_initial"), ("workers", "0001_initial")]
FOLDER = "models/accurate-0123456789ab"


def write_format_one(folder, tiny_model):
    """A head with no weight on its one support vector, which so scores every sentence at its intercept."""
    encoder = json.loads((tiny_model / "manifest.json").read_text())["encoder"]
    width = 32 + 34
    weights = {
        "centre": np.zeros(width, np.float32),
        "factor": np.ones(width, np.float32),
        "support": np.zeros((1, width), np.float16),
        "support_languages": np.zeros(1, np.uint8),
        "coefficients": np.zeros(1, np.float32),
    }
    manifest = {
        "format": 1,
        "kind": "embedding-svm",
        "scale": "cefr",
        "folds": 5,
        "seed": 0,
        "out_of_fold": {"n": 40, "pearson": 0.5, "rmse": 1.5, "pearson_levels": 0.5, "within_one": 0.7},
        "encoder": {name: encoder[name] for name in ("id", "revision", "digest", "layers")},
        "backend": "onnx-int8",
        "languages": {"en": 40},
        "on_passages": False,
        "svr": {"intercept": 4.25, "gamma": 0.4, "between_languages": 0.75},
        "margins": {"*": [-1, 1]},
        "stretch": None,
    }
    folder.mkdir(parents=True)
    write_weights(folder / "head.safetensors", weights)
    (folder / "manifest.json").write_text(json.dumps(manifest))
    return manifest


@pytest.fixture
def upgraded(transactional_db, tiny_model, monkeypatch):
    monkeypatch.setitem(catalog.BUILT_IN, "accurate", catalog.BuiltIn("cefr", "The later built-in model"))
    monkeypatch.setenv("DATABASE_URL", "set, so that the Python interface looks for stored models")
    try:
        old = MigrationExecutor(connection).migrate(FIRST).apps.get_model
        manifest = write_format_one(settings.READSCALE_HOME / FOLDER, tiny_model)
        model = old("workers.TrainedModel").objects.create(name="accurate", scale="cefr")
        version = model.versions.create(number=1, live=True, folder=FOLDER, manifest=manifest)
        old("workers.DefaultModel").objects.create(id=1, name="accurate")
        owner = old("annotations.User").objects.create(username="shop", role="client")
        version.jobs.create(
            kind="score",
            owner=owner,
            model_name="accurate",
            total=1,
            state="succeeded",
            due_at=timezone.now(),
        )
    finally:
        call_command("migrate", verbosity=0)
    yield
    shutil.rmtree(settings.READSCALE_HOME / FOLDER)


def test_a_model_stored_under_a_name_that_is_now_built_in_goes_on_working(
    upgraded, api, admin_client, add_labels, train, own_model
):
    [result] = api.post("/api/v1/score/", {"texts": ["The dog is big."]}).data["results"]
    old = versions.find_version("accurate")

    assert (result["model"], result["version"], result["score"]) == ("accurate", "1", 4.25)
    assert readscale.score(["The dog is big."], model="accurate") == [result]
    assert Job.objects.get().reference == "accurate@1"
    assert versions.resolve("accurate@starter") == ("accurate", None)
    assert [each["name"] for each in versions.list_models() if "accurate" in each["name"]] == [
        "accurate",
        "accurate@starter",
    ]
    assert "accurate@1" in admin_client.get(f"/admin/workers/trainedmodel/{old.model_id}/change/").text
    assert "4.25" in admin_client.get(f"/admin/workers/modelversion/{old.pk}/change/").text
    assert "no snapshot" in api.post(f"/api/v1/versions/{old.pk}/repeat/").data["detail"]

    add_labels(60)
    new = train(own_model, "accurate")

    assert (new.number, new.live) == (2, True)
    assert "kept no record" in new.gate["reason"]
    assert versions.roll_back(new) == old
