"""Scaled mode as a TLS proxy reaches it: over plain HTTP on loopback, with the public name as Host."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import redis
import requests

from tests.installation import installation, until

pytestmark = pytest.mark.slow

HOST = "levels.example.org"
LIMIT = 20


@pytest.fixture(scope="module")
def site():
    variables = {"READSCALE_PUBLIC_URL": f"https://{HOST}", "READSCALE_RATE_LIMIT": str(LIMIT)}
    with installation(scaled=True, **variables) as site:
        site.serve()
        yield site


def get(site, path, **headers):
    with requests.Session() as session:
        session.trust_env = False
        return session.get(site.url + path, headers=headers, allow_redirects=False, timeout=90)


def test_djangos_deployment_checks_pass(site):
    manage = Path(__file__).parents[2] / "manage.py"
    command = [sys.executable, manage, "check", "--deploy", "--fail-level", "WARNING"]

    checked = subprocess.run(command, env=os.environ | site.variables, capture_output=True, text=True)

    assert checked.stdout == "System check identified no issues (1 silenced).\n", checked.stderr


def test_the_public_name_is_never_redirected_and_keeps_browsers_on_tls(site):
    page = get(site, "/admin/login/", Host=HOST)

    assert page.status_code == 200
    assert page.headers["Strict-Transport-Security"] == "max-age=31536000; includeSubDomains"
    assert "Secure" in page.headers["Set-Cookie"]


def test_loopback_answers_probes_and_programs_and_sends_people_to_the_public_name(site):
    assert [get(site, path).status_code for path in ("/healthz", "/livez")] == [200, 200]
    assert get(site, "/readyz").status_code in (200, 503)
    assert site.admin.call("score/", {"texts": ["A dog."]})["results"]

    page = get(site, "/admin/login/", **{"X-Forwarded-Proto": "https"})
    assert page.headers["Location"] == f"https://{HOST}/admin/login/"
    assert "no-store" in page.headers["Cache-Control"]


def test_the_rate_limit_holds_in_the_web_processes_and_is_shared_through_redis(site):
    shop = site.user("shop", "client")

    refused = until(lambda: [answer] if (answer := shop.get("jobs/")).status_code != 200 else None, pause=0)[
        0
    ]

    assert refused.status_code == 429 and 1 <= int(refused.headers["Retry-After"]) <= 60
    server = redis.from_url(site.redis.url)
    assert until(lambda: shop.get("jobs/") is not None and server.keys("readscale:calls:*"))
