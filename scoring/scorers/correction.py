"""A model that adds a team's correction to the scores of a base model, which its folder holds a copy of."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from scoring.catalog import kind_class
from scoring.encoders.cache import CachedEncoder
from scoring.encoders.student import load_spec, save_spec
from scoring.manifest import read_manifest
from scoring.runtime import Runtime
from scoring.scorers import documents
from scoring.scorers.base import Estimate, Estimator, chunked
from scoring.scorers.features import Scaling, describe, described_once
from scoring.scorers.pieces import Piece, bounded, percentile_of, sentence_pieces, whole_piece
from scoring.text.reading import Reading
from scoring.training.intervals import Margins
from scoring.training.kernel import BLOCK, kernel, squared_norms
from scoring.weights import read_weights, write_weights

GAMMA = 0.1
"""Small, so that a correction carries to texts that are unlike the rated ones, and levels off there."""
NOISE = 0.05
"""The usual variance of a label, where the kernel's is 1. It is the ridge's penalty."""
NORMS = (0.9, 0.6, 0.75)
"""How much a text's encoder vector, its word features and the base's score weigh in a distance."""

BASE_FOLDER = "base"
_FILE = "correction.safetensors"

Scored = tuple[Piece, float]
"""A piece with the base's score for it."""


@dataclass(frozen=True)
class Shifts:
    """What to add to the base's score."""

    support: np.ndarray
    coefficients: dict[str, np.ndarray]
    """For each language that is corrected, one per support vector."""
    intercepts: dict[str, float]

    def __call__(self, features: np.ndarray, languages: np.ndarray) -> np.ndarray:
        shifts = np.zeros(len(features))
        for code, coefficients in self.coefficients.items():
            own = np.flatnonzero(languages == code)
            for start in range(0, len(own), BLOCK):
                rows = own[start : start + BLOCK]
                # In single precision, a rated text's distance to itself would depend on its batch.
                values = kernel(features[rows].astype(np.float64), self.support, GAMMA, self._norms)
                shifts[rows] = values @ coefficients + self.intercepts[code]
        return shifts

    @cached_property
    def _norms(self) -> np.ndarray:
        return squared_norms(self.support)


@dataclass(frozen=True)
class Corrected:
    base: Estimator
    """Never a `Corrected` itself."""
    base_folder: Path
    encoder: CachedEncoder
    scaling: Scaling
    shifts: Shifts
    margins: dict[str, Margins]
    """For each language that is corrected. The others get the base's answer, unchanged."""
    on_passages: bool
    percentiles: list[float] | None
    """Of the team's labels. The base's would not fit the corrected scores."""

    @property
    def scale(self) -> str:
        return self.base.scale

    def predict(self, readings: Sequence[Reading]) -> list[Estimate]:
        with described_once():
            estimates = self.base.predict(readings)
            parts = [self._parts(*pair) for pair in zip(readings, estimates, strict=True)]
            distinct = dict.fromkeys(scored for each in parts for scored in each)
            shift_of: dict[Scored, float] = {}
            for chunk in chunked(distinct, lambda scored: scored[0].text):
                shift_of.update(zip(chunk, self.shifts_of(chunk).tolist(), strict=True))
        return [
            self._corrected(reading, estimate, shift_of) if its_parts else estimate
            for reading, estimate, its_parts in zip(readings, estimates, parts, strict=True)
        ]

    def shifts_of(self, scored: Sequence[Scored]) -> np.ndarray:
        pieces, scores = zip(*scored, strict=True)
        features = self.scaling(*describe(pieces, self.encoder), np.array(scores)[:, None])
        return self.shifts(features, np.array([piece.language for piece in pieces]))

    def _parts(self, reading: Reading, estimate: Estimate) -> list[Scored]:
        if estimate.score is None or reading.language not in self.margins:
            return []
        whole = [(whole_piece(reading), estimate.score)] if self._whole_share(reading, estimate) else []
        return whole + _scored_sentences(reading, estimate)

    def _whole_share(self, reading: Reading, estimate: Estimate) -> float:
        """Ratings of sentences correct a document through its sentences, with no second stretch."""
        if self.on_passages or None in estimate.sentences:
            return 1
        return 1 - documents.document_share(len(reading.distinct))

    def _corrected(self, reading: Reading, estimate: Estimate, shift_of: dict[Scored, float]) -> Estimate:
        assert estimate.score is not None
        scored = zip(sentence_pieces(reading), estimate.sentences, strict=True)
        shifts = [0 if own is None else shift_of[piece, own] for piece, own in scored]
        shift = documents.sentence_mean(reading.sentences, shifts)
        if share := self._whole_share(reading, estimate):
            shift += share * (shift_of[whole_piece(reading), estimate.score] - shift)
        score = bounded(self.scale, estimate.score + shift)
        below, above = self.margins[reading.language]
        if estimate.interval and self.on_passages != (len(reading.distinct) > documents.WHOLE_UP_TO):
            # The ratings say nothing of the errors on texts of this length.
            reach = max(abs(end - estimate.score) for end in estimate.interval)
            below, above = min(below, -reach), max(above, reach)
        return replace(
            estimate,
            score=score,
            sentences=[
                None if own is None else bounded(self.scale, own + each)
                for own, each in zip(estimate.sentences, shifts, strict=True)
            ],
            interval=(bounded(self.scale, score + below), bounded(self.scale, score + above)),
            flags=[flag for flag in estimate.flags if flag != "untrained_language"],
            percentile=percentile_of(score, self.percentiles),
        )

    def save(self, folder: Path) -> dict[str, Any]:
        """Write the weights and the base, and return this model's part of the manifest."""
        shutil.copytree(self.base_folder, folder / BASE_FOLDER, copy_function=shutil.copyfile)
        weights = {
            "centre": self.scaling.centre,
            "factor": self.scaling.factor,
            "support": self.shifts.support.astype(np.float16),
            "coefficients": np.array([self.shifts.coefficients[code] for code in self.shifts.intercepts]),
        }
        write_weights(folder / _FILE, weights)
        return {
            "encoder": save_spec(self.encoder.spec, folder),
            "backend": self.encoder.backend,
            "needs_torch": bool(read_manifest(self.base_folder).get("needs_torch")),
            "intercepts": self.shifts.intercepts,
            "margins": self.margins,
            "on_passages": self.on_passages,
            "percentiles": self.percentiles,
        }

    @classmethod
    def load(cls, folder: Path, runtime: Runtime) -> Self:
        manifest, weights, base = read_manifest(folder), read_weights(folder / _FILE), folder / BASE_FOLDER
        coefficients = dict(zip(manifest["intercepts"], weights["coefficients"], strict=True))
        return cls(
            base=kind_class(read_manifest(base)["kind"]).load(base, runtime),
            base_folder=base,
            encoder=CachedEncoder(load_spec(manifest["encoder"], folder), runtime),
            scaling=Scaling(weights["centre"], weights["factor"]),
            shifts=Shifts(weights["support"].astype(np.float64), coefficients, manifest["intercepts"]),
            margins=manifest["margins"],
            on_passages=manifest["on_passages"],
            percentiles=manifest["percentiles"],
        )


def _scored_sentences(reading: Reading, estimate: Estimate) -> list[Scored]:
    pairs = zip(sentence_pieces(reading), estimate.sentences, strict=True)
    return [(piece, score) for piece, score in pairs if score is not None]
