"""Training a new version of a model from a dataset."""

from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings

from annotations.models import Dataset
from scoring.errors import Refusal
from scoring.runtime import Progress
from scoring.training.options import Options
from scoring.training.train import train_model
from workers.models import ModelVersion
from workers.services.examples import training_examples
from workers.services.versions import check_new_name, publish_version


def train(
    kind: str,
    dataset: Dataset,
    name: str,
    *,
    encoder: str | None,
    layers: int | None,
    folds: int,
    documents: Dataset | None,
    progress: Progress,
) -> ModelVersion:
    check_new_name(name, dataset.scale)
    if documents and documents.scale != dataset.scale:
        raise Refusal(
            f"{documents.name} is on the {documents.scale} scale and {dataset.name} on the {dataset.scale} "
            "scale. Calibrate with documents on the same scale."
        )
    with TemporaryDirectory(dir=settings.READSCALE_HOME) as scratch:
        folder = Path(scratch, "version")
        folder.mkdir()
        train_model(
            kind,
            training_examples(dataset),
            folder,
            Options(
                scale=dataset.scale,
                encoder=encoder,
                folds=folds,
                settings={"layers": layers} if layers else {},
            ),
            settings.READSCALE_RUNTIME,
            documents=training_examples(documents) if documents else None,
            progress=progress,
        )
        return publish_version(name, folder)
