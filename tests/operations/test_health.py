import pytest
from django.db import OperationalError, connection
from prometheus_client.parser import text_string_to_metric_families

from annotations.models import Role
from annotations.services.tokens import issue_token
from tests.stack import free_port
from workers import storage
from workers.services import scores, versions

TOKEN = "a-made-up-metrics-token"


@pytest.fixture
def scrape(client, settings):
    settings.READSCALE_METRICS_TOKEN = TOKEN
    return lambda: samples(client.get("/metrics", headers={"Authorization": f"Bearer {TOKEN}"}).text)


def samples(text):
    families = text_string_to_metric_families(text)
    return {
        (each.name, *(value for _, value in sorted(each.labels.items()))): each.value
        for family in families
        for each in family.samples
    }


def test_without_workers_or_redis_it_is_ready_but_degraded(db, client, settings):
    versions.make_default("length")
    settings.REDIS_URL = f"redis://127.0.0.1:{free_port()}/0"

    answer = client.get("/readyz", headers={"Host": "10.1.2.3:8000"})

    assert (answer.status_code, answer.json()["status"]) == (200, "degraded")
    assert [part for part, well in answer.json()["parts"].items() if not well] == ["redis", "workers"]


def test_a_default_model_for_workers_must_be_in_storage(own_storage, add_version, client):
    version = add_version()
    versions.make_default("ours")
    assert client.get("/healthz").status_code == 200

    storage.delete(version.folder)

    assert [client.get(route).status_code for route in ("/livez", "/healthz", "/readyz")] == [200, 503, 503]


def test_without_the_database_it_is_alive_and_says_so(db, client, scrape):
    def away(*arguments):
        raise OperationalError

    with connection.execute_wrapper(away):
        assert [client.get(route).status_code for route in ("/livez", "/healthz", "/readyz")] == [
            200,
            503,
            503,
        ]
        assert scrape()["readscale_database_up",] == 0


def test_metrics_are_for_admins_and_the_metrics_token(client, make_user):
    tokens = ["", TOKEN, *(issue_token(make_user(role, role)) for role in Role.values)]

    answers = [client.get("/metrics", headers={"Authorization": f"Bearer {each}"}) for each in tokens]

    assert [answer.status_code for answer in answers] == [401, 401, 200, 401, 401]


def test_metrics_count_requests_and_queues(api, admin_user, scrape):
    counted = ("readscale_requests_total", "GET", "/api/v1/jobs/<pk>/", "200")
    job = scores.start_job(["A dog.", "A cat."], owner=admin_user, model="length")
    before = scrape().get(counted, 0)

    api.get(f"/api/v1/jobs/{job.pk}/")

    now = scrape()
    assert now[counted] == before + 1
    assert [now[f"readscale_queue_{name}", "score"] for name in ("queued", "texts_left", "workers")] == [
        1,
        2,
        0,
    ]
    assert now["readscale_jobs", "score", "queued"] == 1


def test_callers_cannot_add_labels(db, client, scrape):
    def call(word):
        for path in (
            f"/{word}",
            f"/api/{word}",
            f"/admin/{word}",
            f"/admin/invitation/{word}/",
            f"/static/{word}",
        ):
            client.generic(word.upper(), path)
            client.get(path)
        scrape()
        return scrape().keys()

    assert call("first") == call("second")
