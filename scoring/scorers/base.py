"""What every model shares: reading a text, and the shape of the answer."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from operator import itemgetter
from pathlib import Path
from typing import Protocol

from scoring.errors import Refusal
from scoring.levels import CEFR, level_name
from scoring.limits import check_text
from scoring.pacing import Pace, runs, size_of
from scoring.results import Result, WordLoss
from scoring.runtime import Progress, ignore_progress
from scoring.text.reading import Reading, read

_CHUNK_CHARACTERS = 150_000
_DECIMALS = 3  # With two, the last bit of a sum could move a score by a whole 0.01 between batches.

Given = tuple[object, str | None, bool]
"""A text, its language, and whether it holds a transliterated word."""


@dataclass
class Estimate:
    score: float | None
    sentences: Sequence[float | None]
    interval: tuple[float, float] | None = None
    flags: list[str] = field(default_factory=list)
    error: str | None = None
    words: list[WordLoss] | None = None
    percentile: float | None = None


class Estimator(Protocol):
    @property
    def scale(self) -> str: ...

    def predict(self, readings: Sequence[Reading]) -> list[Estimate]:
        """An estimate for each of one or more readings, all of which have a sentence."""


@dataclass(frozen=True)
class Scorer:
    """A model under its name. Safe to share between threads."""

    name: str
    version: str
    estimator: Estimator
    folder: Path | None = None
    """A formula has none."""

    @property
    def scale(self) -> str:
        return self.estimator.scale

    def score(
        self,
        texts: Sequence[object],
        languages: Sequence[str | None] | None = None,
        progress: Progress = ignore_progress,
        transliterated: Sequence[bool] | None = None,
    ) -> list[Result]:
        """A result for each text, in order. A bad text gets a flag and an `error`, and the rest go on.

        A `Refusal` may hold the place of a text that the caller could not read.
        """
        results: list[Result] = []
        given = zip(
            texts, languages or [None] * len(texts), transliterated or [False] * len(texts), strict=True
        )
        chunks = chunked(given, itemgetter(0))
        for chunk in chunks if progress is ignore_progress else _paced(chunks):
            results += self._score_chunk(chunk)
            progress(len(results) / len(texts))
        return results

    def _score_chunk(self, chunk: Sequence[Given]) -> list[Result]:
        read_texts = [_try_to_read(*given) for given in chunk]
        with_words = [reading for reading, unscored in read_texts if unscored is None]
        estimates = iter(self.estimator.predict(with_words) if with_words else [])
        return [self._result(reading, unscored or next(estimates)) for reading, unscored in read_texts]

    def _result(self, reading: Reading, estimate: Estimate) -> Result:
        score = _rounded(estimate.score)
        result: Result = {
            "model": self.name,
            "version": self.version,
            "language": reading.language or None,
            "scale": self.scale,
            "score": score,
            "level": self._level(score),
            "interval": [round(float(end), _DECIMALS) for end in estimate.interval]
            if estimate.interval
            else None,
            "flags": estimate.flags,
            "sentences": [
                {"start": start, "end": end, "score": each, "level": self._level(each)}
                for (start, end), each in zip(reading.spans, map(_rounded, estimate.sentences), strict=True)
            ],
        }
        if estimate.error:
            result["error"] = estimate.error
        if estimate.words is not None:
            result["words"] = estimate.words
        if estimate.percentile is not None:
            result["percentile"] = round(estimate.percentile, 1)
        return result

    def _level(self, score: float | None) -> str | None:
        return level_name(score) if score is not None and self.scale == CEFR else None


def chunked[Item](items: Iterable[Item], text_of: Callable[[Item], object]) -> Iterator[list[Item]]:
    """Runs of items that are large enough to batch well and small enough to keep memory flat."""
    return runs(items, lambda item: _size(text_of(item)), _CHUNK_CHARACTERS)


def _paced(chunks: Iterable[list[Given]]) -> Iterator[list[Given]]:
    """Parts that each take a second or two, however slow the model is."""
    pace = Pace()
    for chunk in chunks:
        while step := chunk[: pace.fitting(_size(text) for text, *_ in chunk)]:
            with pace.timing(sum(_size(text) for text, *_ in step)):
                yield step
            chunk = chunk[len(step) :]


def _size(text: object) -> int:
    return 20 + size_of(text)


def _try_to_read(text: object, language: str | None, transliterated: bool) -> tuple[Reading, Estimate | None]:
    """The reading, and the answer if no model is needed for it."""
    try:
        if isinstance(text, Refusal):
            raise text
        if not isinstance(text, str):
            kind = "null" if text is None else type(text).__name__
            raise Refusal(f"Expected a text, but got {kind}. Give it as a string.")
        check_text(text)
    except Refusal as refusal:
        return read("", language), Estimate(None, [], flags=["invalid_text"], error=str(refusal))
    reading = read(text, language, transliterated)
    return reading, None if reading.spans else Estimate(None, [], flags=["no_words"])


def _rounded(score: float | None) -> float | None:
    return None if score is None else round(float(score), _DECIMALS)
