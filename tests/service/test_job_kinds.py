import csv
import json

import pytest

from annotations.models import Rating, Text
from scoring.scorers.base import Estimate, Scorer
from workers.models import Job, Kind
from workers.runners.execute import execute
from workers.services import lifecycle, scores, versions


@pytest.fixture
def training(db):
    return lifecycle.claim(lifecycle.enqueue(kind=Kind.TRAIN, queue="train", model_name="ours", total=90).pk)


@pytest.fixture
def telling(monkeypatch):
    """A model whose score tells whether a text was marked as transliterated."""

    class Telling:
        scale = "ease"

        def predict(self, readings):
            words = [{"start": 0, "end": 3, "loss": 2.5}]
            return [
                Estimate(each.transliterated, [None] * len(each.spans), words=words, percentile=41.5)
                for each in readings
            ]

    monkeypatch.setattr(versions, "open_version", lambda name, version: Scorer(name, "1", Telling()))


def test_a_training_shows_its_time_left_and_then_its_outcome(training, api, admin_client, monkeypatch):
    address, page = f"/api/v1/jobs/{training.pk}/", f"/admin/workers/job/{training.pk}/change/"
    report = lifecycle.reporter(training)
    with monkeypatch.context() as clock:
        for now, share in [(1000, 0.25), (1600, 0.5), (1600.5, 0.9)]:
            clock.setattr(lifecycle.time, "monotonic", lambda now=now: now)
            report(share)

    running = api.get(address).data
    assert (running["progress"], running["seconds_left"], running["owner"]) == (0.5, 1200, None)
    assert "50%, about 20\xa0minutes left" in admin_client.get(page).text

    lifecycle.conclude(training, {"summary": "It is <better>."})

    [done] = api.get("/api/v1/jobs/?kind=train").data["results"]
    assert (done["outcome"], done["seconds_left"]) == ({"summary": "It is <better>."}, None)
    assert "It is &lt;better&gt;." in admin_client.get(page).text
    assert "outcome" in api.get(f"{address}results/").data["detail"]
    assert admin_client.get(f"/admin/workers/job/{training.pk}/results.csv").status_code == 404


def test_a_cancelled_training_stops_and_concludes_nothing(training, api, client_api):
    assert client_api.post(f"/api/v1/jobs/{training.pk}/cancel/").status_code == 404
    assert api.post(f"/api/v1/jobs/{training.pk}/cancel/").data["state"] == "cancelled"

    with pytest.raises(lifecycle.Superseded):
        lifecycle.reporter(training)(0.5)
    with pytest.raises(lifecycle.Superseded):
        lifecycle.conclude(training, {})
    assert Job.objects.get().outcome is None


def test_a_client_starts_only_scoring(post):
    assert post("jobs/", {"kind": "train", "texts": ["A dog."]}).status_code == 400


@pytest.mark.parametrize(("sent", "score"), [({}, 0), ({"transliterated": True}, 1)])
def test_a_request_marks_its_texts_and_gets_words_and_percentiles(telling, post, client_api, sent, score):
    body = {"texts": ["The dog."], "model": "length", **sent}
    job = post("jobs/", {"kind": "score", **body}).data["id"]
    execute(job)

    [result] = post("score/", body).json()["results"]

    assert (result["score"], result["percentile"], result["words"][0]["loss"]) == (score, 41.5, 2.5)
    assert client_api.get(f"/api/v1/jobs/{job}/results/").json()["results"] == [result]


def test_a_stored_text_has_its_own_flag_or_its_raters_marks(
    telling, dataset, admin_user, admin_client, make_user
):
    raters = [make_user(f"rater{number}") for number in range(3)]
    cases = [(True, [False]), (False, [True]), (None, [True, False, None]), (None, [True, False, False])]
    for own, marks in cases:
        text = Text.objects.create(dataset=dataset, content="The dog.", language="en", transliterated=own)
        for rater, mark in zip(raters, marks, strict=False):
            Rating.objects.create(text=text, rater=rater, level=1, transliterated=mark)
    Rating.objects.create(text=text, rater=raters[1], level=1, transliterated=True, current=False)
    job = scores.start_job(dataset, owner=admin_user, model="length")
    execute(job.pk)

    content = admin_client.get(f"/admin/workers/job/{job.pk}/results.csv").getvalue().decode("utf-8-sig")

    rows = list(csv.DictReader(content.splitlines()))
    assert [float(row["score"]) for row in rows] == [0, 0, 1, 0, 1, 0]
    assert (rows[0]["percentile"], json.loads(rows[0]["words"])[0]["end"]) == ("41.5", 3)
