import errno
import os

import pytest
from django.contrib.sessions.backends.db import SessionStore
from django.db import InterfaceError, OperationalError

from readscale.api import authentication
from workers import storage
from workers.runners.execute import execute


@pytest.mark.parametrize(
    ("error", "status", "wait"),
    [
        (InterfaceError("connection already closed"), 503, "5"),
        (OperationalError("database or disk is full"), 507, "30"),
        (OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)), 507, "30"),
    ],
)
def test_pages_and_the_api_say_when_to_come_back(api, client, admin_user, monkeypatch, error, status, wait):
    def fail(_):
        raise error

    client.force_login(admin_user)
    client.raise_request_exception = False
    monkeypatch.setattr(SessionStore, "load", fail)
    monkeypatch.setattr(authentication, "user_for_token", fail)

    for answer in (client.get("/admin/work/"), api.get("/api/v1/jobs/")):
        assert (answer.status_code, answer["Retry-After"]) == (status, wait)
        assert "again" in answer.text


def test_a_refusal_that_quotes_such_words_is_no_outage(api):
    assert api.post("/api/v1/score/", {"texts": ["A dog."], "model": "disk is full"}).status_code == 400


def test_only_an_admin_is_told_which_folder_is_broken(api, api_for, make_user, publish):
    version = publish("broken")
    (version.path / "head.safetensors").write_bytes(b"cut short")
    client, body = api_for(make_user("client", "client")), {"texts": ["A dog."], "model": "broken"}
    job = client.post("/api/v1/jobs/", body | {"kind": "score"}).json()["id"]
    execute(job)

    def told(caller):
        return [
            caller.post("/api/v1/score/", body).json()["detail"],
            caller.post("/api/v1/analyse/", {"text": "A dog.", "model": "broken"}).json()["detail"],
            caller.get(f"/api/v1/jobs/{job}/").json()["error"],
            caller.post(f"/api/v1/jobs/{job}/cancel/").json()["error"],
        ]

    assert [str(version.path) in message for message in told(api)] == [True] * 4
    assert set(told(client)) == {
        "The model broken cannot score on this server just now. Ask an admin, who is shown the cause."
    }


def test_a_waiting_job_tells_only_an_admin_where_the_storage_is(
    api, api_for, make_user, publish, monkeypatch
):
    def away(place):
        with storage.reaching():
            raise ConnectionError("No answer from s3.internal.test")

    publish("far")
    client = api_for(make_user("client", "client"))
    job = client.post("/api/v1/jobs/", {"kind": "score", "texts": ["A dog."], "model": "far"}).json()["id"]
    monkeypatch.setattr(storage, "local_folder", away)
    execute(job)

    notices = [caller.get(f"/api/v1/jobs/{job}/").json()["notice"] for caller in (api, client)]
    assert ["storage failed" in each for each in notices] == [True, True]
    assert ["s3.internal.test" in each for each in notices] == [True, False]
