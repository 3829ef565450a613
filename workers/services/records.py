"""What is kept of a training run, beside its model."""

import hashlib
import platform
from collections import Counter
from dataclasses import asdict
from importlib.metadata import version
from typing import Any

import numpy as np

from annotations.models import Split
from scoring.evaluation.metrics import measure, picture
from scoring.levels import CEFR
from scoring.recipes import Recipe
from scoring.training.examples import Example
from scoring.training.train import Trained
from workers.models import Snapshot
from workers.services.snapshots import Labelled

_LIBRARIES = "readscale numpy scipy scikit-learn torch transformers tokenizers onnxruntime wordfreq sentencex"


def training_record(
    recipe: Recipe, snapshot: Snapshot, labelled: Labelled, trained: Trained
) -> dict[str, Any]:
    """It holds no text, so it can travel with an exported model."""
    examples = labelled.chosen(labelled.fitted(snapshot.holds_val))
    return {
        "recipe": asdict(recipe),
        "dataset": snapshot.dataset.name,
        "snapshot": hashlib.sha256(snapshot.examples or b"").hexdigest(),
        "texts": len(examples),
        "held_out": int(labelled.in_split(Split.VAL).sum()) if snapshot.holds_val else 0,
        "domains": Counter(each.domain for each in examples if each.domain).most_common(50),
        "libraries": {"python": platform.python_version()}
        | {name: version(name) for name in _LIBRARIES.split()},
        **_errors(examples, trained, snapshot.dataset.scale),
    }


def _errors(examples: list[Example], trained: Trained, scale: str) -> dict[str, Any]:
    same_scale = trained.manifest["scale"] == scale
    levels = same_scale and scale == CEFR
    labels, scores = np.array([each.label for each in examples]), trained.out_of_fold
    codes, known = np.array([each.language for each in examples]), np.isfinite(scores)
    languages = {}
    for code, count in sorted(Counter(codes.tolist()).items()):
        own = known & (codes == code)
        metrics = measure(labels[own], scores[own], levels=levels, same_scale=same_scale) if own.any() else {}
        languages[code] = {**metrics, "n": count}
    shown = picture(labels[known], scores[known], levels=levels) if known.any() else None
    return {"languages": languages, "picture": shown, "same_scale": same_scale}
