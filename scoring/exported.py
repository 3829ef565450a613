"""A version's folder away from its installation: a copy, and a file that says which version it is."""

import json
import os
import shutil
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

from scoring import catalog
from scoring.errors import Refusal
from scoring.manifest import read_manifest
from scoring.runtime import Runtime
from scoring.scorers.base import Scorer

_ABOUT = "version.json"


def write_folder(source: Path, about: dict[str, Any], target: Path) -> None:
    """`about` has at least `model` and `version`. The target appears whole, or not at all."""
    read_manifest(source)
    try:
        if target.exists() and (not target.is_dir() or any(target.iterdir())):
            raise Refusal(f"{target} exists already. Name a new or empty folder.")
        target.absolute().parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=target.absolute().parent) as scratch:
            draft = shutil.copytree(source, Path(scratch, "draft"))
            (draft / _ABOUT).write_text(_written(about), encoding="utf-8")
            draft.replace(target)
    except OSError as error:
        raise Refusal(f"Cannot write {target}: {error.strerror or error}. Choose another path.") from None


def write_zip(source: Path, about: dict[str, Any], inner: str, stream: IO[bytes]) -> None:
    """An archive of one folder named `inner`. Weights do not compress, so they are only stored."""
    read_manifest(source)
    with zipfile.ZipFile(stream, "w") as archive:
        for path in sorted(source.rglob("*")):
            archive.write(path, inner / path.relative_to(source))
        archive.writestr(f"{inner}/{_ABOUT}", _written(about))


def open_exported(folder: Path, runtime: Runtime) -> Scorer:
    if not os.path.isdir(folder):  # noqa: PTH112 (pathlib raises on a name that is too long)
        raise Refusal(
            f"{folder} is not a folder. Name one from `readscale model export`, or unpack the zip file."
        )
    folder = folder.resolve()
    try:
        about = json.loads((folder / _ABOUT).read_bytes()) if (folder / _ABOUT).exists() else {}
        name, version = about.get("model", folder.name), about.get("version", "folder")
        return catalog.open_folder(folder, runtime, name=str(name), version=str(version))
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise Refusal(
            f"The model in {folder} is damaged ({type(error).__name__}: {error}). Export or copy it again."
        ) from None


def _written(about: dict[str, Any]) -> str:
    return json.dumps(about, indent=2, ensure_ascii=False) + "\n"
