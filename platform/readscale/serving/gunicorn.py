"""The web server of scaled mode: gunicorn's processes, on the socket that `serve` took."""

import mmap
import os
import re
import shutil
import signal
import socket
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from tempfile import SpooledTemporaryFile, gettempdir, mkdtemp
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

import click
import psutil
from gunicorn.app.base import BaseApplication
from gunicorn.arbiter import Arbiter

from readscale.serving import processes
from readscale.serving.bodies import BODY_BYTES, TOO_LARGE_ANSWER
from scoring.errors import Refusal

_MEMORY = Path("/dev/shm")
_METRICS = "readscale-metrics-"
_PIECE = 2**20


def share_metrics() -> None:
    """Call it before the application is loaded. Counts are mapped files, which must not meet a full disk."""
    parent = _MEMORY if _MEMORY.is_dir() else Path(gettempdir())
    for left in parent.glob(f"{_METRICS}*"):  # By a server that was killed.
        if (owner := re.match(rf"{_METRICS}(\d+)-", left.name)) and not psutil.pid_exists(int(owner[1])):
            shutil.rmtree(left, ignore_errors=True)
    os.environ["PROMETHEUS_MULTIPROC_DIR"] = mkdtemp(prefix=f"{_METRICS}{os.getpid()}-", dir=parent)


class Server(BaseApplication):
    """`prepare` runs in each process of the start, and is told whether that is the first."""

    def __init__(
        self,
        application: WSGIApplication,
        listener: socket.socket,
        prepare: Callable[[bool], None],
        **options: int,
    ) -> None:
        self._application, self._prepare = application, prepare
        self._options = {"bind": f"fd://{listener.detach()}", **options}
        self._refused = mmap.mmap(-1, 1)  # Shared with the forked processes.
        super().__init__()

    def load_config(self) -> None:
        options = {
            "worker_class": "gthread",
            # The first start downloads a model, and a request may import a million rows.
            "timeout": 0,
            "graceful_timeout": processes.GRACE_SECONDS - 1,
            # Closing an idle connection early races with the client's next request.
            "keepalive": 120,
            "limit_request_line": 8190,
            "forwarded_allow_ips": "",
            "control_socket_disable": True,
            "loglevel": "warning",
            "on_starting": _log_as_django_does,
            "post_worker_init": self._start,
            "on_exit": self._end,
        }
        for name, value in (options | self._options).items():
            self.cfg.set(name, value)

    def load(self) -> WSGIApplication:
        return self._respond

    def _start(self, worker: Any) -> None:
        # A failure here ends the whole server, so a process that replaces another takes no such risk.
        if worker.age > self.cfg.workers:
            return
        try:
            self._prepare(worker.age == 1)
        except Refusal as refusal:
            # Not gunicorn's exit code for this, which ends in a traceback when two processes give it.
            if not self._refused[0]:
                self._refused[0] = True
                click.ClickException(str(refusal)).show()
            os.kill(worker.ppid, signal.SIGTERM)
            sys.exit()

    def _end(self, arbiter: Arbiter) -> None:
        shutil.rmtree(os.environ["PROMETHEUS_MULTIPROC_DIR"])
        if self._refused[0]:
            sys.exit(processes.REFUSED)

    def _respond(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        """Do what waitress does and gunicorn leaves to the application: measure the body, and limit it."""
        if "HTTP_TRANSFER_ENCODING" in environ:  # Django would take a body of unknown length for none.
            body = SpooledTemporaryFile(_PIECE)  # noqa: SIM115 (it lives as long as the request)
            while body.tell() <= BODY_BYTES and (piece := environ["wsgi.input"].read(_PIECE)):
                body.write(piece)
            environ.update({"CONTENT_LENGTH": str(body.tell()), "wsgi.input": body})
            body.seek(0)
        if int(environ.get("CONTENT_LENGTH") or 0) > BODY_BYTES:
            status, headers, content = TOO_LARGE_ANSWER
            start_response(status, [*headers, ("Content-Length", str(len(content)))])
            return [content]
        return self._application(environ, start_response)


def _log_as_django_does(arbiter: Arbiter) -> None:
    arbiter.log.error_log.handlers.clear()
    arbiter.log.error_log.propagate = True
