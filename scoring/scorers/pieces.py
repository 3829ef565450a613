"""What the supervised kinds share: a head scores pieces of text, and a text's score is made of theirs."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from operator import attrgetter
from pathlib import Path
from typing import Any, ClassVar, Protocol, Self

import numpy as np

from scoring.levels import CEFR, LEVELS
from scoring.manifest import read_manifest
from scoring.runtime import Progress, Runtime
from scoring.scorers import documents
from scoring.scorers.base import Estimate, chunked
from scoring.text.reading import Reading
from scoring.text.words import mostly_unknown
from scoring.training.examples import TrainingSet
from scoring.training.intervals import ANY_LANGUAGE, Margins, fit_margins_by_language
from scoring.training.options import Options

MOST_WIDENING = 1.12
"""On ReadMe++'s training data, macro-F1 rises up to here and exact agreement falls beyond it."""


@dataclass(frozen=True, slots=True)
class Piece:
    """One sentence, or several that are described as one text."""

    sentences: tuple[str, ...]
    language: str
    cased: str = field(default="", repr=False)
    """The same words with their capitals."""

    @property
    def text(self) -> str:
        return " ".join(self.sentences)


class Head(Protocol):
    """A regression from a piece to a number."""

    @classmethod
    def fit(
        cls, data: TrainingSet, options: Options, runtime: Runtime, progress: Progress
    ) -> tuple[Self, np.ndarray]:
        """The head, and its prediction for each text by the fold that never saw it, or NaN."""

    def predict(self, pieces: Sequence[Piece]) -> np.ndarray: ...

    def save(self, folder: Path) -> dict[str, Any]:
        """Write the weights, and return the head's part of the manifest."""

    @classmethod
    def load(cls, folder: Path, manifest: dict[str, Any], runtime: Runtime) -> Self: ...


