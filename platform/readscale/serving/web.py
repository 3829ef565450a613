"""The web process: the last first-run steps, then waitress."""

import json
import logging
import socket

import click
from django.conf import settings
from django.db import connection, transaction
from waitress import create_server
from waitress.channel import HTTPChannel
from waitress.task import ErrorTask
from waitress.utilities import RequestEntityTooLarge

from readscale.failures import TOO_LARGE
from scoring import catalog, limits
from scoring.errors import Refusal

logger = logging.getLogger(__name__)

EVERY_ADDRESS = ("", "0.0.0.0", "::")
# A form wraps its file in some more bytes, and a file just past the limit is best refused by its own page.
BODY_BYTES = limits.UPLOAD_BYTES + limits.UPLOAD_BYTES // 10


def run(host: str, listener: socket.socket) -> None:
    from readscale.wsgi import application
    from workers.services.scores import WAITING_CALLERS

    shown = "127.0.0.1" if host in EVERY_ADDRESS else f"[{host}]" if ":" in host else host
    settings.ALLOWED_HOSTS.append(shown)
    _prepare_default_model()
    server = create_server(
        application,
        sockets=[listener],
        threads=8 + WAITING_CALLERS,
        connection_limit=500,
        asyncore_use_poll=True,
        max_request_body_size=BODY_BYTES,
        ident="readscale",
    )
    server.channel_class = _Channel
    _welcome(f"http://{shown}:{listener.getsockname()[1]}", shared=host in EVERY_ADDRESS)
    connection.close()
    # Free the port at once, for a restart that does not wait for this process to end.
    with listener:
        server.run()


def _prepare_default_model() -> None:
    from workers.services.placement import needs_worker
    from workers.services.versions import default_name, open_scorer, resolve

    name = default_name()
    try:
        if not needs_worker(*resolve(name)):
            open_scorer(name).score(["This sentence loads what the first caller would wait for."])
    except Refusal as refusal:
        if name == catalog.DEFAULT_MODEL:
            raise
        # The choice was made on the site, so the site must start for it to be undone.
        logger.error("The default model %s cannot score. Choose another under Models. %s", name, refusal)


def _welcome(address: str, *, shared: bool) -> None:
    from annotations.services.users import add_first_admin, needs_first_admin

    # The admin is the last step, and is kept only once the password has been shown.
    if needs_first_admin():
        with transaction.atomic():
            admin, password = add_first_admin()
            click.echo(f"\nThis password is shown once. `readscale user password {admin}` resets it.")
            click.echo(f"  User:     {admin}\n  Password: {password}\n")
    if shared and not settings.READSCALE_PUBLIC_URL:
        click.echo("To let other machines in, set READSCALE_PUBLIC_URL to the address they use.", err=True)
    if settings.REDIS_URL:
        click.echo("Jobs go to Celery. Start at least one `readscale worker`.", err=True)
    public = f" and {settings.READSCALE_PUBLIC_URL}/" if settings.READSCALE_PUBLIC_URL else ""
    click.echo(f"Readscale is running at {address}/{public} (Ctrl-C stops it)")


class _TooLarge(RequestEntityTooLarge):
    def to_response(self, ident: str | None = None) -> tuple[str, list[tuple[str, str]], bytes]:
        body = json.dumps({"detail": TOO_LARGE}).encode()
        return f"{self.code} {self.reason}", [("Content-Type", "application/json")], body


class _Refuse(ErrorTask):
    """Waitress refuses a huge body by its header, before Django sees it. Say so as the API would."""

    def execute(self) -> None:
        if isinstance(self.request.error, RequestEntityTooLarge):
            self.request.error = _TooLarge("")
        super().execute()


class _Channel(HTTPChannel):
    error_task_class = _Refuse
