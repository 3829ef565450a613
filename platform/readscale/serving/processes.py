"""Child processes that never outlive their parent."""

import logging
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterable
from multiprocessing.process import BaseProcess
from typing import Any

import click
import psutil

from scoring.errors import Refusal
from workers.stopping import exit_on_signals

logger = logging.getLogger(__name__)

GRACE_SECONDS = 3
REFUSED = 78
"""The exit code of a child whose settings are wrong, which a restart would not mend."""


def start(target: Callable[..., None], *arguments: Any, low_priority: bool = False) -> BaseProcess:
    child = multiprocessing.get_context("spawn").Process(target=_run, args=(target, *arguments))
    # Ctrl-C reaches the whole process group. Children inherit this deafness, and the parent stops them.
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        child.start()
    finally:
        signal.signal(signal.SIGINT, handler)
    # Threads take their priority when they are made, so this must come before the child's imports.
    if low_priority:
        process = psutil.Process(child.pid)
        process.nice(psutil.BELOW_NORMAL_PRIORITY_CLASS if psutil.WINDOWS else min(process.nice() + 10, 19))
    return child


def stop(children: Iterable[BaseProcess], grace: float | None) -> None:
    """Kill those that have not ended after `grace` seconds, if that is given."""
    children = list(children)
    for child in children:
        child.terminate()
    began = time.monotonic()
    for child in children:
        child.join(None if grace is None else max(began + grace - time.monotonic(), 0))
        child.kill()
        child.join()


def _run(target: Callable[..., None], *arguments: Any) -> None:
    threading.Thread(target=_follow_parent, daemon=True).start()
    try:
        with exit_on_signals(signal.SIGTERM):
            target(*arguments)
    except Refusal as refusal:
        click.ClickException(str(refusal)).show()
        sys.exit(REFUSED)
    except Exception:
        logger.exception("A process failed")
        sys.exit(1)


def _follow_parent() -> None:
    """A parent that was killed stopped nobody."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(GRACE_SECONDS)
        os._exit(1)
