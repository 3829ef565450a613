"""Training a model of any kind into a version folder."""

from collections import Counter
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
from scoring.training.examples import CORRECTING, Base, Example, TrainingSet
from scoring.training.folds import deal_folds
from scoring.training.options import Options
from scoring.training.seen import read_seen, text_digests, write_seen

FEWEST_EXAMPLES = 20


class Trained(NamedTuple):
    manifest: dict[str, Any]
    out_of_fold: np.ndarray
    """For each example, its prediction by a model that never saw it, or NaN."""


class _Fitted(NamedTuple):
    model: Any
    out_of_fold: np.ndarray
    also_seen: np.ndarray
    """Digests of texts besides the examples that have shaped it."""
    manifest: dict[str, Any]


@stored_texts()
def train_model(
    kind: str,
    examples: Sequence[Example],
    folder: Path,
    options: Options,
    runtime: Runtime,
    *,
    base: Base | None = None,
    documents: Sequence[Example] | None = None,
    progress: Progress = ignore_progress,
) -> Trained:
    """Write a model into the empty `folder`. With a `base`, it is a correction of that model.

    `documents` calibrate the level of long texts. Without them, a CEFR model borrows the starter's stretch.
    """
    if base:
        check_base(kind, base, options.scale)
    if base and documents is not None:
        raise Refusal("A correction keeps its base's document levels. Drop the documents, or the base.")
    data, used = _usable(examples, options, "Training")
    if base:
        fitted = _correct(base, data, options, runtime, progress)
    else:
        fitted = _fit(kind, data, documents, options, runtime, progress)
    manifest = {
        "kind": kind,
        "scale": fitted.model.scale,
        "folds": options.folds,
        "seed": options.seed,
        "out_of_fold": _metrics(data.labels, fitted.out_of_fold, fitted.model.scale),
        **fitted.model.save(folder),
        **fitted.manifest,
    }
    write_manifest(folder, manifest)
    digests = np.concatenate([text_digests(example.text for example in examples), fitted.also_seen])
    out_of_fold = np.full(len(digests), np.nan)
    out_of_fold[used] = fitted.out_of_fold
    write_seen(folder, digests, out_of_fold)
    return Trained(manifest, out_of_fold[: len(examples)])


def check_base(kind: str, base: Base, scale: str) -> None:
    """Loads no model."""
    if kind != CORRECTING:
        raise Refusal(f"Only {CORRECTING} can correct a base. Train that kind, or train {kind} with no base.")
    if base.folder is None:
        raise Refusal(f"{base.name} is a formula in its own units. Use a base on the {scale} scale.")
    if (own := read_manifest(base.folder)["scale"]) != scale:
        raise Refusal(f"{base.name} is on the {own} scale. Use a base on the labels' {scale} scale.")


def _fit(
    kind: str,
    data: TrainingSet,
    documents: Sequence[Example] | None,
    options: Options,
    runtime: Runtime,
    progress: Progress,
) -> _Fitted:
    calibration = None if documents is None else _usable(documents, options, "Calibration")[0]
    fitting = 0.5 if calibration else 1
    model, out_of_fold = kind_class(kind).fit(data, options, runtime, part(progress, 0, fitting))
    stretches = isinstance(model, PieceModel) and not model.on_passages
    if calibration and not stretches:
        raise Refusal("This model needs no line from sentences to documents. Drop --documents.")
    if calibration:
        model = model.calibrated(calibration.readings, calibration.labels, part(progress, fitting, 1))
    elif options.scale == CEFR and stretches:
        model = replace(model, stretch=Stretch(**read_manifest(STARTERS / DEFAULT_MODEL)["stretch"]))
    return _Fitted(model, out_of_fold, text_digests(each.text for each in documents or ()), {})


def _correct(
    base: Base, data: TrainingSet, options: Options, runtime: Runtime, progress: Progress
) -> _Fitted:
    from scoring.training.correcting import fit_correction, lay_groundwork

    ground = lay_groundwork(base, data, options, runtime, part(progress, 0, 0.7))
    model, out_of_fold = fit_correction(ground, options, part(progress, 0.7, 1))
    own = Counter(code for code in data.languages.tolist() if code in model.margins)
    # The larger count, since the base may have learnt from the very same texts.
    languages = Counter(read_manifest(ground.folder).get("languages", {})) | own
    metrics = _metrics(data.labels, ground.base_scores, options.scale)
    manifest = {
        "languages": dict(sorted(languages.items())),
        "base": {"name": base.name, "version": base.version, "out_of_fold": metrics},
    }
    seen = read_seen(ground.folder)
    return _Fitted(model, out_of_fold, text_digests(()) if seen is None else seen, manifest)


def _metrics(labels: np.ndarray, predictions: np.ndarray, scale: str) -> Any:
    known = np.isfinite(predictions)
    return measure(labels[known], predictions[known], levels=scale == CEFR) if known.any() else None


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
    if len(set(folds)) < 2:
        raise Refusal(
            f"{purpose} needs texts from more paragraphs, so that some can check what others teach."
        )
    weights = np.array([example.weight for example in examples], dtype=np.float64)
    data = TrainingSet(
        readings=readings,
        labels=labels,
        weights=weights / weights.mean(),
        folds=np.unique(folds, return_inverse=True)[1],
        domains=np.array([example.domain for example in examples]),
        splits=np.array([example.split for example in examples]),
    )
    return data, used
