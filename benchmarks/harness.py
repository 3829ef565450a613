"""Running `readscale` on a throwaway home, and measuring time and memory."""

import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import click
import psutil

READSCALE = [sys.executable, "-m", "readscale"]

postgres_option = click.option(
    "--postgres", is_flag=True, help="Use a throwaway PostgreSQL server, not SQLite."
)


class Usage(NamedTuple):
    seconds: float
    cpu: float
    megabytes: float
    """The peak of its largest process."""


@dataclass(frozen=True)
class Home:
    path: Path

    @property
    def variables(self) -> dict[str, str]:
        unset = dict.fromkeys(["DATABASE_URL", "REDIS_URL", "READSCALE_PUBLIC_URL", "READSCALE_STORAGE"], "")
        return {**os.environ, **unset, "READSCALE_HOME": str(self.path)}

    def run(self, *arguments: object) -> str:
        command = [*READSCALE, *map(str, arguments)]
        return subprocess.run(
            command, env=self.variables, check=True, stdout=subprocess.PIPE, text=True
        ).stdout

    def measure(self, *arguments: object, **variables: str) -> Usage:
        """Run `readscale`, whose output is shown only if it fails."""
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
        return measure([*READSCALE, *arguments], env=self.variables | variables, **quiet)


@contextmanager
def scratch_home() -> Iterator[Home]:
    with tempfile.TemporaryDirectory() as folder:
        yield Home(Path(folder))


@contextmanager
def scratch_database(postgres: bool) -> Iterator[None]:
    """Start Django in this process, on an empty database."""
    from readscale.database import open_database

    with ExitStack() as stack:
        os.environ.update(stack.enter_context(scratch_home()).variables)
        if postgres:
            from tests.stack import postgres_server

            os.environ["DATABASE_URL"] = stack.enter_context(postgres_server())
        open_database()
        yield


def seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def measure(command: Sequence[object], **options: Any) -> Usage:
    """Run a command from start to exit. The options are those of `subprocess.run`."""
    with tempfile.NamedTemporaryFile() as report:
        starter = [sys.executable, Path(__file__).with_name("usage.py"), report.name]
        done = subprocess.run([*starter, *map(str, command)], **options)
        if done.returncode:
            raise click.ClickException(done.stderr or f"It ended with the status {done.returncode}.")
        return Usage(*json.load(report))


@contextmanager
def watching(service: psutil.Process) -> Iterator[list[float]]:
    """The megabytes in the largest process of a running service, ten times a second."""
    samples: list[float] = []
    ended = threading.Event()

    def watch() -> None:
        while not ended.wait(0.1 if samples else 0) or not samples:
            with suppress(psutil.NoSuchProcess):
                processes = [service, *service.children(recursive=True)]
                samples.append(max(each.memory_info().rss for each in processes) / 1e6)

    thread = threading.Thread(target=watch, daemon=True)
    thread.start()
    try:
        yield samples
    finally:
        ended.set()
        thread.join()
