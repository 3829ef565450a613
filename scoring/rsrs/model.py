"""The kind `rsrs`: a text is as hard as a language model finds its words unlikely."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import batched, chain
from pathlib import Path
from typing import Any, Self

import numpy as np

from scoring.catalog import STARTERS
from scoring.encoders.backends import choose_device
from scoring.encoders.source import EncoderSpec, pin_encoder
from scoring.errors import Refusal
from scoring.levels import CEFR
from scoring.manifest import read_manifest
from scoring.results import WordLoss
from scoring.rsrs.calibration import Calibration
from scoring.rsrs.formula import RankedText, fit_penalty, ranked_score
from scoring.rsrs.losses import LanguageModel, Losses, open_language_model
from scoring.rsrs.sentences import Sentence, read_sentence
from scoring.rsrs.settings import Settings
from scoring.runtime import Progress, Runtime
from scoring.scorers.base import Estimate
from scoring.text.reading import Reading
from scoring.text.sentences import Span
from scoring.text.words import mostly_unknown
from scoring.training.examples import TrainingSet
from scoring.training.intervals import ANY_LANGUAGE
from scoring.training.options import Options

SCALE = "rsrs"
FEWEST_MARKS = 5
MOST_TEXTS = 300
"""Of one language, for λ and for the line. Each takes up to a second, and three numbers need no more."""
_TEXTS_A_STEP = 16


@dataclass(frozen=True)
class Rsrs:
    encoders: dict[str, EncoderSpec]
    """By language. Each is loaded for the first text that needs it."""
    runtime: Runtime
    eight_bits: bool
    weigh_unknown: bool
    penalties: dict[str, float] = field(default_factory=dict)
    calibration: Calibration | None = None

    @property
    def scale(self) -> str:
        return CEFR if self.calibration else SCALE

    @classmethod
    def fit(
        cls, data: TrainingSet, options: Options, runtime: Runtime, progress: Progress
    ) -> tuple[Self, np.ndarray]:
        """The model, and out-of-fold levels for the texts that calibrated it."""
        settings = options.read(Settings)
        if settings.calibrate and options.scale != CEFR:
            raise Refusal(f"Calibration needs CEFR labels, and these are on the {options.scale} scale.")
        model = cls(_choose_encoders(options.encoder), runtime, settings.eight_bits, settings.weigh_unknown)
        if options.encoder:
            model._language_model(ANY_LANGUAGE)  # An unusable one is refused now, and not at its first text.
        for_penalty = _penalty_texts(data, options.seed) if settings.penalty is None else {}
        everything = np.full(len(data.labels), settings.calibrate)
        for_lines = list(chain.from_iterable(_samples(data, everything, options.seed).values()))
        ranked = model._rank_some(
            data.readings, sorted({*for_lines, *chain(*for_penalty.values())}), progress
        )
        hardness = data.labels if options.scale == CEFR else -data.labels
        penalties = {
            language: fit_penalty([ranked[at] for at in own], hardness[own])
            for language, own in for_penalty.items()
        }
        model = replace(model, penalties=penalties | {ANY_LANGUAGE: settings.penalty or 0})
        out_of_fold = np.full(len(data.labels), np.nan)
        if for_lines:
            scores = np.array([model._penalised(data.readings[at], ranked[at]).mean() for at in for_lines])
            columns = (
                column[for_lines] for column in (data.labels, data.weights, data.languages, data.folds)
            )
            calibration, out_of_fold[for_lines] = Calibration.fit(scores, *columns)
            model = replace(model, calibration=calibration)
        return model, out_of_fold

    def _rank_some(
        self, readings: list[Reading], chosen: list[int], progress: Progress
    ) -> dict[int, RankedText]:
        ranked: list[RankedText] = []
        for step in batched([readings[at] for at in chosen], _TEXTS_A_STEP):
            ranked += [text for text, _ in self._rank(step)]
            progress(len(ranked) / len(chosen))
        return dict(zip(chosen, ranked, strict=True))

    def _language_model(self, language: str) -> LanguageModel:
        spec = self.encoders.get(language, self.encoders[ANY_LANGUAGE])
        return open_language_model(spec, self.runtime, self.eight_bits)

    def predict(self, readings: Sequence[Reading]) -> list[Estimate]:
        ranked = self._rank(readings)
        return [self._estimate(reading, *each) for reading, each in zip(readings, ranked, strict=True)]

    def _rank(self, readings: Sequence[Reading]) -> list[tuple[RankedText, list[WordLoss]]]:
        texts = [[read_sentence(reading.text, span) for span in reading.spans] for reading in readings]
        by_language: dict[str, list[Sentence]] = defaultdict(list)
        for reading, text in zip(readings, texts, strict=True):
            by_language[reading.language] += [sentence for sentence, _ in text]
        losses = {code: self._language_model(code).word_losses(own) for code, own in by_language.items()}
        return [
            self._rank_text(reading, [(losses[reading.language][each], spans) for each, spans in text])
            for reading, text in zip(readings, texts, strict=True)
        ]

    def _rank_text(
        self, reading: Reading, sentences: list[tuple[Losses, list[Span]]]
    ) -> tuple[RankedText, list[WordLoss]]:
        scores = [ranked_score(each.losses, each.unknown & self.weigh_unknown) for each, _ in sentences]
        counts = [len(spans) for _, spans in sentences]
        words: list[WordLoss] = [
            {"start": start, "end": end, "loss": loss}
            for each, spans in sentences
            for (start, end), loss in zip(spans, each.losses.tolist(), strict=True)
        ]
        return RankedText(np.array(scores), np.array(counts), reading.transliterated), words

    def _penalised(self, reading: Reading, text: RankedText) -> np.ndarray:
        return text.penalised(self.penalties.get(reading.language, self.penalties[ANY_LANGUAGE]))

    def _estimate(self, reading: Reading, text: RankedText, words: list[WordLoss]) -> Estimate:
        scores, language = self._penalised(reading, text), reading.language
        flags = ["unknown_words"] * mostly_unknown(reading.distinct, language)
        if not self.calibration:
            return Estimate(scores.mean(), scores.tolist(), flags=flags, words=words)
        level = self.calibration.level(language, scores.mean())
        return Estimate(
            level,
            [self.calibration.level(language, score) for score in scores],
            interval=self.calibration.interval(language, level),
            flags=flags + ["untrained_language"] * (language not in self.calibration.languages),
            words=words,
        )

    def save(self, folder: Path) -> dict[str, Any]:
        """This kind's part of the manifest. It has no weights of its own."""
        encoders = {language: asdict(spec) for language, spec in self.encoders.items()}
        return {
            "needs_torch": True,
            "backend": f"torch-{choose_device(self.runtime)}",
            "encoder": encoders.pop(ANY_LANGUAGE),
            "language_encoders": encoders,
            "eight_bits": self.eight_bits,
            "weigh_unknown": self.weigh_unknown,
            "penalties": self.penalties,
            "calibration": asdict(self.calibration) if self.calibration else None,
        }

    @classmethod
    def load(cls, folder: Path, runtime: Runtime) -> Self:
        manifest = read_manifest(folder)
        return cls(
            encoders=_read_encoders(manifest),
            runtime=runtime,
            eight_bits=manifest["eight_bits"],
            weigh_unknown=manifest["weigh_unknown"],
            penalties=manifest["penalties"],
            calibration=Calibration(**manifest["calibration"]) if manifest["calibration"] else None,
        )


