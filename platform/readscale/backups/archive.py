"""A backup's file: a zip of a file for each table, the models' folders, and a list of them all."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypedDict
from zipfile import ZipFile

from readscale.backups import schema
from scoring.errors import Refusal
from scoring.files.opening import reading

FORMAT = 1
CONTENTS = "readscale-backup.json"
_LONGEST_CONTENTS = 2**26


class Dumped(TypedDict):
    columns: list[str]
    rows: int
    last_id: int
    """The highest id ever given out, so that a deleted row's id is not used again."""


class Contents(TypedDict):
    format: int
    release: str
    made_at: str
    migrations: list[str]
    """Each as `app.name`."""
    tables: dict[str, Dumped]
    models: dict[str, list[str]]
    """The files of each version, by its place in storage."""


def member_of(table: str) -> str:
    return f"tables/{table}.tsv"


def migrations_of(contents: Contents) -> list[schema.Migration]:
    return [(app, name) for app, name in (each.split(".") for each in contents["migrations"])]


def in_words(contents: Contents) -> str:
    counted = {"user": "users", "text": "texts", "rating": "ratings"}
    counts = [
        f"{name}: {contents['tables'][f'annotations_{one}']['rows']:,}" for one, name in counted.items()
    ]
    return ", ".join([*counts, f"model versions: {len(contents['models'])}"])


@contextmanager
def opened(path: Path) -> Iterator[tuple[ZipFile, Contents]]:
    """A backup that this release can restore, and of which every byte has been checked."""
    with reading(str(path)):
        file = path.open("rb")
    with file:
        with reading(str(path)), _parsing():
            archive = ZipFile(file)
            contents = _contents(archive)
            _check_names(archive, contents)
            if damaged := archive.testzip():
                raise ValueError(f"{damaged} fails its checksum")
        yield archive, contents


def check_place(place: str) -> None:
    """Pruning deletes whatever is at a version's place."""
    if not re.fullmatch(r"models/[\w-]+", place):
        raise _unsafe(place)


def _contents(archive: ZipFile) -> Contents:
    with archive.open(CONTENTS) as stream:
        contents: Contents = json.loads(stream.read(_LONGEST_CONTENTS))
    if contents["format"] > FORMAT or schema.unknown(migrations_of(contents)):
        raise Refusal(
            f"It was made by a newer release of Readscale ({contents['release']!s:.40}). "
            "Upgrade Readscale, then restore it."
        )
    models = schema.models_after(migrations_of(contents))
    wanted = {table.name: list(table.columns) for table in schema.tables_of(models)}
    for name, dumped in contents["tables"].items():
        if sorted(wanted.pop(name, dumped["columns"])) != sorted(dumped["columns"]):
            raise ValueError(f"{name} has other columns than its migrations make")
        if {type(dumped["rows"]), type(dumped["last_id"])} != {int}:
            raise ValueError(f"{name} has no counts")
    if wanted:
        raise ValueError(f"it lacks {', '.join(wanted)}")
    in_words(contents)
    return contents


def _check_names(archive: ZipFile, contents: Contents) -> None:
    listed = [CONTENTS, *map(member_of, contents["tables"])]
    for place, files in contents["models"].items():
        check_place(place)
        listed += [f"{place}/{file}" for file in files]
    # One that was unpacked and packed again has entries for its folders too.
    for name in (*listed, *(name.removesuffix("/") for name in archive.namelist())):
        if re.search(r"(^|/)\.{0,2}/|/\.{0,2}$|[\\:\0]", name):
            raise _unsafe(name)
    if missing := set(listed) - set(archive.namelist()):
        raise ValueError(f"it lacks {min(missing)}")


def _unsafe(name: str) -> Refusal:
    return Refusal(
        f"It holds the unsafe path {name[:100]!r}, which Readscale never writes. Use another backup."
    )


@contextmanager
def _parsing() -> Iterator[None]:
    try:
        yield
    except Refusal:
        raise
    except Exception as error:  # A damaged zip raises from many families.
        raise Refusal(
            f"It is cut short, damaged, or no Readscale backup ({error!s:.120}). "
            "Copy it again, or use another backup."
        ) from None
