import threading
from contextlib import suppress

import pytest
from django.db import connection

from scoring.errors import OverLimit
from workers.models import Job
from workers.services import jobs


def body(count, text="A dog."):
    return {"kind": "score", "texts": [text] * count, "model": "length"}


@pytest.fixture(autouse=True)
def quota(settings):
    settings.READSCALE_QUEUED_TEXTS = 10


def test_a_client_over_its_quota_is_told_to_wait_until_work_is_done(post, api, runner, small_chunks):
    assert [post("jobs/", body(count)).status_code for count in (6, 4)] == [202, 202]

    refused = post("jobs/", body(3))

    assert (refused.status_code, refused["Retry-After"], Job.objects.count()) == (429, "30", 2)
    assert "10 texts waiting" in refused.data["detail"]
    assert [api.post("/api/v1/jobs/", body(20)).status_code for _ in range(2)] == [202, 202]
    runner("only").take_turn()
    assert post("jobs/", body(3)).status_code == 202


def test_a_lone_job_and_its_repeat_are_accepted_whatever_their_size(post):
    first, again = (post("jobs/", body(50), headers={"Idempotency-Key": "1"}) for _ in range(2))

    assert (first.status_code, again.status_code, again.data["id"]) == (202, 202, first.data["id"])


def test_long_texts_count_for_more(post):
    post("jobs/", body(1))

    assert post("jobs/", body(1, "word " * 400)).status_code == 429


def test_the_number_of_jobs_has_a_limit_too(post, monkeypatch):
    monkeypatch.setattr(jobs, "QUEUED_JOBS", 2)

    assert [post("jobs/", body(1)).status_code for _ in range(3)] == [202, 202, 429]


def test_submissions_at_once_do_not_pass_the_quota_together(transactional_db, start):
    gate = threading.Barrier(4)

    def submit():
        gate.wait()
        with suppress(OverLimit):
            start(5)
        connection.close()

    threads = [threading.Thread(target=submit) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()

    assert Job.objects.count() == 2
