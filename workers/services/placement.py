"""Which process may open a model."""

from functools import cache

from scoring.catalog import STARTERS
from scoring.manifest import read_manifest
from scoring.scorers.formulas import FORMULAS
from workers.models import ModelVersion


def needs_worker(name: str, version: ModelVersion | None) -> bool:
    """Whether the web process must leave this model alone. Takes what `versions.resolve` gives."""
    if version:
        return bool(version.manifest.get("needs_torch"))
    return name not in FORMULAS and _starter_needs_torch(name)


@cache
def _starter_needs_torch(name: str) -> bool:
    return bool(read_manifest(STARTERS / name).get("needs_torch"))
