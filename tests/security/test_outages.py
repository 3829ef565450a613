import errno
import os

import pytest
from django.contrib.sessions.backends.db import SessionStore
from django.db import InterfaceError, OperationalError

from readscale.api import authentication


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
