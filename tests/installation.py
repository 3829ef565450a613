"""A whole service in processes of its own, on its own home, ports and servers. It needs no Django here.

with installation(scaled=True) as site:
    site.start()
    job = site.admin.submit(["The dog slept."])
    [result] = site.admin.results(job)
"""

import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from urllib.parse import urljoin

import psutil
import requests

from tests import stack

_OPEN = "from readscale.database import open_database; open_database()\n"
_SET_UP = """
from annotations.services import tokens, users
from workers.services import versions
if {model!r}:
    versions.make_default({model!r})
print(tokens.issue_token(users.add_user("admin", "admin")[0]))
"""


def until(condition, seconds=180, pause=0.05):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "Waited in vain."
        time.sleep(pause)
    return value


class Command:
    """`python -m ...` in a process group of its own."""

    def __init__(self, arguments, variables, log, python=sys.executable):
        self.log = log
        with log.open("w") as output:
            self.process = psutil.Popen(
                [python, "-m", *map(str, arguments)],
                env={**os.environ, **variables},
                stdout=output,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )

    @property
    def output(self):
        return self.log.read_text()

    @property
    def url(self):
        def printed():
            assert self.process.poll() is None, self.output
            return re.search(r"running at (\S+)/", self.output)

        return until(printed)[1]

    def kill(self):
        """`kill -9` of it and all that it started."""
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()


class Caller(requests.Session):
    """One user's calls. An address is relative to /api/v1/, and follows the service through a restart."""

    def __init__(self, site, token):
        super().__init__()
        self.site, self.token, self.trust_env = site, token, False
        self.headers["Authorization"] = f"Bearer {token}"

    def request(self, method, url, **options):
        return super().request(method, urljoin(f"{self.site.url}/api/v1/", url), **{"timeout": 90, **options})

    def call(self, route, body=None, **options):
        """GET, or POST if there is a body. Gives the JSON of an answer that must be a success."""
        answer = self.request("GET" if body is None else "POST", route, json=body, **options)
        assert answer.ok, f"{route}: {answer.status_code} {answer.text[:500]}"
        return answer.json() if answer.content else None

    def rows(self, route):
        """All pages of a list."""
        found = []
        while route:
            page = self.call(route)
            found += page["results"]
            route = page["next"]
        return found

    def submit(self, texts, **fields):
        """A scoring job's id."""
        return self.call("jobs/", {"kind": "score", "texts": texts, **fields})["id"]

    def ended(self, job, seconds=180):
        """The job, once it has."""
        return until(lambda: (now := self.call(f"jobs/{job}/"))["finished_at"] and now, seconds, 0.25)

    def results(self, job, seconds=180):
        ended = self.ended(job, seconds)
        assert ended["state"] == "succeeded", ended
        return self.rows(f"jobs/{job}/results/")


class Installation:
    """`postgres` and `redis` are `stack.Server`s, or None in embedded mode."""

    def __init__(self, folder, variables, postgres, redis):
        self.folder, self.variables, self.postgres, self.redis = folder, variables, postgres, redis
        self.home = Path(variables["READSCALE_HOME"])
        self.commands = []

    def launch(self, *arguments, **variables):
        """Start `python -m ...`, with some more variables."""
        log = self.folder / f"{len(self.commands)}.log"
        self.commands.append(Command(arguments, {**self.variables, **variables}, log))
        return self.commands[-1]

    def run(self, *arguments, **variables):
        """The standard output of `readscale ...`, which must succeed."""
        return self._output(["-m", "readscale", *map(str, arguments)], variables)

    def python(self, code):
        """The standard output of some code, run with the database open."""
        return self._output(["-c", _OPEN + code], {})

    def serve(self, **variables):
        """Returns once it answers."""
        self.web = self.launch("readscale", "serve", "--port", 0, **variables)
        self.url = self.web.url
        return self.web

    def worker(self, *options, **variables):
        return self.launch("readscale", "worker", *options, **variables)

    def beat(self):
        return self.launch("celery", "-A", "readscale", "beat")

    def start(self, *worker_options):
        """`serve`, and in scaled mode a worker."""
        if self.redis:
            self.worker(*worker_options)
        self.serve()

    def user(self, name, role):
        self.admin.call("users/", {"username": name, "role": role})
        return Caller(self, self.admin.call("tokens/", {"user": name})["token"])

    def kill(self):
        for command in self.commands:
            if command.process.returncode is None:
                command.kill()

    @property
    def logs(self):
        return "\n".join(command.output for command in self.commands)

    def _output(self, arguments, variables):
        variables = {**os.environ, **self.variables, **variables}
        done = subprocess.run([sys.executable, *arguments], env=variables, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout


@contextmanager
def installation(*, scaled=False, default_model="length", disk=None, **variables):
    """Migrated, with the `Caller` `admin`, and nothing started. With `disk`, its data is in that folder."""
    with ExitStack() as held:
        folder = Path(held.enter_context(tempfile.TemporaryDirectory(prefix="readscale-site-")))
        postgres = held.enter_context(stack.postgres(disk)) if scaled else None
        redis = held.enter_context(stack.broker()) if scaled else None
        own = {
            "DJANGO_SETTINGS_MODULE": "readscale.settings",
            "READSCALE_HOME": str(Path(disk or folder, "home")),
            "READSCALE_PUBLIC_URL": "",
            "DATABASE_URL": postgres.url if scaled else "",
            "REDIS_URL": redis.url if scaled else "",
        }
        site = Installation(folder, own | variables, postgres, redis)
        held.callback(site.kill)
        site.admin = Caller(site, site.python(_SET_UP.format(model=default_model)).split()[-1])
        try:
            yield site
        except BaseException:
            print(site.logs[-20_000:], file=sys.stderr)
            raise
