"""Labels that a model strongly disputes. It is asked out of fold, since it agrees with what it was taught."""

from dataclasses import dataclass

import numpy as np
from django.db.models import Exists, OuterRef, QuerySet

from annotations.models import Adjudication, Dataset, Scale, Text
from workers.models import ModelVersion
from workers.services.snapshots import latest_out_of_fold

DEVIATIONS = 2.5
LEAST_LEVELS = 1
MOST_LISTED = 1000
_MEDIAN_TO_DEVIATION = 1.4826


@dataclass(frozen=True)
class Doubts:
    version: ModelVersion | None
    """None until a model has been trained on the dataset."""
    threshold: float
    predictions: dict[int, float]
    """By text id, the most disputed first."""


def find_doubts(dataset: Dataset, among: QuerySet[Text]) -> Doubts:
    """Labels count as they are now, so one that has been settled or mended leaves the list."""
    version, predictions = latest_out_of_fold(dataset) or (None, {})
    labels = dataset.texts.values_list("pk", "label") if version else []
    gaps = {
        pk: abs(label - predictions[pk]) for pk, label in labels if label is not None and pk in predictions
    }
    # The median, because the wrong labels themselves would raise a mean.
    deviation = _MEDIAN_TO_DEVIATION * float(np.median(list(gaps.values()) or 0))
    threshold = max(DEVIATIONS * deviation, LEAST_LEVELS if dataset.scale == Scale.CEFR else 0)
    settled = Adjudication.objects.filter(text=OuterRef("pk"), current=True)
    wide = [pk for pk, gap in gaps.items() if gap > threshold]
    unsettled = among.filter(~Exists(settled)).only("pk").in_bulk(wide)
    widest = sorted(unsettled, key=gaps.__getitem__, reverse=True)[:MOST_LISTED]
    return Doubts(version, threshold, {pk: predictions[pk] for pk in widest})
