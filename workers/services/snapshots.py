"""Freezing a dataset's labels for a training run, and reading them back."""

import json
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from annotations.models import Dataset, Split
from scoring.errors import Refusal
from scoring.training.examples import Example
from scoring.training.seen import recall_out_of_fold, text_digests
from workers.models import ModelVersion, Snapshot
from workers.services.examples import examples_by_id, labelled_texts
from workers.services.splits import settle_places

ROW = np.dtype([("id", "<i8"), ("digest", "<i8"), ("group", "<i8"), ("label", "<f8"), ("own_split", "?")])
_LEAST_CHANGE = 0.05
"""One more comparison moves every Bradley-Terry score a little, and that makes no label a changed one."""


@dataclass(frozen=True)
class Labelled:
    """A dataset's labelled texts outside its test split. One that belongs with a test text is `test`."""

    examples: list[Example]
    rows: np.ndarray
    """A `ROW` for each example."""
    documents: list[Example] | None = None

    def in_split(self, split: str) -> np.ndarray:
        return np.array([example.split == split for example in self.examples], bool)

    def fitted(self, holds_val: bool) -> np.ndarray:
        """Which examples a model learns from."""
        return self.in_split(Split.TRAIN) if holds_val else ~self.in_split(Split.TEST)

    def chosen(self, which: np.ndarray) -> list[Example]:
        return [self.examples[position] for position in np.flatnonzero(which)]


def gather(dataset: Dataset, folds: int) -> Labelled:
    """The labels as they are now."""
    given = examples_by_id(labelled_texts(dataset).exclude(split=Split.TEST))
    places = settle_places(dataset)
    ids = [pk for pk in given if pk in places]
    digests = text_digests(given[pk].text for pk in ids).tolist()
    splits = [given[pk].split or places[pk].split for pk in ids]
    tested = text_digests(dataset.texts.filter(split=Split.TEST).values_list("content", flat=True)).tolist()
    # A dataset's own splits may hold one text twice, and an edit may turn a placed text into a duplicate.
    split_of: dict[int, str] = {}
    for name in Split:
        split_of |= {
            digest: name.value for digest, split in zip(digests, splits, strict=True) if split == name
        }
    split_of |= dict.fromkeys(tested, Split.TEST.value)
    place_of = {digest: places[pk] for pk, digest in reversed(list(zip(ids, digests, strict=True)))}
    examples, rows = [], []
    for pk, digest in zip(ids, digests, strict=True):
        examples.append(replace(given[pk], split=split_of[digest], fold=place_of[digest].turn % folds))
        rows.append((pk, digest, place_of[digest].group, given[pk].label, bool(given[pk].split)))
    return Labelled(examples, np.array(rows, ROW))


def packed(labelled: Labelled) -> dict[str, bytes]:
    """The fields of a `Snapshot` that hold the texts."""
    content = json.dumps([labelled.examples, labelled.documents], ensure_ascii=False, default=vars)
    return {"rows": labelled.rows.tobytes(), "examples": zlib.compress(content.encode(), 1)}


def unpacked(snapshot: Snapshot) -> Labelled:
    assert snapshot.examples is not None
    examples, documents = json.loads(
        zlib.decompress(snapshot.examples), object_hook=lambda fields: Example(**fields)
    )
    return Labelled(examples, np.frombuffer(snapshot.rows, ROW), documents)


def snapshot_of(version: ModelVersion) -> Snapshot:
    snapshot = Snapshot.objects.filter(version=version, examples__isnull=False).first()
    if snapshot is None:
        raise Refusal(
            f"{version} has no snapshot: it was pruned, its dataset was deleted, or it is older than "
            "snapshots. Train a new version."
        )
    return snapshot


def snapshot_records(version: ModelVersion) -> Iterator[dict[str, Any]]:
    snapshot = snapshot_of(version)
    labelled = unpacked(snapshot)
    columns = (labelled.rows["id"].tolist(), labelled.examples, labelled.fitted(snapshot.holds_val).tolist())
    return ({"id": pk, **vars(each), "trained": fitted} for pk, each, fitted in zip(*columns, strict=True))


def rows_of(version: ModelVersion | None) -> np.ndarray:
    """Empty for a version without a snapshot."""
    stored = (
        Snapshot.objects.filter(version=version).values_list("rows", flat=True).first() if version else None
    )
    return np.frombuffer(stored or b"", ROW)


def unchanged(keys: Sequence[int], labels: Sequence[Any], before: np.ndarray, key: str) -> np.ndarray:
    """For each label, whether the rows `before` have it under the same `key`."""
    known = dict(zip(before[key].tolist(), before["label"].tolist(), strict=True))
    return np.abs(np.array([known.get(each, np.nan) for each in keys]) - labels) < _LEAST_CHANGE


def changed_labels(dataset: Dataset, name: str) -> int:
    """How many labels are new, changed or withdrawn since `name` was last trained on the dataset."""
    before = rows_of(dataset.versions.filter(model__name=name).order_by("number").only("pk").last())
    now = dict(dataset.texts.filter(label__isnull=False).exclude(split=Split.TEST).values_list("pk", "label"))
    withdrawn = len(set(before["id"].tolist()) - now.keys())
    return withdrawn + int((~unchanged(list(now), list(now.values()), before, "id")).sum())


def latest_out_of_fold(dataset: Dataset) -> tuple[ModelVersion, dict[int, float]] | None:
    """By text id, the out-of-fold predictions of the newest version on the dataset's scale that has any."""
    versions = dataset.versions.filter(pruned_at=None, model__scale=dataset.scale).select_related("model")
    for version in versions.order_by("-pk").iterator():
        rows = rows_of(version)
        predictions = recall_out_of_fold(version.path, rows["digest"])
        if (known := np.isfinite(predictions)).any():
            return version, dict(zip(rows["id"][known].tolist(), predictions[known].tolist(), strict=True))
    return None
