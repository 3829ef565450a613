import json
import re
from types import SimpleNamespace

import pytest
import requests
import yaml

from tests.installation import Caller, until
from tests.operations.compose import FILE, SECRETS, composed, config, made_up_secrets
from tests.operations.test_health import samples
from tests.rsrs.tiny import save_language_model
from tests.tiny import made_up_examples

pytestmark = pytest.mark.slow

LEVELS = {each.text: each.label for each in made_up_examples(60)}
ASKED = [
    "We go home.",
    "We see heterogeneous epistemology ostensibly notwithstanding zebracrossing ramifications.",
]
WITHOUT_A_DOWNLOAD = """
from readscale.database import connect; connect()
from workers.services.versions import make_default; make_default("length")
"""
ENABLE = """
from readscale.database import connect; connect()
from workers.models import Schedule; Schedule.objects.update(enabled=True)
"""


@pytest.mark.parametrize("secret", SECRETS)
def test_no_secret_has_a_default(tmp_path, secret):
    read = config(tmp_path, {**made_up_secrets(), secret: ""})

    assert read.returncode != 0
    assert secret in read.stderr


def test_only_the_web_has_a_port_and_only_the_profile_wants_a_gpu(tmp_path):
    services = yaml.safe_load(config(tmp_path, made_up_secrets()).stdout)["services"]

    assert [name for name, service in services.items() if "ports" in service] == ["web"]
    assert "127.0.0.1" in str(services["web"]["ports"])
    on_gpus = {name for name, service in services.items() if "nvidia" in str(service)}
    assert on_gpus == {name for name, service in services.items() if service.get("profiles") == ["gpu"]}
    assert {services[name]["environment"]["READSCALE_DEVICE"] for name in on_gpus} == {"cuda"}


def test_the_file_passes_on_every_setting_that_the_image_does_not_fix():
    documented = re.findall(r"^\| (`.*?) \|", (FILE.parent / "docs/running.md").read_text(), re.MULTILINE)
    passed = FILE.read_text() + (FILE.parent / "Dockerfile").read_text()

    names = re.findall(r"[A-Z][A-Z_]+", " ".join(documented))
    assert "DATABASE_URL" in names
    assert [name for name in names if not re.search(rf"\b{name}[:=]", passed)] == []


def log_in(url, password):
    with requests.Session() as browser:
        browser.trust_env = False
        token = browser.get(f"{url}/admin/login/").cookies["csrftoken"]
        form = {"username": "admin", "password": password, "csrfmiddlewaretoken": token}
        return browser.post(f"{url}/admin/login/", form, allow_redirects=False).status_code == 302


def user(admin, name, role):
    admin.call("users/", {"username": name, "role": role})
    return Caller(admin.site, admin.call("tokens/", {"user": name})["token"])


def collect_ratings(admin):
    file = {"file": ("texts.jsonl", "".join(json.dumps({"text": text}) + "\n" for text in LEVELS))}
    assert admin.post("imports/", data={"dataset": "pilot"}, files=file).ok
    rater = user(admin, "rater-1", "annotator")
    campaign = {"name": "spring", "dataset": "pilot", "mode": "rate", "raters_per_text": 1}
    admin.call("campaigns/", {**campaign, "raters": ["rater-1"]})
    while lease := rater.call("campaigns/spring/next/", {}):
        ratings = [{"text": each["id"], "level": LEVELS[each["text"]]} for each in lease["texts"]]
        rater.call(f"assignments/{lease['id']}/submit/", {"ratings": ratings})


def test_ratings_arrive_and_beat_retrains_the_model_that_scores_a_clients_jobs(tmp_path):
    (encoder := tmp_path / "encoder").mkdir()
    save_language_model(encoder, "bert")
    secrets = made_up_secrets()
    with composed(tmp_path, {**secrets, "READSCALE_THREADS": "1"}) as stack:
        stack.up("migrate")
        assert stack.processes["migrate"].wait(300) == 0
        assert stack.run("web", "python", "-c", WITHOUT_A_DOWNLOAD).returncode == 0
        assert not any(map(stack.is_healthy, ["redis", "web", "score-worker"]))
        stack.up("web")
        stack.wait_until_healthy("web")
        assert log_in(stack.url, secrets["READSCALE_ADMIN_PASSWORD"])
        admin = Caller(
            SimpleNamespace(url=stack.url), stack.run("web", "readscale", "token", "admin").stdout.strip()
        )

        collect_ratings(admin)
        recipe = {"dataset": "pilot", "encoder": str(encoder)}
        tuning = {"kind": "roberta-svm", "folds": 5, "epochs": 1, "frozen": 1, "min_labels": 20}
        schedule = admin.call("schedules/", {"model": "ours", **recipe, **tuning, "enabled": False})
        # The web service and the workers look at schedules too, so beat is left alone with this one.
        stack.stop("web")
        assert stack.run("beat", "python", "-c", ENABLE).returncode == 0
        stack.up("beat")
        until(lambda: '"kind": "train"' in stack.logs("beat"), 300, 0.5)

        stack.up("web", "score-worker", "train-worker")
        for name in ("web", "score-worker", "train-worker"):
            stack.wait_until_healthy(name)
        surprise = admin.call("models/surprise/train/", {"kind": "rsrs", **recipe})["id"]
        for job in (admin.call(f"schedules/{schedule['id']}/")["job"], surprise):
            assert admin.ended(job, 600)["error"] is None
        [version] = admin.rows("versions/?model=ours")
        assert (version["live"], version["manifest"]["kind"], version["manifest"]["folds"]) == (
            True,
            "roberta-svm",
            5,
        )

        shop = user(admin, "shop", "client")
        first, _ = shop.results(shop.submit(ASKED, model="ours"), 600)
        alone = stack.run("web", "readscale", "score", "--model=ours", "--format=jsonl", "--text", ASKED[0])
        assert (first["model"], first["version"]) == ("ours", "1")
        assert first["score"] == pytest.approx(json.loads(alone.stdout)["score"], abs=0.01)
        results = shop.results(shop.submit(ASKED, model="surprise"), 600)
        assert [len(each["words"]) for each in results] == [3, 8]

        until(lambda: admin.call("/readyz")["status"] == "ok", 120, 1)
        assert samples(admin.get("/metrics").text)["readscale_jobs", "train", "succeeded"] == 2
        logs = stack.logs("migrate", "web", "score-worker", "train-worker", "beat")
        assert not [
            each for each in ("zebracrossing", "Traceback", admin.token, *secrets.values()) if each in logs
        ]
