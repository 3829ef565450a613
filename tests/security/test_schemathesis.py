"""Generated requests for every route, as each role that it lets in, against a server with no workers."""

import json
import os
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
import requests

from tests.campaigns.test_access import declared
from tests.installation import installation, until
from tests.stack import free_port

pytestmark = pytest.mark.slow

SEED = os.environ.get("FUZZ_SEED", "1")
EXAMPLES = os.environ.get("FUZZ_EXAMPLES", "5")
PHASES = os.environ.get("FUZZ_PHASES", "examples,fuzzing")
CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
FILL = """
import json
from annotations.models import Assignment
from annotations.services.tokens import issue_token
from tests.security.world import build
people = build()
leases = Assignment.objects.filter(member__rater__in=people.values()).values_list("pk", flat=True)
print(json.dumps([{role: issue_token(user) for role, user in people.items()}, [*map(str, leases)]]))
"""


@pytest.fixture(params=["sqlite", "postgresql"])
def site(request, tmp_path):
    """Nothing generated can be fetched or connected to: the Hub is off, and no endpoint is set."""
    closed = {"HF_HUB_OFFLINE": "1", "READSCALE_PROMPT_URL": "", "READSCALE_ENCODER": ""}
    empty = {name: str(tmp_path / name) for name in ("HF_HOME", "HF_HUB_CACHE", "READSCALE_CACHE")}
    with installation(scaled=request.param == "postgresql", **closed, **empty) as site:
        site.tokens, site.leases = json.loads(site.python(FILL))
        address = f"127.0.0.1:{free_port()}"
        site.launch("waitress", f"--listen={address}", "readscale.wsgi:application")
        site.url = f"http://{address}"

        def schema():
            with suppress(requests.ConnectionError):
                return site.admin.call("schema/?format=json")

        site.schema = until(schema)
        (site.folder / "schema.json").write_text(json.dumps(site.schema))
        yield site


def fuzz(site, role, wanted):
    operations = [
        f"--include-name={method.upper()} {path}"
        for path, methods in site.schema["paths"].items()
        for method in methods
        if wanted(method) and role in declared(re.sub(r"{\w+}", "_", path), method.upper())
    ]
    options = [
        *("run", "schema.json", "--url", site.url, "--header", f"Authorization: Bearer {site.tokens[role]}"),
        *("--checks", CHECKS, "--phases", PHASES, "--seed", SEED, "--max-examples", EXAMPLES),
        *("--no-shrink", "--generation-database=none", "--suppress-health-check=all", "--warnings=off"),
        *("--max-redirects=0", "--request-timeout=90", "--continue-on-failure"),
    ]
    variables = {
        "SCHEMATHESIS_HOOKS": str(Path(__file__).with_name("schemathesis_hooks.py")),
        "SITE_URL": site.url,
        "ADMIN_TOKEN": site.admin.token,
        "ASSIGNMENTS": " ".join(site.leases),
        "NO_PROXY": "*",
    }
    command = [Path(sys.executable).with_name("schemathesis"), *options, *operations]
    run = subprocess.run(command, cwd=site.folder, env=os.environ | variables, capture_output=True, text=True)
    print(run.stdout, run.stderr)
    assert f"Tested: {len(operations)}\n" in run.stdout
    return run.returncode


def test_no_input_breaks_the_api_or_departs_from_its_schema(site):
    ended = [fuzz(site, role, lambda method: method != "delete") for role in ("annotator", "client", "admin")]
    # Last, so that the other routes still had rows to work on.
    ended += [fuzz(site, role, lambda method: method == "delete") for role in ("client", "admin")]

    assert ended == [0] * 5
    assert site.admin.call("audit/?by=the-admin&door=api")["results"], "Nothing got as far as a change."
