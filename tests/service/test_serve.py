import http.client
import os
import re
import shutil
import signal
import socket
import sys
from urllib.parse import urlsplit

import pytest
from django.contrib.auth import authenticate
from django.http import HttpRequest

from annotations.models import User
from scoring import limits
from tests.installation import until
from tests.prompting.parts import train_prompt
from tests.service.conftest import all_ended
from tests.tiny import publish_version
from workers.models import DefaultModel, Job, State
from workers.services import scores, versions


def test_a_first_start_serves_a_trained_model_and_recovers_its_processes(serve, publish, client_user):
    publish("ours")
    versions.make_default("ours")
    service = serve(REDIS_URL="")
    url, api = service.url, service.api(client_user)

    password = re.search(r"Password: (\S+)", service.output)[1]
    assert authenticate(HttpRequest(), username="admin", password=password)
    [at_once] = api.post(f"{url}/api/v1/score/", json={"texts": ["The dog slept."]}).json()["results"]
    children = [child for child in service.process.children() if "spawn_main" in " ".join(child.cmdline())]
    if sys.platform == "linux":
        loaded = [" ".join(area.path for area in child.memory_maps()) for child in children]
        assert sorted("onnxruntime" in each for each in loaded) == [False, False, False, False, True]
        assert not any("libtorch" in each for each in loaded)

    for child in children:
        child.kill()
    until(lambda: service.output.count("running at") == 2)
    job = api.post(f"{url}/api/v1/jobs/", json={"kind": "score", "texts": ["The dog slept."]}).json()["id"]
    until(lambda: api.get(f"{url}/api/v1/jobs/{job}/").json()["state"] == "succeeded")

    assert api.get(f"{url}/api/v1/jobs/{job}/results/").json()["results"] == [at_once]
    assert api.get(f"{url}/healthz").status_code == 200
    assert service.output.count("Password:") == 1


def test_a_default_model_that_needs_torch_stays_out_of_the_web_process(
    serve, tiny_chat_model, client_user, settings, tmp_path
):
    scorer = train_prompt(tmp_path / "version", settings.READSCALE_RUNTIME, tiny_chat_model)
    [expected] = scorer.score(["The dog slept."])
    publish_version("asked", scorer.folder)
    versions.make_default("asked")
    service = serve(REDIS_URL="")
    url, api = service.url, service.api(client_user)

    def answered():
        return api.post(f"{url}/api/v1/score/", json={"texts": ["The dog slept."]}).json().get("results")

    assert until(answered, 120)[0]["score"] == pytest.approx(expected["score"], abs=0.01)
    assert api.get(f"{url}/healthz").status_code == 200
    web, *runners = (
        child for child in service.process.children() if "spawn_main" in " ".join(child.cmdline())
    )
    assert [runner.nice() > web.nice() for runner in runners] == [False, False, True, True]
    if sys.platform == "linux":
        assert not any("libtorch" in area.path for area in web.memory_maps())


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=lambda stop: stop.name)
def test_stopping_leaves_no_process_and_hands_the_job_back(serve, admin_user, stop):
    huge = scores.start_job(["The dog slept on the floor. " * 20] * 10_000, owner=admin_user)
    small = scores.start_job(["A dog."], owner=admin_user)
    service = serve(REDIS_URL="")
    assert service.url
    until(Job.objects.filter(pk=small.pk, state=State.SUCCEEDED).exists)
    until(Job.objects.filter(pk=huge.pk, state=State.RUNNING, progress__gt=0).exists)
    family = [service.process, *service.process.children(recursive=True)]

    # A terminal sends Ctrl-C to the whole group.
    (os.killpg if stop == signal.SIGINT else os.kill)(service.process.pid, stop)

    until(lambda: all_ended(family), 15)
    if stop != signal.SIGKILL:  # Then a lease may have to lapse.
        assert not huge.chunks.exclude(due_at=None).exists()
    assert "Traceback" not in service.output


def test_a_port_in_use_is_named(launch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        service = launch("readscale", "serve", "--port", port)
        assert service.process.wait(60) == 1

    assert f"Port {port} is already in use" in service.output
    assert not User.objects.exists()


def test_a_start_without_the_model_fails_before_it_makes_an_admin(serve, tmp_path):
    DefaultModel.objects.all().delete()

    service = serve(
        HF_HUB_OFFLINE="1", HF_HUB_CACHE=str(tmp_path), READSCALE_CACHE=str(tmp_path), READSCALE_ENCODER=""
    )

    assert service.process.wait(120) == 1
    assert "READSCALE_ENCODER" in service.output
    assert "Traceback" not in service.output
    assert not User.objects.exists()


def test_a_broken_choice_of_model_leaves_the_site_up_but_unhealthy(serve, publish, admin_user):
    version = publish("ours")
    versions.make_default("ours")
    shutil.rmtree(version.path)
    service = serve(READSCALE_PUBLIC_URL="https://levels.example.org")
    url, api = service.url, service.api(admin_user)

    assert api.get(f"{url}/healthz").status_code == 503
    assert api.post(f"{url}/api/v1/models/length/make-default/").status_code == 200
    assert api.get(f"{url}/healthz").status_code == 200
    login = api.get(f"{url}/admin/login/", headers={"Host": "levels.example.org"})
    assert (login.status_code, "Secure" in login.headers["Set-Cookie"]) == (200, True)


def test_a_huge_body_is_refused_by_its_header(serve):
    connection = http.client.HTTPConnection(urlsplit(serve().url).netloc, timeout=30)

    connection.request("POST", "/api/v1/jobs/", headers={"Content-Length": str(2 * limits.UPLOAD_BYTES)})

    answer = connection.getresponse()
    assert answer.status == 413
    assert b'{"detail": "The request is larger than 200 MB' in answer.read()


def test_a_worker_runs_jobs_without_serve(launch, admin_user):
    job = scores.start_job(["A dog."], owner=admin_user)

    launch("readscale", "worker", "--queue", "score")

    until(lambda: scores.scored_count(job) == 1)
