import json
import shutil

import pytest

from annotations.models import Dataset
from tests.tiny import publish_version
from workers.models import Job, ModelVersion
from workers.runners.execute import execute


@pytest.fixture
def finish(api):
    def run(accepted):
        assert accepted.status_code == 202, accepted.json()
        execute(accepted.json()["id"])
        return api.get(accepted["Location"]).json()

    return run


def test_the_api_gives_the_report_of_the_command_line(dataset, api, cli, finish):
    job = finish(
        api.post("/api/v1/evaluations/", {"model": "flesch", "against": "length", "dataset": "made-up"})
    )

    printed = cli(
        "evaluate", "flesch", "--against", "length", "--dataset", "made-up", "--format", "json"
    ).stdout
    assert "is worse than length@formula" in job["outcome"].pop("summary")
    assert job["outcome"] == json.loads(printed)
    assert (job["kind"], job["total"], Job.objects.get().queue) == ("evaluate", 36, "evaluate")


def test_a_job_keeps_the_versions_that_were_live(dataset, api, finish, tiny_model, tmp_path):
    for name in "ab":
        publish_version("ours", shutil.copytree(tiny_model, tmp_path / name))
    accepted = api.post("/api/v1/evaluations/", {"model": "ours", "against": "ours", "dataset": "made-up"})
    for number in (1, 2):
        ModelVersion.objects.filter(number=number).update(live=number == 2)

    outcome = finish(accepted)["outcome"]

    assert (outcome["version"], outcome["against"]["version"]) == ("1", "1")
    assert outcome["summary"] == "These texts do not tell ours@1 and ours@1 apart."


def test_a_study_runs_as_a_job(dataset, api, finish, tiny_encoder):
    plan = {"study": "domains", "kind": "embedding-svm", "hold_out": [["News", "Law, old"]]}

    job = finish(api.post("/api/v1/studies/", {**plan, "dataset": "made-up", "encoder": str(tiny_encoder)}))

    [row] = job["outcome"]["rows"]
    assert (row["target"], row["training_texts"], row["figures"]["n"]) == ("News, Law, old", 48, 96)
    assert (
        job["outcome"]["summary"] == f"Held-out domains: r {row['figures']['pearson']:.3f} (News, Law, old)."
    )


def test_a_job_whose_dataset_is_gone_says_so(dataset, api, finish):
    accepted = api.post("/api/v1/evaluations/", {"model": "length", "dataset": "made-up"})
    dataset.delete()

    assert "was deleted" in finish(accepted)["error"]


STUDY = {"study": "curve", "kind": "embedding-svm"}


@pytest.mark.parametrize(
    ("route", "body", "message"),
    [
        ("evaluations", {"model": "nothing"}, "no model named"),
        ("evaluations", {"model": "/tmp"}, "no model named"),
        ("evaluations", {"model": "length", "against": "fast", "dataset": "ease"}, "on the same scale"),
        ("evaluations", {"model": "length", "splits": "val"}, "Did you mean 'split'"),
        ("studies", {**STUDY, "train_on": "ease"}, "on the same scale"),
        ("studies", {**STUDY, "folds": 1}, "from 2 to 20"),
        ("studies", {**STUDY, "study": "domains", "hold_out": [["a\0"]]}, "Null characters"),
        ("studies", {**STUDY, "study": "domains", "hold_out": ["News"]}, "Expected a list"),
    ],
)
def test_a_bad_request_is_refused_before_it_is_queued(dataset, api, route, body, message):
    Dataset.objects.create(name="ease", scale="ease").texts.create(
        content="Hi.", language="en", label=0, split="test"
    )

    answer = api.post(f"/api/v1/{route}/", {"dataset": "made-up", **body})

    assert (answer.status_code, Job.objects.count()) == (400, 0)
    assert message in answer.json()["detail"]
