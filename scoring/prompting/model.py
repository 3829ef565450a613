"""The kind `prompt`: a language model is shown some labelled texts, and asked for the level of another."""

import json
import math
import random
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import Any, Protocol, Self

import numpy as np

from scoring.encoders.source import EncoderSpec, pin_encoder
from scoring.errors import Refusal
from scoring.levels import CEFR, LEVELS, nearest_level
from scoring.prompting.demonstrations import Demonstration, draw_by_language
from scoring.prompting.endpoint import Endpoint
from scoring.prompting.settings import FEWEST_TRIALS, Settings
from scoring.prompting.wording import MOST_CHARACTERS, Messages, conversation
from scoring.runtime import Progress, Runtime
from scoring.scorers.base import Estimate
from scoring.scorers.pieces import Piece, PieceModel, sentence_pieces, whole_piece
from scoring.text.reading import Reading
from scoring.training.examples import TrainingSet
from scoring.training.intervals import ANY_LANGUAGE
from scoring.training.options import Options

DEFAULT_ENCODER = "HuggingFaceTB/SmolLM2-360M-Instruct"
_FILE = "prompts.json"
_TRIALS_AT_ONCE = 16

Line = tuple[float, float]
"""A slope and an intercept, from a model's levels to the labels."""


class LanguageModel(Protocol):
    backend: str

    def prompt_for(self, messages: Messages) -> Any:
        """What to store, as JSON, and to give to `levels`."""

    def levels(self, prompt: Any, texts: Sequence[str]) -> np.ndarray:
        """From 1 to 6 for each text, or NaN."""


@dataclass(frozen=True)
class PromptHead:
    source: dict[str, Any]
    """The manifest's `encoder` or `endpoint_model`."""
    model: LanguageModel
    settings: Settings
    prompts: dict[str, Any]
    """By language. They are stored whole, so a version keeps its wording."""
    line: Line = (1, 0)

    @classmethod
    def fit(
        cls, data: TrainingSet, options: Options, runtime: Runtime, progress: Progress
    ) -> tuple[Self, np.ndarray]:
        settings = options.read(Settings)
        plain = _plain_line(data.labels, options.scale)
        pieces = [whole_piece(reading) for reading in data.readings]
        pool = [
            Demonstration(
                _shown(piece), piece.language, str(domain), nearest_level((label - plain[1]) / plain[0])
            )
            for piece, domain, label in zip(pieces, data.domains, data.labels, strict=True)
        ]
        drawn = draw_by_language(pool, settings, options.seed)
        trials = _trials(pool, drawn, settings.trials, options.seed)
        source = _source(options, settings)
        model = _open(source, runtime)
        prompts = {code: model.prompt_for(conversation(each, options.scale)) for code, each in drawn.items()}
        head = cls(source, model, settings, prompts)
        levels = np.full(len(pool), np.nan)
        for done in range(0, len(trials), _TRIALS_AT_ONCE):
            progress(done / len(trials))
            some = trials[done : done + _TRIALS_AT_ONCE]
            levels[some] = head.predict([pieces[index] for index in some])
        progress(1)
        _check_answered(int(np.isfinite(levels).sum()), len(trials))
        out_of_fold = np.empty(len(pool))
        for fold in np.unique(data.folds):
            own = data.folds == fold
            out_of_fold[own] = np.polyval(_fit_line(levels[~own], data.labels[~own], plain), levels[own])
        return replace(head, line=_fit_line(levels, data.labels, plain)), out_of_fold

    def predict(self, pieces: Sequence[Piece]) -> np.ndarray:
        codes = np.array(
            [each.language if each.language in self.prompts else ANY_LANGUAGE for each in pieces]
        )
        levels = np.empty(len(pieces))
        for code in np.unique(codes):
            own = np.flatnonzero(codes == code).tolist()
            levels[own] = self.model.levels(self.prompts[code], [_shown(pieces[index]) for index in own])
        return np.polyval(self.line, levels)

    def save(self, folder: Path) -> dict[str, Any]:
        (folder / _FILE).write_text(json.dumps(self.prompts, indent=2, ensure_ascii=False), encoding="utf-8")
        return {
            **self.source,
            "needs_torch": True,  # An endpoint needs none, but is too slow for the web process too.
            "backend": self.model.backend,
            "settings": asdict(self.settings),
            "line": self.line,
        }

    @classmethod
    def load(cls, folder: Path, manifest: dict[str, Any], runtime: Runtime) -> Self:
        try:
            prompts = json.loads((folder / _FILE).read_bytes())
        except (OSError, ValueError) as error:
            raise Refusal(
                f"The prompts in {folder} cannot be read ({error}). Restore or retrain it."
            ) from None
        source: dict[str, Any] = {
            key: manifest[key] for key in ("encoder", "endpoint_model") if key in manifest
        }
        return cls(
            source, _open(source, runtime), Settings(**manifest["settings"]), prompts, manifest["line"]
        )


