import json
import os
from urllib.parse import urlsplit

import psutil
import pytest
import requests
from django.conf import settings
from django.db import connection

from annotations.models import Dataset, Role, Text
from annotations.services.tokens import issue_token
from tests import installation
from tests.prompting.parts import endpoint, tiny_chat_model  # noqa: F401
from workers.services import scores, versions


@pytest.fixture
def client_user(make_user):
    return make_user("shop", Role.CLIENT)


@pytest.fixture
def client_api(api_for, client_user):
    return api_for(client_user)


@pytest.fixture
def post(client_api):
    """Post as a client, with the escapes that can carry a lone surrogate."""

    def send(route, body, **headers):
        return client_api.post(
            f"/api/v1/{route}", json.dumps(body), content_type="application/json", **headers
        )

    return send


@pytest.fixture
def small_chunks(monkeypatch):
    monkeypatch.setattr(scores, "CHUNK_TEXTS", 3)


@pytest.fixture
def dataset(db):
    dataset = Dataset.objects.create(name="news")
    Text.objects.create(
        dataset=dataset, content="The dog slept <b>here</b>.", language="en", external_id="a1"
    )
    Text.objects.create(dataset=dataset, content="Le chien dort sur le tapis.", language="fr")
    return dataset


def all_ended(processes):
    def ended(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return all(map(ended, processes))


class Command(installation.Command):
    def api(self, user):
        session = requests.Session()
        session.trust_env = False
        session.headers["Authorization"] = f"Bearer {issue_token(user)}"
        return session


@pytest.fixture
def launch(transactional_db, tmp_path):
    """Start `python -m ...` on the test's own database, where `length` is the default model."""
    home = tmp_path / "home"
    home.mkdir()
    (settings.READSCALE_HOME / "models").mkdir(exist_ok=True)
    (home / "models").symlink_to(settings.READSCALE_HOME / "models")
    shared = {"READSCALE_HOME": str(home), "DJANGO_SETTINGS_MODULE": "readscale.settings"}
    name = connection.settings_dict["NAME"]
    if connection.vendor == "sqlite":
        (home / "readscale.sqlite3").symlink_to(name)
    else:
        shared["DATABASE_URL"] = urlsplit(os.environ["DATABASE_URL"])._replace(path=f"/{name}").geturl()
    versions.make_default("length")
    started = []

    def start(*arguments, **variables):
        started.append(Command(arguments, {**shared, **variables}, tmp_path / f"{len(started)}.log"))
        return started[-1]

    yield start
    for command in started:
        command.kill()


@pytest.fixture
def serve(launch):
    return lambda *options, **variables: launch("readscale", "serve", "--port", 0, *options, **variables)
