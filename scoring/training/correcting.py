"""Learning a correction for a base model from a few labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from scipy import linalg

from scoring.catalog import open_folder
from scoring.encoders.cache import CachedEncoder
from scoring.errors import Refusal
from scoring.manifest import read_manifest
from scoring.runtime import Progress, Runtime, part
from scoring.scorers.base import Estimator, chunked
from scoring.scorers.correction import GAMMA, NOISE, NORMS, Corrected, Shifts
from scoring.scorers.embedding_svm import encoder_spec, usual_encoder
from scoring.scorers.features import Scaling, describe, described_once
from scoring.scorers.pieces import are_passages, bounds, fit_percentiles, whole_piece
from scoring.scorers.settings import Settings
from scoring.text.reading import Reading
from scoring.training.examples import Base, TrainingSet
from scoring.training.intervals import ANY_LANGUAGE, fit_margins_by_language
from scoring.training.kernel import kernel, language_factors
from scoring.training.options import Options
from scoring.training.ridge import JITTER, Points, Problem, choose_centres
from scoring.training.seen import read_seen, recall_out_of_fold, text_digests

CENTRES = 2000
PENALTIES = (NOISE, 0.005, 0.3, 3, 300)
FEWEST_FOR_A_LANGUAGE = 5

_RELEARNT = 0.9
"""A base's own correction is learnt anew when the new labels cover this share of its texts."""
_FLATTERING = 0.65
"""On texts that it learnt from, a model's RMSE is below this share of its RMSE on others."""
_FEWEST_TO_TELL = 20


@dataclass(frozen=True)
class Groundwork:
    """A base, and what it says of the labelled texts. Its root is the base without any correction."""

    folder: Path
    root: Estimator
    root_folder: Path
    earlier: Corrected | None
    """The base, if it is a corrected model."""
    encoder: CachedEncoder
    data: TrainingSet
    digests: np.ndarray
    blocks: list[np.ndarray]
    """Each text's encoder vector, its word features and the root's score."""

    @property
    def root_scores(self) -> np.ndarray:
        return self.blocks[-1][:, 0]

    @cached_property
    def base_scores(self) -> np.ndarray:
        """Out of fold for a text that the base trained on, and NaN where it has no score."""
        if self.earlier is None:
            return self.root_scores
        shifts = self.earlier.shifts(self.earlier.scaling(*self.blocks), self.data.languages)
        recalled = recall_out_of_fold(self.folder, self.digests)
        return np.where(np.isnan(recalled), self.root_scores + shifts, recalled).clip(
            *bounds(self.root.scale)
        )

    def replaces_earlier(self, languages: list[str]) -> bool:
        """Whether these labels hold all that the base's correction was learnt from."""
        seen = read_seen(self.folder)
        assert self.earlier is not None and seen is not None
        from_root = np.isin(seen, _seen_by(self.root_folder)) & np.isnan(
            recall_out_of_fold(self.folder, seen)
        )
        covered = np.isin(seen[~from_root], self.digests).mean()
        return bool(covered >= _RELEARNT) and set(self.earlier.margins) <= set(languages)


def lay_groundwork(
    base: Base, data: TrainingSet, options: Options, runtime: Runtime, progress: Progress
) -> Groundwork:
    assert base.folder is not None
    opened = open_folder(base.folder, runtime, name=base.name, version=base.version).estimator
    earlier = opened if isinstance(opened, Corrected) else None
    root, root_folder = (earlier.base, earlier.base_folder) if earlier else (opened, base.folder)
    spec = encoder_spec(options, usual_encoder(base.folder))
    if earlier and spec != earlier.encoder.spec:
        raise Refusal(f"{base.name} is a correction already, and keeps its encoder. Name no other encoder.")
    encoder, digests = CachedEncoder(spec, runtime), text_digests(each.text for each in data.readings)
    recalled = recall_out_of_fold(root_folder, digests)
    blocks = _study(data.readings, recalled, root, encoder, progress)
    errors = data.labels - blocks[-1][:, 0]
    if np.isfinite(errors).sum() < len(errors) / 2:
        raise Refusal(f"{base.name} gives no score for most of these texts. Check it, or use another base.")
    in_doubt = np.isnan(recalled) & np.isin(digests, _seen_by(root_folder, unrecorded=digests))
    _refuse_flattery(base.name, root_folder, errors[in_doubt & np.isfinite(errors)])
    return Groundwork(base.folder, root, root_folder, earlier, encoder, data, digests, blocks)


