"""Importing files into a dataset: all or nothing, and the same however often it is repeated."""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from django.core.files.storage import FileSystemStorage
from django.core.files.uploadedfile import UploadedFile
from django.db import IntegrityError, transaction

from annotations.models import Dataset, Import, User
from annotations.services.datasets import check_dataset_name
from annotations.services.importing import values
from annotations.services.importing.options import Options, Source
from annotations.services.importing.planning import Plan
from annotations.services.importing.reading import Reader
from annotations.services.importing.report import Report
from annotations.services.importing.storing import Store
from scoring.errors import Refusal
from scoring.files.opening import check_size, reading

_ATTEMPTS = 3


class _Overtaken(Exception):
    """The dataset changed between the plan and the write."""


def import_files(
    sources: Sequence[Source],
    name: str,
    options: Options,
    *,
    dry_run: bool = False,
    by: User | None = None,
    description: str = "",
) -> Report:
    """Import into the dataset of that name. If there is none yet, it is made, with the description."""
    check_dataset_name(name)
    options = replace(options, language=values.language(options.language), split=values.split(options.split))
    for _ in range(_ATTEMPTS):
        dataset = Dataset.objects.filter(name=name).first()
        state = _state(dataset)
        reader = Reader(dataset, options)
        report = Report(name, dry_run, new_dataset=dataset is None, files=reader.files)
        changes = Plan(reader, report).changes(sources, dataset)
        if dry_run:
            deque(changes, maxlen=0)
            return report
        with Store() as store, suppress(_Overtaken, IntegrityError):
            store.stage(changes)
            if report.changes:
                _write(store, report, state, by, description)
            return report
    raise Refusal(f"Nothing was imported, because others kept changing {name} meanwhile. Try again.")


def _state(dataset: Dataset | None) -> object:
    return dataset and (dataset.pk, dataset.scale, dataset.imports.count())


@transaction.atomic
def _write(store: Store, report: Report, state: object, by: User | None, description: str) -> None:
    dataset = Dataset.objects.select_for_update().filter(name=report.dataset).first()
    if _state(dataset) != state:
        raise _Overtaken
    if dataset is None:
        dataset = Dataset.objects.create(name=report.dataset, scale=report.scale, description=description)
    store.write(dataset)
    Import.objects.create(dataset=dataset, by=by, report=report.as_json())


@contextmanager
def uploaded(files: Sequence[UploadedFile]) -> Iterator[list[Source]]:
    """Uploads as files on disk, for as long as their request needs them.

    No worker reads an upload, so this storage is the request's own and never the shared one.
    """
    with TemporaryDirectory() as folder:
        storage, sources = FileSystemStorage(folder), []
        for number, file in enumerate(files):
            with reading(file.name or ""):
                check_size(file.size or 0)
                sources.append(Source(Path(folder, storage.save(str(number), file)), file.name or ""))
        yield sources
