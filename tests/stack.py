"""Run a command beside throwaway PostgreSQL and Redis servers: `python -m tests.stack pytest`."""

import os
import pwd
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psycopg2
import redis


def free_port():
    """Below the ports of outgoing connections, so that none takes it while its server restarts."""
    while True:
        with suppress(OSError), socket.create_server(("127.0.0.1", 12000 + secrets.randbelow(20000))) as held:
            return held.getsockname()[1]


def program(name):
    # Debian keeps PostgreSQL's server programs off the PATH.
    found = shutil.which(name) or max(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"), default=None)
    if found is None:
        sys.exit(f"{name} was not found. On Debian or Ubuntu, run: apt-get install postgresql redis-server")
    return found


class Server:
    """Runs until its block ends. It can be stopped and started again at the same `url`."""

    def __init__(self, command, url, answers, folder, **options):
        self.command, self.url, self.answers = command, url, answers
        self.folder, self.options = folder, options

    def start(self):
        log = Path(self.folder, "log")
        with log.open("a") as output:
            self.process = subprocess.Popen(
                self.command, cwd=self.folder, stdout=output, stderr=output, **self.options
            )
        deadline = time.monotonic() + 60
        while self.process.poll() is None and time.monotonic() < deadline:
            with suppress(psycopg2.OperationalError, redis.ConnectionError):
                return self.answers()
            time.sleep(0.1)
        self.stop()
        sys.exit(f"{self.command[0]} did not start:\n{log.read_text()}")

    def stop(self, by=signal.SIGINT):
        """SIGINT stops both kinds without waiting for their clients."""
        self.process.send_signal(by)
        self.process.wait()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()


@contextmanager
def postgres(disk=None):
    """With `disk`, its tables are in that folder. Its write-ahead log never is."""
    port, password = free_port(), secrets.token_hex(16)
    url = f"postgres://readscale:{password}@127.0.0.1:{port}/postgres"
    with tempfile.TemporaryDirectory(prefix="readscale-postgres-") as folder:
        Path(folder, "password").write_text(password)
        (data := Path(disk or folder, "data")).mkdir()
        account = {}
        # PostgreSQL refuses to run as root.
        if os.geteuid() == 0:
            nobody = pwd.getpwnam("nobody")
            account = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            for path in (folder, data, Path(folder, "password")):
                os.chown(path, nobody.pw_uid, nobody.pw_gid)
        options = (
            "--username=readscale --pwfile=password --auth=md5 --encoding=UTF8 --locale=C.UTF-8 --no-sync"
        )
        subprocess.run(
            [program("initdb"), *options.split(), f"--waldir={folder}/wal", data],
            cwd=folder,
            stdout=subprocess.DEVNULL,
            check=True,
            **account,
        )
        command = [program("postgres"), "-D", data, "-h", "127.0.0.1", "-p", str(port), "-k", "", "-F"]
        with Server(command, url, lambda: psycopg2.connect(url).close(), folder, **account) as server:
            yield server


@contextmanager
def broker():
    """A Redis that saves nothing."""
    port, password = free_port(), secrets.token_hex(16)
    url = f"redis://:{password}@127.0.0.1:{port}/0"
    with tempfile.TemporaryDirectory(prefix="readscale-redis-") as folder:
        Path(folder, "redis.conf").write_text(
            f'bind 127.0.0.1\nport {port}\nrequirepass {password}\nsave ""\n'
        )
        command = [program("redis-server"), "./redis.conf"]
        with Server(command, url, redis.from_url(url).ping, folder) as server:
            yield server


@contextmanager
def postgres_server():
    with postgres() as server:
        yield server.url


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    with postgres() as database, broker() as messages:
        variables = {**os.environ, "DATABASE_URL": database.url, "TEST_REDIS_URL": messages.url}
        sys.exit(subprocess.run(sys.argv[1:], env=variables).returncode)
