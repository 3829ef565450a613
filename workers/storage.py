"""The folders of model versions, in Django's default storage.

Storage has no rename, so the manifest marks a whole folder: it is written last and deleted first.
"""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, cast

from django.conf import settings
from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage
from filelock import FileLock

from scoring.errors import CAUSE, Discreet, Refusal

MANIFEST = "manifest.json"


class Unavailable(Discreet):
    """The storage is away or full, which is no fault of the caller."""


@contextmanager
def reaching() -> Iterator[None]:
    try:
        yield
    except Refusal:
        raise
    except Exception as error:  # Files and S3's client raise from several unrelated families.
        raise Unavailable(
            f"The models' storage failed.{CAUSE}{getattr(error, 'strerror', None) or error}. Try again. "
            "If it goes on, an admin should check READSCALE_STORAGE, its credentials and the free space."
        ) from error


def is_local() -> bool:
    return isinstance(default_storage, FileSystemStorage)


@reaching()
def check() -> None:
    """Raise `Unavailable` unless the storage answers."""
    default_storage.listdir("")


@reaching()
def exists(name: str) -> bool:
    return default_storage.exists(name)


def is_whole(place: str) -> bool:
    return exists(f"{place}/{MANIFEST}")


@reaching()
def opened(name: str) -> IO[bytes]:
    """S3's files are downloaded when they are first touched, which here can fail as storage does."""
    return cast(IO[bytes], default_storage.open(name).file)


def store(name: str, folder: Path) -> str:
    """Copy a finished folder to a new place of its own, and return that."""
    place = f"models/{name[:40]}-{secrets.token_hex(6)}"
    files = [path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()]
    try:
        for file in in_writing_order(files):
            with (folder / file).open("rb") as content:
                write(f"{place}/{file}", content)
    except BaseException:
        discard(place)
        raise
    return place


def in_writing_order(files: Iterable[str]) -> list[str]:
    return sorted(files, key=lambda file: (file == MANIFEST, file))


@reaching()
def write(name: str, content: IO[bytes]) -> None:
    default_storage.delete(name)
    default_storage.save(name, File(content))
    if is_local():  # A row will point here, and its commit outlives a power cut.
        with default_storage.open(name, "r+b") as written:
            os.fsync(written.fileno())


@reaching()
def files_in(place: str) -> list[str]:
    """Relative to `place`, at any depth."""
    folders, files = default_storage.listdir(place)
    return files + [f"{folder}/{file}" for folder in folders for file in files_in(f"{place}/{folder}")]


@reaching()
def delete(place: str) -> None:
    default_storage.delete(f"{place}/{MANIFEST}")
    with suppress(FileNotFoundError):
        folders, files = default_storage.listdir(place)
        for folder in folders:
            delete(f"{place}/{folder}")
        for name in [*(f"{place}/{file}" for file in files), place]:
            default_storage.delete(name)


def discard(place: str) -> None:
    """Clear up after a failure, without hiding it behind another."""
    with suppress(Unavailable):
        delete(place)


def local_folder(place: str) -> Path:
    """A remote folder is fetched into the cache once, whole or not at all."""
    if is_local():
        return Path(default_storage.path(place))
    copy = _copy_of(place)
    if not copy.is_dir():
        _fetch(place, copy)
    return copy


def forget_copy(place: str) -> None:
    with suppress(FileNotFoundError), TemporaryDirectory(dir=_copy_of(place).parent) as scratch:
        _copy_of(place).rename(Path(scratch, "copy"))


def _copy_of(place: str) -> Path:
    return settings.READSCALE_RUNTIME.cache / place


@reaching()
def _fetch(place: str, copy: Path) -> None:
    copy.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(f"{copy}.lock"):
        if copy.is_dir():
            return
        # A fixed name, so that the next fetch clears away what a killed one left.
        draft = Path(f"{copy}.part")
        shutil.rmtree(draft, ignore_errors=True)
        for file in files_in(place):
            (draft / file).parent.mkdir(parents=True, exist_ok=True)
            with opened(f"{place}/{file}") as source, (draft / file).open("wb") as target:
                shutil.copyfileobj(source, target)
                target.flush()
                os.fsync(target.fileno())
        # Asked last, as a folder that was being deleted may have been listed in part.
        check_whole(place)
        draft.rename(copy)


def check_whole(place: str) -> None:
    if not is_whole(place):
        raise Refusal(
            f"The model's files are not in storage, under {place}. Check that READSCALE_STORAGE is the "
            "same on every host, or restore a backup."
        )
