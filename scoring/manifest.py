"""A version folder's `manifest.json`."""

import json
from pathlib import Path
from typing import Any

from scoring.errors import Refusal

FORMAT = 3
"""Covers how texts are cleaned and described too: a head only fits the features it was trained on."""


def write_manifest(folder: Path, fields: dict[str, Any]) -> None:
    text = json.dumps({"format": FORMAT, **fields}, indent=2, ensure_ascii=False, allow_nan=False)
    (folder / "manifest.json").write_text(text + "\n", encoding="utf-8")


def read_manifest(folder: Path) -> dict[str, Any]:
    try:
        manifest: dict[str, Any] = json.loads((folder / "manifest.json").read_bytes())
    except (OSError, ValueError) as error:
        raise Refusal(f"{folder} is not a whole model: its manifest.json cannot be read ({error}).") from None
    if manifest.get("format") not in range(1, FORMAT + 1):
        raise Refusal(
            f"The model in {folder} has format {manifest.get('format')}, and this release reads up to "
            f"{FORMAT}. Upgrade Readscale."
        )
    return manifest