def fit_correction(ground: Groundwork, options: Options, progress: Progress) -> tuple[Corrected, np.ndarray]:
    """The model and its out-of-fold predictions. A base's own correction is replaced or added to."""
    data, scored = ground.data, np.isfinite(ground.root_scores)
    languages = data.languages[scored]
    corrected = _corrected_languages(languages)
    kept = ground.earlier if ground.earlier and not ground.replaces_earlier(corrected) else None
    scaling = kept.scaling if kept else Scaling.fit(*ground.blocks, norms=NORMS)
    start = ground.base_scores if kept else ground.root_scores
    texts = Points(scaling(*ground.blocks)[scored], languages)
    centres = _stored(choose_centres(texts, options.read(Settings).support or CENTRES, options.seed))
    problem = Problem(texts, (data.labels - start)[scored], data.weights[scored], centres, GAMMA)
    ridge = problem.fit(data.folds[scored], PENALTIES, part(progress, 0.1, 1))
    factors = language_factors(np.array(corrected), centres.languages)
    shifts = Shifts(
        centres.features,
        dict(zip(corrected, factors * ridge.coefficients, strict=True)),
        dict.fromkeys(corrected, ridge.intercept),
    )
    out_of_fold = start.copy()
    out_of_fold[scored] += np.isin(languages, corrected) * ridge.out_of_fold
    out_of_fold = out_of_fold.clip(*bounds(options.scale))
    found = fit_margins_by_language((data.labels - out_of_fold)[scored], languages)
    margins = {code: found.get(code, found[ANY_LANGUAGE]) for code in corrected}
    model = Corrected(
        base=ground.root,
        base_folder=ground.root_folder,
        encoder=ground.encoder,
        scaling=scaling,
        shifts=_added(kept.shifts, shifts) if kept else shifts,
        margins=kept.margins | margins if kept else margins,
        on_passages=kept.on_passages if kept else are_passages(data.readings),
        percentiles=fit_percentiles(data.labels, options.scale),
    )
    return model, out_of_fold


def _study(
    readings: Sequence[Reading],
    recalled: np.ndarray,
    root: Estimator,
    encoder: CachedEncoder,
    progress: Progress,
) -> list[np.ndarray]:
    scores, described = recalled.copy(), []
    for chunk in chunked(range(len(readings)), lambda index: readings[index].text):
        with described_once():
            if new := [index for index in chunk if np.isnan(scores[index])]:
                estimates = root.predict([readings[index] for index in new])
                scores[new] = np.array([estimate.score for estimate in estimates], float)
            described.append(describe([whole_piece(readings[index]) for index in chunk], encoder))
        progress((chunk[-1] + 1) / len(readings))
    return [*map(np.concatenate, zip(*described, strict=True)), scores[:, None]]


def _seen_by(folder: Path, unrecorded: np.ndarray | tuple[()] = ()) -> np.ndarray | tuple[()]:
    seen = read_seen(folder)
    return unrecorded if seen is None else seen


def _refuse_flattery(name: str, folder: Path, errors: np.ndarray) -> None:
    """`errors` are on texts that the model may have learnt from, and has no out-of-fold prediction for."""
    usual = read_manifest(folder).get("out_of_fold")
    if usual and len(errors) >= _FEWEST_TO_TELL and np.sqrt(np.mean(errors**2)) < _FLATTERING * usual["rmse"]:
        raise Refusal(
            f"{name} has learnt these labels already, and kept no record that would let a correction be "
            "judged fairly. Train with the base `none`, or train the base again first."
        )


def _corrected_languages(languages: np.ndarray) -> list[str]:
    """A few stray texts do not bring a whole language under the correction."""
    codes, counts = np.unique(languages, return_counts=True)
    return codes[counts >= min(FEWEST_FOR_A_LANGUAGE, counts.max() / 4)].tolist()


def _stored(centres: Points) -> Points:
    """Support vectors are stored in half precision, so the fit sees them that way too."""
    return centres._replace(features=centres.features.astype(np.float16).astype(np.float64))


def _added(first: Shifts, second: Shifts) -> Shifts:
    codes, support = (
        sorted({*first.intercepts, *second.intercepts}),
        np.vstack([first.support, second.support]),
    )
    coefficients = np.hstack(
        [
            [each.coefficients.get(code, np.zeros(len(each.support))) for code in codes]
            for each in (first, second)
        ]
    )
    if len(support) > 2 * CENTRES:
        fewer = _stored(choose_centres(Points(support, np.zeros(len(support))), CENTRES, seed=0)).features
        among = kernel(fewer, fewer, GAMMA) + JITTER**2 * np.eye(CENTRES)
        coefficients = linalg.solve(among, kernel(fewer, support, GAMMA) @ coefficients.T, assume_a="pos").T
        support = fewer
    intercepts = {code: first.intercepts.get(code, 0) + second.intercepts.get(code, 0) for code in codes}
    return Shifts(support, dict(zip(codes, coefficients, strict=True)), intercepts)
