"""docker-compose.yml without an engine: Compose reads the file, and its commands run as local processes."""

import os
import secrets
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import yaml

from tests import stack
from tests.installation import until

FILE = Path(__file__).parents[2] / "docker-compose.yml"
SECRETS = ["POSTGRES_PASSWORD", "REDIS_PASSWORD", "READSCALE_ADMIN_PASSWORD"]


def made_up_secrets():
    return {name: secrets.token_hex(16) for name in SECRETS}


def config(folder, variables):
    """What `docker compose config` makes of the file, with these variables in `.env` and no others."""
    shutil.copy(FILE, folder)
    (folder / ".env").write_text("".join(f"{name}={value}\n" for name, value in variables.items()))
    bare = {"PATH": os.environ["PATH"], "HOME": str(Path.home()), "DOCKER_HOST": f"unix://{folder}/no-engine"}
    for command in (["docker", "compose"], ["docker-compose"]):
        if shutil.which(command[0]) and not _run([*command, "version", "--short"], bare).returncode:
            return _run([*command, "--profile", "gpu", "config"], bare, cwd=folder)
    (pytest.fail if os.environ.get("CI") else pytest.skip)("Needs Docker Compose, but no engine.")


def _run(command, variables, **options):
    return subprocess.run(command, env=variables, capture_output=True, text=True, **options)


class Stack:
    """Only addresses and volumes differ from the file. PostgreSQL is set up as its image would do it."""

    def __init__(self, folder, variables, held):
        self.folder, self.held, self.processes = folder, held, {}
        self.services = yaml.safe_load(config(folder, variables).stdout)["services"]
        self.ports = {name: stack.free_port() for name in ("web", "redis")}
        self.url = f"http://127.0.0.1:{self.ports['web']}"
        database = self.services["postgres"]["environment"]
        self.database = held.enter_context(stack.postgres_server())
        self.ports["postgres"] = urlsplit(self.database).port
        self.local = {
            "postgres://{POSTGRES_USER}:{POSTGRES_PASSWORD}@postgres:5432/{POSTGRES_DB}".format(
                **database
            ): self.database,
            "@redis:6379": f"@127.0.0.1:{self.ports['redis']}",
            "127.0.0.1:8000": f"127.0.0.1:{self.ports['web']}",
        }

    def up(self, *names):
        """Start services, each after those that it depends on."""
        for name in names:
            if name in self.processes or name == "postgres":
                continue
            for other, wanted in self.services[name].get("depends_on", {}).items():
                self.up(other)
                if wanted["condition"] == "service_healthy":
                    self.wait_until_healthy(other)
                else:
                    assert self.processes[other].wait(300) == 0, self.logs(other)
            own = ["--bind", "127.0.0.1", "--port", str(self.ports[name])] if name == "redis" else []
            with (self.folder / f"{name}.log").open("a") as log:
                self.processes[name] = subprocess.Popen(
                    self._command(self.services[name]["command"]) + own,
                    env=self._variables(name),
                    cwd=self.folder,
                    stdout=log,
                    stderr=log,
                    start_new_session=True,
                )
            self.held.callback(_kill, self.processes[name])

    def stop(self, name):
        self.processes[name].terminate()
        self.processes.pop(name).wait(120)

    def is_healthy(self, name):
        form, program, *arguments = self._command(self.services[name]["healthcheck"]["test"])
        assert form == "CMD"
        port = ["-p", str(self.ports[name])] if name in ("postgres", "redis") else []
        return self.run(name, program, *port, *arguments).returncode == 0

    def wait_until_healthy(self, name):
        def healthy():
            assert name == "postgres" or self.processes[name].poll() is None, self.logs(name)
            return self.is_healthy(name)

        until(healthy, 300, 1)

    def run(self, name, *command):
        """As `docker compose exec` does."""
        return _run(command, self._variables(name), cwd=self.folder)

    def logs(self, *names):
        return "".join((self.folder / f"{name}.log").read_text() for name in names)

    def _command(self, words):
        own = {"0.0.0.0": "127.0.0.1", "8000": str(self.ports["web"])}
        return [own.get(word) or self._localised(word) for word in words]

    def _localised(self, value):
        for address, local in self.local.items():
            value = value.replace(address, local)
        return value

    def _variables(self, name):
        given = self.services[name].get("environment", {})
        programs = [Path(sys.executable).parent, Path(stack.program("pg_isready")).parent, os.environ["PATH"]]
        return {
            **{name: value for name, value in os.environ.items() if name.endswith("_THREADS")},
            "PATH": os.pathsep.join(map(str, programs)),
            "HOME": str(self.folder),
            "HF_HUB_OFFLINE": "1",
            "READSCALE_HOME": str(self.folder / "home"),
            "READSCALE_CACHE": str(self.folder / "cache"),
            **{name: self._localised(value) for name, value in given.items() if value is not None},
        }


def _kill(process):
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


@contextmanager
def composed(folder, variables):
    with ExitStack() as held:
        try:
            yield Stack(folder, variables, held)
        except BaseException:
            print(*(log.read_text()[-5000:] for log in folder.glob("*.log")), file=sys.stderr)
            raise
