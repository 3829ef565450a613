"""Which process may open a model."""

from scoring.catalog import STARTERS
from scoring.manifest import read_manifest
from scoring.scorers.formulas import FORMULAS
from workers.models import ModelVersion


def needs_worker(name: str, version: ModelVersion | None) -> bool:
    """Whether the web process must leave this model alone. Takes what `versions.resolve` gives."""
    if name in FORMULAS:
        return False
    return bool(read_manifest(version.path if version else STARTERS / name).get("needs_torch"))