class Prompt(PieceModel):
    head_class = PromptHead
    scores_passage_sentences = False

    def calibrated(self, readings: Sequence[Reading], labels: np.ndarray, progress: Progress) -> Self:
        model = super().calibrated(readings, labels, progress)
        if model.stretch and not math.isfinite(model.stretch.slope):
            raise Refusal("The language model's levels do not fit these documents. Train without them.")
        return model

    def _estimate(self, reading: Reading, score_of: dict[Piece, float]) -> Estimate:
        """A piece that got no level counts as the mean of the text's others."""
        own = {piece: score_of[piece] for piece in self._pieces(reading)}
        known = {piece: score for piece, score in own.items() if not math.isnan(score)}
        if len(known) == len(own):
            return super()._estimate(reading, score_of)
        if not known:
            error = "The language model's reply named no level."
            return Estimate(None, [None] * len(reading.spans), flags=["unparseable_reply"], error=error)
        estimate = super()._estimate(reading, dict.fromkeys(own, fmean(known.values())) | known)
        sentences = [known.get(piece) for piece in sentence_pieces(reading)]
        return replace(estimate, sentences=sentences, flags=[*estimate.flags, "unparseable_reply"])


def _shown(piece: Piece) -> str:
    return piece.cased[:MOST_CHARACTERS]


def _source(options: Options, settings: Settings) -> dict[str, Any]:
    if not settings.endpoint:
        return {"encoder": asdict(pin_encoder(options.encoder or DEFAULT_ENCODER, None))}
    if not options.encoder:
        raise Refusal("Name the endpoint's model as the encoder.")
    return {"endpoint_model": options.encoder}


def _open(source: dict[str, Any], runtime: Runtime) -> LanguageModel:
    if "endpoint_model" in source:
        return Endpoint(source["endpoint_model"], runtime)
    from scoring.prompting.local import open_local

    return open_local(EncoderSpec(**source["encoder"]), runtime)


def _trials(
    pool: list[Demonstration], drawn: dict[str, list[Demonstration]], most: int, seed: int
) -> list[int]:
    """The positions of some texts that no prompt shows, language by language."""
    shown = {each.text for demonstrations in drawn.values() for each in demonstrations}
    others = [index for index, each in enumerate(pool) if each.text not in shown]
    if len(others) < FEWEST_TRIALS:
        raise Refusal(
            f"The demonstrations leave {len(others)} labelled texts to try the prompt on, and it needs "
            f"{FEWEST_TRIALS}. Use fewer shots, or import or rate more."
        )
    sample = random.Random(seed).sample(others, min(most, len(others)))
    return sorted(sample, key=lambda index: pool[index].language)


def _check_answered(answered: int, asked: int) -> None:
    if answered <= asked / 2:
        raise Refusal(
            f"The language model named a level for only {answered} of {asked} texts. Show it more shots, or "
            "use a model that follows instructions and answers without thinking aloud."
        )


def _plain_line(labels: np.ndarray, scale: str) -> Line:
    """What the prompt's levels stand for: CEFR's own, or even steps from the easiest text to the hardest."""
    if scale == CEFR:
        return 1, 0
    slope = -float(np.ptp(labels)) / (len(LEVELS) - 1)
    return slope, float(labels.max()) - slope


def _fit_line(levels: np.ndarray, labels: np.ndarray, plain: Line) -> Line:
    """Models are more lenient than raters, or shy of the ends. Levels that tell nothing stay as they are."""
    known = np.isfinite(levels)
    if len(np.unique(levels[known].round(6))) < 2:
        return plain
    slope, intercept = np.polyfit(levels[known], labels[known], 1).tolist()
    return (slope, intercept) if slope * plain[0] > 0 else plain
