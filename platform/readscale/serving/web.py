"""The web process: the last first-run steps, then waitress, or gunicorn in scaled mode."""

import logging
import os
import socket
from functools import partial

import click
from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import connection, transaction

from readscale import environment
from readscale.database import setting_up
from scoring import catalog
from scoring.errors import Refusal

logger = logging.getLogger(__name__)

EVERY_ADDRESS = ("", "0.0.0.0", "::")


def run(host: str, listener: socket.socket) -> None:
    _check_secret_key()
    port = listener.getsockname()[1]
    if scaled := environment.redis_url() and hasattr(os, "fork"):
        from readscale.serving import gunicorn

        processes = environment.whole_number("READSCALE_WEB_PROCESSES", 2)
        if processes == 0:
            raise Refusal("READSCALE_WEB_PROCESSES is 0. Use a whole number from 1 up.")
        gunicorn.share_metrics()
    from readscale.wsgi import application
    from workers.services.scores import WAITING_CALLERS

    shown = "127.0.0.1" if host in EVERY_ADDRESS else f"[{host}]" if ":" in host else host
    settings.ALLOWED_HOSTS.append(shown)
    prepare = partial(_prepare, f"http://{shown}:{port}", host in EVERY_ADDRESS)
    threads = 8 + WAITING_CALLERS
    if scaled:
        gunicorn.Server(application, listener, prepare, workers=processes, threads=threads).run()
    else:
        from readscale.serving import waitress

        prepare(True)
        waitress.run(application, listener, threads)


def _check_secret_key() -> None:
    if os.environ.get("READSCALE_STORAGE") and not os.environ.get("READSCALE_SECRET_KEY"):
        raise Refusal(
            "READSCALE_STORAGE is set, but READSCALE_SECRET_KEY is not. Each web host would make a key of "
            "its own, and end the others' logins. Give them all one from `openssl rand -hex 32`."
        )


def _prepare(address: str, shared: bool, first: bool) -> None:
    """In each of gunicorn's processes after its fork, which a model's threads would not survive."""
    _prepare_default_model()
    _add_first_admin()
    connection.close()
    if first:
        _welcome(address, shared=shared)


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


def _add_first_admin() -> None:
    """The admin is the last step, and is kept only once the password has been shown."""
    from django.contrib.auth.password_validation import validate_password

    from annotations.services.users import add_first_admin, needs_first_admin

    with setting_up():
        if not needs_first_admin():
            return
        with transaction.atomic():
            admin, password = add_first_admin()
            if chosen := os.environ.get("READSCALE_ADMIN_PASSWORD"):
                try:
                    validate_password(chosen)
                except ValidationError as error:
                    raise Refusal(f"READSCALE_ADMIN_PASSWORD: {' '.join(error.messages)}") from None
                admin.set_password(chosen)
                admin.save()
                click.echo(f"Added the user {admin}, with the password in READSCALE_ADMIN_PASSWORD.")
            else:
                click.echo(f"\nThis password is shown once. `readscale user password {admin}` resets it.")
                click.echo(f"  User:     {admin}\n  Password: {password}\n")


def _welcome(address: str, *, shared: bool) -> None:
    if shared and not settings.READSCALE_PUBLIC_URL:
        click.echo("To let other machines in, set READSCALE_PUBLIC_URL to the address they use.")
    if settings.REDIS_URL:
        click.echo("Jobs go to Celery. Start at least one `readscale worker`.")
    public = f" and {settings.READSCALE_PUBLIC_URL}/" if settings.READSCALE_PUBLIC_URL else ""
    click.echo(f"Readscale is running at {address}/{public} (Ctrl-C stops it)")
