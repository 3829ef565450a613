"""Starting the service, and keeping its processes alive."""

import errno
import logging
import secrets
import signal
import socket
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from multiprocessing.process import BaseProcess
from typing import Any

import click
import psutil
from django.conf import settings
from django.db import connection

from readscale.database import connect, open_database, start_django
from readscale.serving import QUEUES, SCORING_PROCESSES, processes, upkeep, web
from scoring.errors import Refusal
from workers.stopping import exit_on_signals

logger = logging.getLogger(__name__)

WEB = "web server"
POLL_SECONDS = {"score": 0.1, "train": 0.5, "evaluate": 0.5}
FROZEN_SECONDS = 40


@dataclass
class Child:
    """A place that is kept filled."""

    role: str
    call: tuple[Any, ...]
    """A function and its arguments."""
    worker_name: str = ""
    process: BaseProcess | None = None
    awake_at: float = 0


@exit_on_signals(signal.SIGINT, signal.SIGTERM)
def serve(host: str, port: int) -> None:
    listener = _listen(host, port)
    open_database()
    runners = [] if settings.REDIS_URL else _runners(QUEUES, SCORING_PROCESSES)
    _supervise([Child(WEB, (web.run, host, listener)), *runners], processes.GRACE_SECONDS)


@exit_on_signals(signal.SIGINT, signal.SIGTERM)
def work(queues: list[str], scoring_processes: int) -> None:
    open_database()
    click.echo(f"Waiting for jobs on: {', '.join(queues)}. Press Ctrl-C to stop.")
    # Celery's workers finish their turn before they stop, and embedded runners hand it back.
    _supervise(_runners(queues, scoring_processes), None if settings.REDIS_URL else processes.GRACE_SECONDS)


def check_workers(queue: str | None) -> str:
    """Refuse unless a worker on this host is alive."""
    connect()
    from workers.services.queues import live_workers

    host = socket.gethostname()
    here = [each for each in live_workers() if each.host == host and queue in (None, each.queue)]
    if not here:
        raise Refusal(f"No worker on {host} is alive. Look in its log, or start `readscale worker`.")
    return f"Worker processes alive on {host}: {len(here)}"


def _runners(queues: list[str], scoring_processes: int) -> list[Child]:
    """Each queue has processes of its own, so that nothing short waits for a training."""
    served = {"score": ["score"] * scoring_processes, "train": ["train", "evaluate"]}
    named = {secrets.token_hex(8): each for queue in queues for each in served[queue]}
    return [Child(f"{queue} worker", (_run_jobs, name, queue), name) for name, queue in named.items()]


def _supervise(children: list[Child], grace: float | None) -> None:
    from workers.runners.clock import tick
    from workers.services.timing import TICK_SECONDS

    upkeep.start()
    try:
        for second in count():
            for child in children:
                _keep_running(child)
            if second % TICK_SECONDS == 0:
                tick()
            time.sleep(1)
    finally:
        processes.stop([child.process for child in children if child.process], grace)
        _sign_off([child.worker_name for child in children if child.worker_name])


def _sign_off(names: list[str]) -> None:
    """A runner that was slow to stop has been killed, with its work still in its hands."""
    from workers.services import lifecycle, queues
    from workers.services.outages import surviving_outages

    with surviving_outages():
        for name in names:
            lifecycle.hand_back(name, lost=False)
        queues.sign_off(names)


def _keep_running(child: Child) -> None:
    if child.process is None or _has_ended(child.role, child.process):
        child.process = processes.start(
            *child.call, low_priority=child.role.startswith(("train", "evaluate"))
        )
    # A process that was stopped in the middle of a write keeps every other one out of SQLite.
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(child.process.pid)
        if connection.vendor != "sqlite" or process.status() != psutil.STATUS_STOPPED:
            child.awake_at = time.monotonic()
        elif time.monotonic() - child.awake_at > FROZEN_SECONDS:
            process.resume()


def _has_ended(role: str, process: BaseProcess) -> bool:
    code = process.exitcode
    # A restart would only repeat a refusal, or a fault of the web server's own.
    if code == processes.REFUSED or (role == WEB and (code or 0) > 0):
        sys.exit(1)
    if code:
        logger.warning("The %s ended with code %s. Starting it again.", role, code)
    return code is not None


def _run_jobs(name: str, queue: str) -> None:
    start_django()
    from scoring.encoders.backends import choose_device
    from workers.runners.runner import Runner

    runner = Runner(name, queue, choose_device(settings.READSCALE_RUNTIME))
    with runner.on_duty():
        if settings.REDIS_URL:
            from workers.tasks import consume

            consume(runner)
        else:
            runner.poll(POLL_SECONDS[queue])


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