def _read_encoders(manifest: dict[str, Any]) -> dict[str, EncoderSpec]:
    pinned = {**manifest["language_encoders"], ANY_LANGUAGE: manifest["encoder"]}
    return {language: EncoderSpec(**spec) for language, spec in pinned.items()}


def _choose_encoders(encoder: str | None) -> dict[str, EncoderSpec]:
    if encoder:
        return {ANY_LANGUAGE: pin_encoder(encoder, None)}
    return _read_encoders(read_manifest(STARTERS / "rsrs"))


def _penalty_texts(data: TrainingSet, seed: int) -> dict[str, list[int]]:
    """For each language with enough marks: its validation texts, or any if those have too few."""
    marked = np.array([reading.transliterated for reading in data.readings])
    everything = _samples(data, np.full(len(marked), True), seed)
    candidates = chain(everything.items(), _samples(data, data.splits == "val", seed).items())
    return {language: own for language, own in candidates if marked[own].sum() >= FEWEST_MARKS}


def _samples(data: TrainingSet, allowed: np.ndarray, seed: int) -> dict[str, list[int]]:
    """For each language, the positions of up to `MOST_TEXTS` of the allowed texts."""
    shuffled = np.random.default_rng(seed).permutation(np.flatnonzero(allowed))
    languages = data.languages[shuffled]
    return {str(code): shuffled[languages == code][:MOST_TEXTS].tolist() for code in np.unique(languages)}