@dataclass(frozen=True)
class PieceModel:
    """A kind names its `head_class`, and has the rest from here."""

    head_class: ClassVar[type[Head]]
    scores_passage_sentences: ClassVar[bool] = True
    """Whether a model of passages scores their sentences too, which may double its work."""

    scale: str
    head: Head
    margins: dict[str, Margins]
    languages: dict[str, int]
    """How many training texts each language had."""
    on_passages: bool
    """Whether it learnt from passages, and so scores every text as one piece."""
    widening: tuple[float, float] = (1, 0)
    """A factor and a shift for the head's scores."""
    stretch: documents.Stretch | None = None
    percentiles: list[float] | None = None
    """The training labels' percentiles from 0 to 100, on a scale that has no named levels."""

    @classmethod
    def fit(
        cls, data: TrainingSet, options: Options, runtime: Runtime, progress: Progress
    ) -> tuple[Self, np.ndarray]:
        """The model, and its out-of-fold prediction for each text."""
        head, out_of_fold = cls.head_class.fit(data, options, runtime, progress)
        known = np.isfinite(out_of_fold)
        factor, shift = (
            fit_widening(out_of_fold[known], data.labels[known]) if options.scale == CEFR else (1, 0)
        )
        out_of_fold = (factor * out_of_fold + shift).clip(*bounds(options.scale))
        model = cls(
            scale=options.scale,
            head=head,
            margins=fit_margins_by_language((data.labels - out_of_fold)[known], data.languages[known]),
            languages=dict(sorted(Counter(data.languages.tolist()).items())),
            on_passages=are_passages(data.readings),
            widening=(factor, shift),
            percentiles=fit_percentiles(data.labels, options.scale),
        )
        return model, out_of_fold

    def calibrated(self, readings: Sequence[Reading], labels: np.ndarray, progress: Progress) -> Self:
        """This model with a stretch fitted on labelled documents."""
        means = []
        for chunk in chunked(readings, attrgetter("text")):
            score_of = self._score_pieces(chunk)
            for reading in chunk:
                scores = [score_of[piece] for piece in sentence_pieces(reading)]
                means.append(documents.sentence_mean(reading.sentences, scores))
            progress(len(means) / len(readings))
        return replace(self, stretch=documents.fit_stretch(np.array(means), labels, bounds(self.scale)))

    def predict(self, readings: Sequence[Reading]) -> list[Estimate]:
        score_of = self._score_pieces(readings)
        return [self._estimate(reading, score_of) for reading in readings]

    def _score_pieces(self, readings: Sequence[Reading]) -> dict[Piece, float]:
        pieces = dict.fromkeys(piece for reading in readings for piece in self._pieces(reading))
        factor, shift = self.widening
        score_of: dict[Piece, float] = {}
        for chunk in chunked(pieces, attrgetter("text")):  # One reading may be a whole book.
            scores = (factor * self.head.predict(chunk) + shift).clip(*bounds(self.scale))
            score_of.update(zip(chunk, scores.tolist(), strict=True))
        return score_of

    def _pieces(self, reading: Reading) -> list[Piece]:
        sentences = sentence_pieces(reading) if self._scores_sentences else []
        return sentences + ([whole_piece(reading)] if self._whole_share(reading) else [])

    @property
    def _scores_sentences(self) -> bool:
        return self.scores_passage_sentences or not self.on_passages

    def _whole_share(self, reading: Reading) -> float:
        return 1 if self.on_passages else documents.whole_share(len(reading.distinct))

    def _estimate(self, reading: Reading, score_of: dict[Piece, float]) -> Estimate:
        sentences = [score_of[piece] for piece in sentence_pieces(reading)] if self._scores_sentences else []
        score = mean = documents.sentence_mean(reading.sentences, sentences) if sentences else 0
        below, above = self.margins.get(reading.language, self.margins[ANY_LANGUAGE])
        if share := self._whole_share(reading):
            score = _blend(mean, score_of[whole_piece(reading)], share)
        if self.stretch:
            share = documents.document_share(len(reading.distinct))
            score = _blend(score, bounded(self.scale, self.stretch(mean)), share)
            below = _blend(below, self.stretch.margins[0], share)
            above = _blend(above, self.stretch.margins[1], share)
        flags = {
            "unknown_words": mostly_unknown(reading.distinct, reading.language),
            "untrained_language": reading.language not in self.languages,
        }
        return Estimate(
            score,
            sentences or [None] * len(reading.spans),
            interval=(bounded(self.scale, score + below), bounded(self.scale, score + above)),
            flags=[flag for flag, raised in flags.items() if raised],
            percentile=percentile_of(score, self.percentiles),
        )

    def save(self, folder: Path) -> dict[str, Any]:
        """Write the weights, and return this kind's part of the manifest."""
        return {
            **self.head.save(folder),
            "languages": self.languages,
            "on_passages": self.on_passages,
            "margins": self.margins,
            "widening": self.widening,
            "stretch": asdict(self.stretch) if self.stretch else None,
            "percentiles": self.percentiles,
        }

    @classmethod
    def load(cls, folder: Path, runtime: Runtime) -> Self:
        manifest = read_manifest(folder)
        return cls(
            scale=manifest["scale"],
            head=cls.head_class.load(folder, manifest, runtime),
            margins=manifest["margins"],
            languages=manifest["languages"],
            on_passages=manifest["on_passages"],
            widening=manifest.get("widening", (1, 0)),  # Format 1 has it in the head's weights.
            stretch=documents.Stretch(**manifest["stretch"]) if manifest["stretch"] else None,
            percentiles=manifest.get("percentiles"),
        )


def sentence_pieces(reading: Reading) -> list[Piece]:
    return [
        Piece((sentence,), reading.language, cased)
        for sentence, cased in zip(reading.sentences, reading.cased, strict=True)
    ]


def whole_piece(reading: Reading) -> Piece:
    cased = dict(zip(reading.sentences, reading.cased, strict=True))
    return Piece(tuple(cased), reading.language, " ".join(cased.values()))


def are_passages(readings: Sequence[Reading]) -> bool:
    return bool(np.median([len(reading.distinct) for reading in readings]) > documents.WHOLE_UP_TO)


def fit_percentiles(labels: np.ndarray, scale: str) -> list[float] | None:
    return None if scale == CEFR else np.percentile(labels, range(101)).tolist()


def percentile_of(score: float, percentiles: Sequence[float] | None) -> float | None:
    return float(np.interp(score, percentiles, range(101))) if percentiles else None


def bounds(scale: str) -> tuple[float, float]:
    return (1, len(LEVELS)) if scale == CEFR else (-math.inf, math.inf)


def bounded(scale: str, score: float) -> float:
    lowest, highest = bounds(scale)
    return min(max(score, lowest), highest)


def fit_widening(out_of_fold: np.ndarray, labels: np.ndarray) -> tuple[float, float]:
    """Spread scores towards the spread of the labels. Plain regression gives A1 and C2 far too seldom."""
    factor = float(np.clip(labels.std() / max(out_of_fold.std(), 1e-9), 1, MOST_WIDENING))
    return factor, float(labels.mean()) * (1 - factor)


def _blend(first: float, second: float, share_of_second: float) -> float:
    return first + share_of_second * (second - first)
