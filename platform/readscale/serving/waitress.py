"""The web server of embedded mode: one process of waitress."""

import socket
from wsgiref.types import WSGIApplication

from waitress import create_server
from waitress.channel import HTTPChannel
from waitress.task import ErrorTask
from waitress.utilities import RequestEntityTooLarge

from readscale.serving.bodies import BODY_BYTES, TOO_LARGE_ANSWER


def run(application: WSGIApplication, listener: socket.socket, threads: int) -> None:
    server = create_server(
        application,
        sockets=[listener],
        threads=threads,
        connection_limit=500,
        asyncore_use_poll=True,
        max_request_body_size=BODY_BYTES,
        ident="readscale",
    )
    server.channel_class = _Channel
    # Free the port at once, for a restart that does not wait for this process to end.
    with listener:
        server.run()


class _TooLarge(RequestEntityTooLarge):
    def to_response(self, ident: str | None = None) -> tuple[str, list[tuple[str, str]], bytes]:
        return TOO_LARGE_ANSWER


class _Refuse(ErrorTask):
    """Refuse a huge body as the API would."""

    def execute(self) -> None:
        if isinstance(self.request.error, RequestEntityTooLarge):
            self.request.error = _TooLarge("")
        super().execute()


class _Channel(HTTPChannel):
    error_task_class = _Refuse
