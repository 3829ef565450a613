"""Training a model of any kind into a version folder."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from scoring.catalog import DEFAULT_MODEL, STARTERS, kind_class
from scoring.encoders.cache import stored_texts
from scoring.errors import Refusal
from scoring.evaluation.metrics import measure
from scoring.levels import CEFR
from scoring.manifest import read_manifest, write_manifest
from scoring.runtime import Progress, Runtime, ignore_progress, part
from scoring.scorers.documents import Stretch
from scoring.scorers.pieces import PieceModel
from scoring.text.reading import read
from scoring.training.examples import Example, TrainingSet
from scoring.training.folds import deal_folds
from scoring.training.options import Options
from scoring.training.seen import text_digests, write_seen

FEWEST_EXAMPLES = 20


class Trained(NamedTuple):
    manifest: dict[str, Any]
    out_of_fold: np.ndarray
    """For each example, its prediction by a model that never saw it, or NaN."""


@stored_texts()
def train_model(
    kind: str,
    examples: Sequence[Example],
    folder: Path,
    options: Options,
    runtime: Runtime,
    *,
    documents: Sequence[Example] | None = None,
    progress: Progress = ignore_progress,
) -> Trained:
    """Write a model into the empty `folder`.

    `documents` calibrate the level of long texts. Without them, a CEFR model borrows the starter's stretch.
    """
    model_class = kind_class(kind)
    data, used = _usable(examples, options, "Training")
    calibration = None if documents is None else _usable(documents, options, "Calibration")[0]
    fitting = 0.5 if calibration else 1
    model, predictions = model_class.fit(data, options, runtime, part(progress, 0, fitting))
    stretches = isinstance(model, PieceModel) and not model.on_passages
    if calibration and not stretches:
        raise Refusal("This model needs no line from sentences to documents. Drop --documents.")
    if calibration:
        model = model.calibrated(calibration.readings, calibration.labels, part(progress, fitting, 1))
    elif options.scale == CEFR and stretches:
        model = replace(model, stretch=Stretch(**read_manifest(STARTERS / DEFAULT_MODEL)["stretch"]))
    known = np.isfinite(predictions)
    metrics = (
        measure(data.labels[known], predictions[known], levels=model.scale == CEFR) if any(known) else None
    )
    manifest = {
        "kind": kind,
        "scale": model.scale,
        "folds": options.folds,
        "seed": options.seed,
        "out_of_fold": metrics,
        **model.save(folder),
    }
    write_manifest(folder, manifest)
    seen = [*examples, *(documents or ())]
    out_of_fold = np.full(len(seen), np.nan)
    out_of_fold[used] = predictions
    write_seen(folder, text_digests(example.text for example in seen), out_of_fold)
    return Trained(manifest, out_of_fold[: len(examples)])


def _usable(examples: Sequence[Example], options: Options, purpose: str) -> tuple[TrainingSet, list[int]]:
    """The examples that have words, and their positions."""
    readings = [read(example.text, example.language, example.transliterated) for example in examples]
    used = [index for index, reading in enumerate(readings) if reading.spans]
    readings, examples = [readings[index] for index in used], [examples[index] for index in used]
    keys = [" ".join(reading.distinct) for reading in readings]
    labels = np.array([example.label for example in examples], dtype=np.float64)
    if len(set(keys)) < (fewest := max(FEWEST_EXAMPLES, options.folds)):
        raise Refusal(
            f"{purpose} needs at least {fewest} different labelled texts outside the test split, "
            f"and there are {len(set(keys))}. Import or rate more."
        )
    if np.ptp(labels) == 0:
        raise Refusal(f"{purpose} needs easier and harder texts, and every label is {labels[0]:g}.")
    dealt = deal_folds(keys, options.folds, options.seed)
    folds = [own if each.fold is None else each.fold for each, own in zip(examples, dealt, strict=True)]
    data = TrainingSet(
        readings=readings,
        labels=labels,
        weights=np.array([example.weight for example in examples], dtype=np.float64),
        folds=np.unique(folds, return_inverse=True)[1],
        domains=np.array([example.domain for example in examples]),
        splits=np.array([example.split for example in examples]),
    )
    return data, used
