"""Keeping each text's adjusted score and Bradley-Terry score up to date."""

import hashlib
from collections.abc import Sequence

import numpy as np
from django.db import transaction
from django.db.models import F
from numpy.typing import NDArray

from annotations.models import Dataset, Estimate, Fit, Scale, Text
from annotations.services.arrays import integer_rows
from annotations.services.bulk import run_sql, run_with_rows
from annotations.services.campaigns.places import lock
from annotations.services.labels import counted_comparisons, counted_ratings, refresh_labels

Ints = NDArray[np.int64]

_COLUMNS = {Scale.CEFR: ("adjusted", "adjusted_se"), Scale.EASE: ("ease", "ease_se")}
_BATCH = 5000
_LEAST_PRIOR_SD = 0.1
_USUAL_PRIOR_SD = 0.5


def refresh_estimates(dataset: Dataset) -> None:
    """Fit again whichever model's judgements have changed. See `services.labels` for what to read after."""
    refresh_adjusted(dataset)
    refresh_ease(dataset)


def note_change(dataset_id: int) -> None:
    """Call under `lock`, in whatever changes a dataset's judgements, exclusions or imported labels."""
    run_sql(f"UPDATE {Fit._meta.db_table} SET changes = changes + 1 WHERE dataset_id = {dataset_id:d}")


def refresh_if_noted(dataset: Dataset) -> None:
    """`refresh_estimates` for a list, which cannot afford to read every judgement to find none changed."""
    if dataset.fits.filter(checked=F("changes")).count() == len(Scale):
        return
    with transaction.atomic():
        lock(pk=dataset.pk)
        fits = [dataset.fits.get_or_create(scale=scale)[0] for scale in (Scale.CEFR, Scale.EASE)]
    for fit, refresh in zip(fits, (refresh_adjusted, refresh_ease), strict=True):
        dataset.fits.filter(pk=fit.pk, stamp=refresh(dataset)).update(checked=fit.changes)


def rating_rows(dataset: Dataset) -> Ints:
    return integer_rows(counted_ratings().filter(text__dataset=dataset), "text", "rater", "level")


def comparison_rows(dataset: Dataset) -> Ints:
    """The easier and the harder text. Of a pair that one person judged twice, only the newer counts."""
    rows = integer_rows(
        counted_comparisons().filter(easier__dataset=dataset), "easier", "harder", "rater", "pk"
    )
    rows = rows[np.argsort(-rows[:, 3])]
    judged = np.column_stack([np.sort(rows[:, :2]), rows[:, 2]])
    return rows[np.unique(judged, axis=0, return_index=True)[1], :2]


def refresh_adjusted(dataset: Dataset) -> str:
    """Like `refresh_ease`, it returns the stamp of the judgements that it read."""
    rows = rating_rows(dataset)
    stamp = _stamp(np.sort((rows[:, 0] << 28) + (rows[:, 1] << 3) + rows[:, 2]))
    if _is_stored(dataset, Scale.CEFR, stamp):
        return stamp
    from scoring.stats.severity import fit_severity
    from scoring.stats.votes import Votes

    votes = Votes.from_rows(rows)
    fit = fit_severity(votes)
    _store(dataset, Scale.CEFR, stamp, [votes.text_ids, fit.adjusted, fit.adjusted_se])
    return stamp


def refresh_ease(dataset: Dataset) -> str:
    rows = comparison_rows(dataset)
    ids, positions = np.unique(rows, return_inverse=True)
    means, sds = _imported_ease(dataset, ids)
    stamp = _stamp(rows, means, sds, np.array([dataset.scale]) if len(rows) else rows)
    if _is_stored(dataset, Scale.EASE, stamp):
        return stamp
    from scoring.stats.bradley_terry import fit_bradley_terry

    fit = fit_bradley_terry(positions[:, 0], positions[:, 1], means, sds)
    _store(dataset, Scale.EASE, stamp, [ids, fit.score, fit.se])
    return stamp


def _imported_ease(dataset: Dataset, ids: Ints) -> tuple[np.ndarray, np.ndarray]:
    """Each text's prior mean and deviation (NaN for none), which keep new scores on an imported scale."""
    known = {}
    if dataset.scale == Scale.EASE and len(ids):
        labelled = dataset.texts.filter(imported_label__isnull=False)
        known = {
            pk: (label, _USUAL_PRIOR_SD if se is None else max(se, _LEAST_PRIOR_SD))
            for pk, label, se in labelled.values_list("pk", "imported_label", "imported_label_se")
        }
    unknown = (np.mean([label for label, _ in known.values()]) if known else 0.0, np.nan)
    means, sds = np.array([known.get(pk, unknown) for pk in ids.tolist()]).reshape(-1, 2).T
    return means, sds


def _stamp(*arrays: np.ndarray) -> str:
    content = b"".join(array.tobytes() for array in arrays)
    return hashlib.sha256(content).hexdigest() if content else ""


def _is_stored(dataset: Dataset, scale: Scale, stamp: str) -> bool:
    return (dataset.fits.filter(scale=scale).values_list("stamp", flat=True).first() or "") == stamp


def _store(dataset: Dataset, scale: Scale, stamp: str, columns: Sequence[np.ndarray]) -> None:
    """Write in short transactions, so that raters do not wait.

    The stamp is set last, and only if no fit to other judgements wrote in between.
    """
    writing = f"writing {stamp}"
    Fit.objects.update_or_create(dataset=dataset, scale=scale, defaults={"stamp": writing, "checked": None})
    fit = dataset.fits.filter(scale=scale)
    stored = Estimate.objects.filter(text__dataset=dataset).exclude(**{_COLUMNS[scale][0]: None})
    unjudged = np.setdiff1d(integer_rows(stored, "text"), columns[0])
    blank = np.full(len(unjudged), np.nan)
    for texts, scores, errors in (columns, (unjudged, blank, blank)):
        for start in range(0, len(texts), _BATCH):
            span = slice(start, start + _BATCH)
            with transaction.atomic():
                lock(pk=dataset.pk)
                fit.exclude(stamp__in=[stamp, writing]).update(stamp="mixed", checked=None)
                _write(scale, texts[span].tolist(), _nullable(scores[span]), _nullable(errors[span]))
    fit.filter(stamp=writing).update(stamp=stamp)


def _nullable(numbers: np.ndarray) -> list[float | None]:
    return np.where(np.isnan(numbers), np.array(None), numbers.round(4)).tolist()


def _write(scale: Scale, texts: list[int], scores: list[float | None], errors: list[float | None]) -> None:
    score, error = _COLUMNS[scale]
    run_with_rows(
        f"INSERT INTO {Estimate._meta.db_table} AS kept (text_id, {score}, {error}) {{rows}} "
        f"ON CONFLICT (text_id) DO UPDATE SET {score} = excluded.{score}, {error} = excluded.{error} "
        f"WHERE ((kept.{score}, kept.{error}) = (excluded.{score}, excluded.{error})) IS NOT TRUE",
        list(zip(texts, scores, errors, strict=True)),
    )
    if scale == Scale.EASE:
        refresh_labels(Text.objects.filter(pk__in=texts))
