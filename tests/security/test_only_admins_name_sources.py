"""An encoder, a path or an endpoint can be named only where an admin alone is let in."""

import re

import pytest

from annotations.models import Role
from scoring import catalog
from scoring.recipes import SHARED, all_settings
from tests.campaigns.test_access import ADMINS, declared

SOURCES = {*SHARED, *all_settings(), "base", "path", "folder", "url"}


def test_no_route_for_another_role_takes_one(client):
    schema = client.get("/api/v1/schema/?format=json").json()
    taking = []
    for path, operations in schema["paths"].items():
        for method, operation in operations.items():
            names = {parameter["name"] for parameter in operation.get("parameters", [])}
            for part in re.findall(r"schemas/(\w+)", str(operation.get("requestBody"))):
                names |= schema["components"]["schemas"][part].get("properties", {}).keys()
            if names & SOURCES:
                taking.append((path, declared(re.sub(r"{\w+}", "_", path), method.upper())))

    assert ("/api/v1/models/{name}/train/", ADMINS) in taking
    assert [path for path, roles in taking if roles != ADMINS] == []


@pytest.mark.parametrize(
    ("route", "body"),
    [
        ("score", {"texts": ["A dog."]}),
        ("jobs", {"kind": "score", "texts": ["A dog."]}),
        ("analyse", {"text": "A dog."}),
    ],
)
def test_a_clients_model_is_a_name_and_never_a_place(api_for, make_user, monkeypatch, route, body):
    shop = api_for(make_user("shop", Role.CLIENT))
    monkeypatch.chdir(catalog.STARTERS)

    for place in [str(catalog.STARTERS / "fast"), "./fast", "../starters/fast", "fast@../fast"]:
        assert "Use one of" in shop.post(f"/api/v1/{route}/", {**body, "model": place}).data["detail"]
    assert "no such field" in shop.post(f"/api/v1/{route}/", {**body, "encoder": "./fast"}).data["detail"]
