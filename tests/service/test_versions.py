import json
import shutil

import pytest

from scoring.errors import Refusal
from tests.tiny import publish_version
from workers.runners.execute import execute
from workers.services import scores, versions


def test_a_first_version_is_live_and_a_later_one_is_a_candidate(publish, tmp_path):
    first, second = publish("ours"), publish("ours")

    assert (first.live, second.live) == (True, False)
    assert not (tmp_path / "finished").exists()
    assert json.loads((second.path / "manifest.json").read_text()) == second.manifest
    assert versions.open_scorer("ours").version == "1"
    assert versions.open_scorer("ours@2").version == "2"
    assert versions.default_name() == "fast"


@pytest.mark.parametrize("name", ["fast", "Flesch", "", "a b", "../up", "ours@2", "x" * 101, "end\n"])
def test_reserved_and_malformed_names_are_refused(db, name):
    with pytest.raises(Refusal):
        versions.check_new_name(name)


def test_a_model_keeps_one_scale(publish, tiny_model, tmp_path):
    manifest = publish("ours").manifest
    folder = shutil.copytree(tiny_model, tmp_path / "other")
    (folder / "manifest.json").write_text(json.dumps({**manifest, "scale": "ease"}))

    with pytest.raises(Refusal, match="on the cefr scale"):
        publish_version("ours", folder)
    assert folder.exists()


def test_an_unknown_name_or_version_lists_the_known_ones(publish):
    publish("ours")

    with pytest.raises(Refusal, match=r"'our'.*ours.*flesch"):
        versions.open_scorer("our")
    with pytest.raises(Refusal, match="ours@1"):
        versions.open_scorer("ours@7")


def test_the_version_in_a_built_in_result_can_be_pinned(db):
    scorer = versions.open_scorer("length")

    assert versions.open_scorer(f"length@{scorer.version}") == scorer
    with pytest.raises(Refusal, match="no version"):
        versions.open_scorer("length@other")


def test_a_caller_cannot_name_a_folder(post, tiny_model):
    answer = post("score/", {"texts": ["A dog."], "model": str(tiny_model)})

    assert answer.status_code == 400
    assert "no model named" in answer.data["detail"]


def test_a_job_keeps_the_version_that_it_began_with(publish, client_user):
    publish("ours")
    job = scores.start_job(["A dog."], owner=client_user, model="ours")
    versions.make_live(publish("ours"))

    execute(job.pk)

    assert scores.read_results(job, 0, 1)[0]["version"] == "1"
    assert versions.open_scorer("ours").version == "2"


def test_an_admin_changes_what_callers_get_through_the_api(publish, api, post):
    publish("ours")
    candidate = publish("ours")

    assert post("models/ours/make-default/", {}).status_code == 403
    assert post(f"versions/{candidate.pk}/make-live/", {}).status_code == 403
    assert api.post("/api/v1/models/ours/make-default/").data["default"]
    assert api.post(f"/api/v1/versions/{candidate.pk}/make-live/").data["live"]

    [result] = post("score/", {"texts": ["A dog."]}).data["results"]
    assert (result["model"], result["version"]) == ("ours", "2")
    assert [each["name"] for each in api.get("/api/v1/models/").data["results"] if each["default"]] == [
        "ours"
    ]
    assert [each["live"] for each in api.get("/api/v1/versions/?model=ours").data["results"]] == [False, True]


def test_a_model_that_cannot_be_opened_does_not_become_the_default(publish, api):
    shutil.rmtree(publish("ours").path)

    assert api.post("/api/v1/models/ours/make-default/").status_code == 400
    assert versions.default_name() == "fast"
