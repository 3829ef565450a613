"""Starting the service, and keeping its processes alive."""

import errno
import logging
import os
import signal
import socket
import sys
import time
from itertools import count
from multiprocessing.process import BaseProcess
from typing import Any

import click
from django.conf import settings

from readscale.database import open_database, start_django
from readscale.serving import processes, web
from scoring.errors import Refusal

logger = logging.getLogger(__name__)

JOBS_AT_ONCE = {"score": 2, "train": 1}

Call = tuple[Any, ...]
"""A function and its arguments."""


def serve(host: str, port: int) -> None:
    processes.exit_on_signals(signal.SIGINT, signal.SIGTERM)
    listener = _listen(host, port)
    open_database()
    wanted: dict[str, Call] = {"web server": (web.run, host, listener)}
    if not settings.REDIS_URL:
        for queue, runners in JOBS_AT_ONCE.items():
            wanted |= {f"{queue} runner {number + 1}": (_poll, queue) for number in range(runners)}
    _supervise(wanted, processes.GRACE_SECONDS)


def work(queues: list[str]) -> None:
    """Each queue has processes of its own, so that training never takes the place of scoring."""
    processes.exit_on_signals(signal.SIGINT, signal.SIGTERM)
    open_database()
    click.echo(f"Waiting for jobs on: {', '.join(queues)}. Press Ctrl-C to stop.", err=True)
    # Celery's workers finish their jobs before they stop, and embedded runners hand them back.
    run, grace = (_consume, None) if settings.REDIS_URL else (_poll, processes.GRACE_SECONDS)
    _supervise({f"{queue} worker": (run, queue) for queue in queues}, grace)


def _supervise(wanted: dict[str, Call], grace: float | None) -> None:
    from workers.runners.clock import tick
    from workers.services.lifecycle import TICK_SECONDS

    ticks = "web server" in wanted or not settings.REDIS_URL
    children: dict[str, BaseProcess] = {}
    try:
        for second in count():
            for name, call in wanted.items():
                if name not in children or _has_ended(name, children[name]):
                    children[name] = processes.start(*call, low_priority=name.startswith("train"))
            if ticks and second % TICK_SECONDS == 0:
                tick()
            time.sleep(1)
    finally:
        processes.stop(children.values(), grace)


def _has_ended(name: str, child: BaseProcess) -> bool:
    code = child.exitcode
    # An exit code is the web server's own refusal or fault, which a restart would only repeat.
    if name == "web server" and (code or 0) > 0:
        sys.exit(1)
    if code:
        logger.warning("The %s ended with code %s. Starting it again.", name, code)
    return code is not None


def _poll(queue: str) -> None:
    start_django()
    from workers.runners.embedded import poll

    # Only the end of a process gives back all the memory that training took.
    poll(queue, once=queue == "train")


def _consume(queue: str) -> None:
    start_django()
    from workers.tasks import app

    options = [f"--queues={queue}", f"--concurrency={JOBS_AT_ONCE[queue]}", "--without-mingle"]
    if queue == "train":
        options.append("--max-tasks-per-child=1")
    app.worker_main(["worker", f"--hostname={os.getpid()}@%h", "--without-gossip", *options])


def _listen(host: str, port: int) -> socket.socket:
    """Take the port first, so that a clash is told before any slow step."""
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        if isinstance(error, OSError) and error.errno == errno.EADDRINUSE:
            raise Refusal(
                f"Port {port} is already in use on {host}. Stop the program that has it, perhaps another "
                "Readscale, or choose another port: `readscale serve --port N` or `make run PORT=N`."
            ) from None
        raise Refusal(
            f"Cannot listen on {host!r}, port {port}: {error}. "
            "Give --host an address of this machine, such as 127.0.0.1, and --port a number from 1024 up."
        ) from None
