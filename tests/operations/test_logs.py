import json
import logging
from io import StringIO

import pytest
from django.db import connection, transaction
from django.test import Client

from annotations.services.tokens import issue_token
from readscale.monitoring.logs import Json, Plain
from scoring.scorers.base import Scorer
from workers.runners.execute import execute
from workers.services import scores

MARKER = "zebra" + "crossing"  # A traceback shows source lines.


@pytest.fixture(params=[Json, Plain])
def log(request, caplog):
    for name in ("readscale", "workers"):
        caplog.set_level(logging.INFO, name)
    handler = logging.StreamHandler(StringIO())
    handler.setFormatter(request.param())
    logging.root.addHandler(handler)
    yield handler.stream
    logging.root.removeHandler(handler)


@pytest.fixture
def quoting_fault(monkeypatch):
    def score(self, texts, *arguments, **options):
        try:
            float(texts[0])
        except ValueError as error:
            raise KeyError(texts[0]) from error

    monkeypatch.setattr(Scorer, "score", score)


def test_addresses_stay_out(log, api, client):
    api.get(f"/api/v1/texts/?search={MARKER}")
    client.get(f"/admin/invitation/{MARKER}/")
    client.get(f"/{MARKER}", headers={"Referer": MARKER, "User-Agent": MARKER, "X-Request-ID": MARKER})

    assert "/admin/invitation/<str:secret>/" in log.getvalue()
    assert MARKER not in log.getvalue()


def test_a_fault_in_a_request_or_a_job_keeps_its_place_and_not_its_text(log, admin_user, quoting_fault):
    client = Client(
        raise_request_exception=False, headers={"Authorization": f"Bearer {issue_token(admin_user)}"}
    )

    answer = client.post("/api/v1/score/", {"texts": [MARKER], "model": "length"}, "application/json")
    execute(scores.start_job([MARKER], owner=admin_user, model="length").pk)

    assert answer.status_code == 500
    assert [log.getvalue().count(each) for each in ("float(texts[0])", "ValueError", MARKER)] == [2, 2, 0]


def test_a_database_error_keeps_its_code_and_not_its_values(log, db):
    with pytest.raises(Exception, match=MARKER) as raised, transaction.atomic():
        connection.cursor().execute(f"SELECT {MARKER} FROM annotations_text")

    logging.getLogger("workers.runners").warning("It failed: %s", raised.value, exc_info=raised.value)
    logging.getLogger("pypdf").warning(f"Cannot read {MARKER}")

    assert ("SQLITE_ERROR" if connection.vendor == "sqlite" else "UndefinedColumn") in log.getvalue()
    assert MARKER not in log.getvalue()


@pytest.mark.parametrize("log", [Json], indirect=True)
def test_a_request_leads_to_its_job(log, transactional_db, api, admin_user):
    answer = api.post("/api/v1/jobs/", {"kind": "score", "texts": ["A dog."], "model": "length"})
    execute(answer.data["id"])

    lines = [json.loads(line) for line in log.getvalue().splitlines()]
    queued, answered = (line for line in lines if line.get("request") == answer["X-Request-ID"])
    assert (answered["route"], answered["status"], answered["user"]) == ("/api/v1/jobs/", 202, admin_user.pk)
    assert queued["job"] == lines[-1]["job"] == answer.data["id"]
