"""Evaluating a model on labelled texts, beside a length baseline and perhaps a second model."""

from collections.abc import Sequence
from itertools import compress
from typing import NotRequired

import numpy as np

from scoring.encoders.cache import stored_texts
from scoring.errors import Refusal
from scoring.evaluation.baseline import Line, fit_line, sentence_lengths
from scoring.evaluation.breakdown import Breakdown, Groups, Scores
from scoring.evaluation.metrics import Picture, picture
from scoring.levels import CEFR, EASE
from scoring.manifest import read_manifest
from scoring.runtime import Progress, ignore_progress, part
from scoring.scorers.base import Scorer, chunked
from scoring.training.examples import Example
from scoring.training.seen import read_seen, text_digests


class ModelFigures(Breakdown):
    """`trained_on` counts the texts that the model learnt from. It is null where that was not recorded."""

    model: str
    version: str
    trained_on: int | None
    picture: Picture


class Evaluation(ModelFigures):
    """`difference` is the model's figures minus those of the one that it is set `against`."""

    unscored: int
    baseline: Breakdown
    warnings: list[str]
    against: NotRequired[ModelFigures]
    difference: NotRequired[Breakdown]


def evaluate(
    scorer: Scorer,
    examples: Sequence[Example],
    scale: str,
    progress: Progress = ignore_progress,
    *,
    against: Scorer | None = None,
    baseline: Line | None = None,
) -> Evaluation:
    """`scale` is that of the labels. A model in units of its own gets only correlations.

    Every figure is on the texts that both models scored. The baseline is fitted on them, unless it is given.
    """
    scorers = [scorer, against] if against else [scorer]
    for each in scorers:
        check_scale(each.name, each.scale, scale)
    step = 0.95 / len(scorers)
    found = [
        _score(each, examples, part(progress, at * step, (at + 1) * step)) for at, each in enumerate(scorers)
    ]
    kept = np.all([np.isfinite(rows[:, 0]) for rows in found], axis=0)
    if not kept.any():
        raise Refusal("No text has a score from both models. Compare two that know the same language.")
    scored = list(compress(examples, kept))
    groups = Groups(scored, levels=scale == CEFR)
    scores = [
        _scores(rows[kept], groups.labels, each.scale == scale)
        for each, rows in zip(scorers, found, strict=True)
    ]
    models = [_figures(*each, scored, groups, scale) for each in zip(scorers, scores, strict=True)]
    lengths = sentence_lengths(scored)
    unscored = len(examples) - len(scored)
    report: Evaluation = {
        **models[0],
        "unscored": unscored,
        "baseline": groups.break_down(Scores((baseline or fit_line(lengths, groups.labels))(lengths))),
        "warnings": _warnings(models, unscored),
    }
    if against:
        report["against"], report["difference"] = models[1], groups.break_down(*scores)
    progress(1)
    return report


def check_scale(model: str, own: str, scale: str) -> None:
    if own in (CEFR, EASE) and own != scale:
        raise Refusal(
            f"{model} scores on the {own} scale, and these labels are on the {scale} scale. "
            "Choose a model and a dataset on the same scale."
        )


@stored_texts()
def _score(scorer: Scorer, examples: Sequence[Example], progress: Progress) -> np.ndarray:
    """For each text its score and the ends of its interval, or NaN."""
    rows: list[tuple[float | None, ...]] = []
    error = ""
    for chunk in chunked(examples, lambda each: each.text):
        results = scorer.score(
            [each.text for each in chunk],
            [each.language for each in chunk],
            part(progress, len(rows) / len(examples), (len(rows) + len(chunk)) / len(examples)),
            [each.transliterated for each in chunk],
        )
        rows += [(result["score"], *(result["interval"] or (None, None))) for result in results]
        error = error or results[0].get("error", "")
    if all(score is None for score, *_ in rows):
        raise Refusal(f"{scorer.name} gave none of these texts a score. {error}".strip())
    return np.array(rows, dtype=np.float64)


def _scores(rows: np.ndarray, labels: np.ndarray, same_scale: bool) -> Scores:
    values, low, high = rows.T
    has_intervals = same_scale and np.isfinite(low).all()
    return Scores(values, same_scale, (low <= labels) & (labels <= high) if has_intervals else None)


def _figures(
    scorer: Scorer, scores: Scores, examples: Sequence[Example], groups: Groups, scale: str
) -> ModelFigures:
    return {
        "model": scorer.name,
        "version": scorer.version,
        **groups.break_down(scores),
        "trained_on": count_trained_on(scorer, examples),
        "picture": picture(groups.labels, scores.values, levels=scorer.scale == scale == CEFR),
    }


def count_trained_on(scorer: Scorer, examples: Sequence[Example]) -> int | None:
    """None for a version that was trained before such records were kept."""
    if scorer.folder is None:
        return 0
    seen = read_seen(scorer.folder)
    if seen is None:
        return None if read_manifest(scorer.folder)["format"] == 1 else 0
    return int(np.isin(text_digests(each.text for each in examples), seen).sum())


def _warnings(models: Sequence[ModelFigures], unscored: int) -> list[str]:
    warnings = []
    for figures in models:
        name, count = f"{figures['model']}@{figures['version']}", figures["trained_on"]
        if count is None:
            warnings.append(
                f"{name} kept no record of what it was trained on. "
                "If it saw these texts, its figures are too good."
            )
        elif count:
            warnings.append(
                f"{name} was trained on {count:,} of these {figures['overall']['n']:,} texts. "
                "Its figures on those are too good."
            )
    if unscored:
        names = " or ".join(dict.fromkeys(figures["model"] for figures in models))
        warnings.append(f"Left out, as {names} gives them no score: {unscored:,} text{'s' * (unscored > 1)}.")
    return warnings
