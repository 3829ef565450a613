"""Handing out a version's folder, and its snapshot."""

import json
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

from django.http import FileResponse

from annotations.models import Action
from annotations.services import audit
from scoring.exported import write_folder, write_zip
from workers.models import ModelVersion
from workers.services.snapshots import snapshot_records
from workers.services.versions import check_not_pruned


def export_version(version: ModelVersion, folder: Path) -> None:
    write_folder(version.path, _about(version), folder)
    audit.record(Action.MODEL_EXPORTED, version.model, f"{version}.")


def zipped_version(version: ModelVersion) -> FileResponse:
    file = TemporaryFile()  # noqa: SIM115 (the response closes it)
    write_zip(version.path, _about(version), _stem(version), file)
    audit.record(Action.MODEL_EXPORTED, version.model, f"{version}.")
    return _attachment(file, f"{_stem(version)}.zip", "application/zip")


def snapshot_file(version: ModelVersion) -> FileResponse:
    records = snapshot_records(version)
    file = TemporaryFile()  # noqa: SIM115 (the response closes it)
    file.writelines(f"{json.dumps(record, ensure_ascii=False)}\n".encode() for record in records)
    audit.record(Action.SNAPSHOT_EXPORTED, version.model, f"{version}.")
    return _attachment(file, f"{_stem(version)}-snapshot.jsonl", "application/jsonl")


def _about(version: ModelVersion) -> dict[str, Any]:
    check_not_pruned(version)
    return {
        "model": version.model.name,
        "version": version.number,
        "training": version.training,
        "gate": version.gate,
    }


def _stem(version: ModelVersion) -> str:
    return f"{version.model.name}-{version.number}"


def _attachment(file: IO[bytes], name: str, content_type: str) -> FileResponse:
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=name, content_type=content_type)
