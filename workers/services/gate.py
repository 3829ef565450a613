"""Choosing the texts on which two models can be compared fairly, and comparing them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from annotations.models import Dataset, Split
from scoring.encoders.cache import stored_texts
from scoring.errors import Refusal
from scoring.gate import FEWEST_TEXTS, Evidence, Verdict, judge
from scoring.manifest import read_manifest
from scoring.runtime import Progress, part
from scoring.scorers.base import Scorer
from scoring.training.seen import read_seen, recall_out_of_fold
from scoring.training.train import FEWEST_EXAMPLES
from workers.models import ModelVersion
from workers.services import snapshots, versions
from workers.services.snapshots import Labelled

FEWEST_HELD = 150
"""Of a dataset without a val split of its own. With fewer, every label is needed to train and to compare."""
MOST_COMPARED = 5000
_KNOWS_A_LANGUAGE = 50
_RECALLED_SNAPSHOTS = 20


@dataclass(frozen=True)
class Contender:
    """A model that is opened only if it has to score."""

    name: str
    scale: str
    folder: Path | None
    open: Callable[[], Scorer]
    version: ModelVersion | None = None

    @classmethod
    def named(cls, name: str, version: ModelVersion | None) -> Contender:
        scale = versions.scale_of(name, version)
        opener = partial(versions.open_version, name, version)
        return cls(str(version or name), scale, versions.folder_of(name, version), opener, version)

    @cached_property
    def seen(self) -> np.ndarray | None:
        return read_seen(self.folder) if self.folder else np.array([], np.int64)

    def saw(self, digests: np.ndarray) -> np.ndarray:
        return np.isin(digests, [] if self.seen is None else self.seen)

    @property
    def languages(self) -> dict[str, Any]:
        return read_manifest(self.folder).get("languages", {}) if self.folder else {}


def held_out(labelled: Labelled, models: Sequence[Contender]) -> np.ndarray | None:
    """The val texts that none of the models trained on, if they are enough to compare on."""
    val = labelled.in_split(Split.VAL)
    unseen = val.copy()
    for model in models:
        unseen &= ~model.saw(labelled.rows["digest"])
    fewest = FEWEST_TEXTS if _has_own_val(labelled) else FEWEST_HELD
    leaves_enough = labelled.in_split(Split.TRAIN).sum() >= FEWEST_EXAMPLES
    return unseen if leaves_enough and unseen.sum() >= max(fewest, val.sum() / 2) else None


def compare(
    candidate: Contender, rival: Contender, labelled: Labelled, dataset: Dataset, progress: Progress
) -> Verdict:
    chosen, method = held_out(labelled, [candidate, rival]), "held-out texts"
    if chosen is None:
        chosen, method = _for_cross_validation(labelled), "cross-validation"
    try:
        verdict = judge(
            _evidence(candidate, rival, labelled, _sample(labelled, chosen), dataset, progress), rival.name
        )
        known = {code for code, count in rival.languages.items() if count >= _KNOWS_A_LANGUAGE}
    except Refusal as refusal:
        return Verdict(
            rival=rival.name, passed=False, reason=f"It cannot be compared with {rival.name}. {refusal}"
        )
    if verdict["passed"] and candidate.languages and (lost := sorted(known - set(candidate.languages))):
        verdict["passed"] = False
        verdict["reason"] += f" But it has learnt no {', '.join(lost)}, and {rival.name} has."
    if rival.seen is None:
        verdict["reason"] += f" {rival.name} kept no record of its texts, so it may have trained on these."
    verdict["method"] = method
    return verdict


def _has_own_val(labelled: Labelled) -> bool:
    return bool((labelled.in_split(Split.VAL) & labelled.rows["own_split"]).sum() >= FEWEST_TEXTS)


def _for_cross_validation(labelled: Labelled) -> np.ndarray:
    """A dataset that has a val split is never judged on what it calls `train`."""
    own_train = labelled.in_split(Split.TRAIN) & labelled.rows["own_split"] & _has_own_val(labelled)
    return ~labelled.in_split(Split.TEST) & ~own_train


def _sample(labelled: Labelled, chosen: np.ndarray) -> np.ndarray:
    """Positions of different texts. The order of digests is random, and the same in every run."""
    positions = np.flatnonzero(chosen)
    return positions[np.unique(labelled.rows["digest"][positions], return_index=True)[1]][:MOST_COMPARED]


def _evidence(
    candidate: Contender,
    rival: Contender,
    labelled: Labelled,
    positions: np.ndarray,
    dataset: Dataset,
    progress: Progress,
) -> Evidence:
    scores = [
        _honest_scores(model, labelled, positions, part(progress, start, start + 0.5))
        for model, start in ((candidate, 0), (rival, 0.5))
    ]
    both = np.isfinite(np.stack(scores)).all(axis=0)
    rows = labelled.rows[positions[both]]
    ours, theirs = (
        own[both] if model.scale == dataset.scale else _rescaled(own[both], rows["label"])
        for model, own in zip((candidate, rival), scores, strict=True)
    )
    return Evidence(
        labels=rows["label"],
        candidate=ours,
        rival=theirs,
        languages=np.array([labelled.examples[position].language for position in positions[both]]),
        groups=rows["group"],
        batches=_batches(rows, rival.version, dataset),
    )


@stored_texts()
def _honest_scores(
    model: Contender, labelled: Labelled, positions: np.ndarray, progress: Progress
) -> np.ndarray:
    """Out of fold for a text that the model trained on, and NaN where it has no such score."""
    digests = labelled.rows["digest"][positions]
    scores = recall_out_of_fold(model.folder, digests) if model.folder else np.full(len(digests), np.nan)
    unseen = ~model.saw(digests)
    if examples := [labelled.examples[position] for position in positions[unseen]]:
        results = model.open().score(
            [each.text for each in examples],
            [each.language for each in examples],
            progress,
            [each.transliterated for each in examples],
        )
        scores[unseen] = np.array([result["score"] for result in results], float)
    return scores


def _batches(rows: np.ndarray, rival: ModelVersion | None, dataset: Dataset) -> np.ndarray:
    """For each label, the first of the rival's snapshot, the dataset's later ones and today that had it."""
    later = dataset.versions.filter(pk__gt=rival.pk if rival else 0).only("pk").order_by("-pk")
    earlier = [rival, *reversed(later[:_RECALLED_SNAPSHOTS])]
    digests, labels = rows["digest"].tolist(), rows["label"].tolist()
    had = [snapshots.unchanged(digests, labels, snapshots.rows_of(each), "digest") for each in earlier]
    return np.argmax([*had, np.ones(len(rows), bool)], axis=0)


def _rescaled(scores: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Scores in other units, through the best line to the labels. Their RMSE then stands for correlation."""
    design = np.column_stack([scores, np.ones(len(scores))])
    return design @ np.linalg.lstsq(design, labels)[0]
