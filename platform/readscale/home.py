"""The folder that holds everything Readscale stores."""

import os
import secrets
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path

from scoring.errors import Refusal

DATABASE_FILE = "readscale.sqlite3"


def home_path() -> Path:
    return Path(os.environ.get("READSCALE_HOME") or user_data_path("readscale")).expanduser().absolute()


def open_home() -> Path:
    """The home folder, made private to its owner if it is new."""
    home = home_path()
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise Refusal(
            f"Cannot use {home} for stored data: {error.strerror}. Set READSCALE_HOME to a writable folder."
        ) from None
    return home


def storage_folder() -> Path | None:
    """The folder that has `models` in it, or None where they are on S3."""
    place = os.environ.get("READSCALE_STORAGE", "").strip()
    if "://" in place:
        return None
    return Path(place).expanduser().absolute() if place else home_path()


def stored_secret_key(home: Path) -> str:
    path = home / "secret-key"
    with FileLock(home / "secret-key.lock"):
        path.touch(mode=0o600)
        if not path.read_text():
            path.write_text(secrets.token_urlsafe(48))
        return path.read_text()
