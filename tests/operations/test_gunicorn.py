import http.client
import json
import signal
import socket
from contextlib import suppress
from urllib.parse import urlsplit

import psutil
import pytest
import requests

from scoring import limits
from tests.installation import installation, until
from tests.operations.test_health import samples
from tests.service.conftest import all_ended

pytestmark = pytest.mark.slow

MARKER = "zebracrossing"


def raw(site, request):
    with socket.create_connection(("127.0.0.1", urlsplit(site.url).port), timeout=90) as connection:
        connection.sendall(request)
        return connection.recv(100).split()[1]


def test_its_processes_serve_as_one():
    with installation(scaled=True) as site:
        site.serve()
        [master] = [each for each in site.web.process.children() if each.children()]
        until(lambda: len(master.children()) == 2)
        body = json.dumps({"texts": [MARKER]}).encode()
        headers = {"Content-Type": "application/json", "Connection": "close"}

        # Bodies of unknown length, to processes that are then killed and replaced.
        for _ in range(2):
            for _ in range(5):
                assert site.admin.post("score/", data=iter([body[:5], body[5:]]), headers=headers).ok
            for process in master.children():
                with suppress(psutil.NoSuchProcess):
                    process.kill()
        counts = samples(until(lambda: _metrics(site)))
        assert counts["readscale_requests_total", "POST", "/api/v1/score/", "200"] == 10

        huge = http.client.HTTPConnection(urlsplit(site.url).netloc, timeout=90)
        huge.request("POST", "/api/v1/jobs/", headers={"Content-Length": str(2 * limits.UPLOAD_BYTES)})
        answer = huge.getresponse()
        assert (answer.status, b"larger than 200 MB" in answer.read()) == (413, True)
        huge.close()
        assert raw(site, f"GET /?search={MARKER} and more HTTP/1.1\r\n\r\n".encode()) == b"400"

        family = [site.web.process, *site.web.process.children(recursive=True)]
        site.web.process.send_signal(signal.SIGTERM)
        until(lambda: all_ended(family))
        assert MARKER not in site.logs
        assert "Traceback" not in site.logs
        lines = [json.loads(line) for line in site.logs.splitlines() if line.startswith("{")]
        assert sum(line.get("route") == "/api/v1/score/" for line in lines) == 10


def test_a_start_that_cannot_work_ends_with_the_reason():
    with installation(scaled=True) as site:
        site.python("from annotations.models import User; User.objects.update(is_active=False)")

        web = site.launch("readscale", "serve", "--port", 0, READSCALE_ADMIN_PASSWORD="password")

        assert web.process.wait(180) == 1
        assert "READSCALE_ADMIN_PASSWORD: This password is too common" in web.output
        assert "Traceback" not in web.output


def _metrics(site):
    with suppress(requests.ConnectionError):
        return site.admin.get("/metrics").text
