"""How unlikely a language model finds each word of a sentence."""

import threading
from collections.abc import Sequence
from functools import lru_cache
from itertools import batched
from pathlib import Path
from typing import NamedTuple

import numpy as np

from scoring.encoders.backends import choose_device
from scoring.encoders.preparation import keep
from scoring.encoders.source import EncoderSpec, find_encoder
from scoring.rsrs.network import Network
from scoring.rsrs.questions import Asked, Question, Questioner, Tokens
from scoring.rsrs.sentences import Sentence, read_sentence
from scoring.runtime import Runtime

_SAMPLE = (
    "The children walked to school, although it had been raining since 1998. "
    "Le gouvernement a présenté un nouveau projet de loi. "
    "Вчера мы долго гуляли по старому городу. "
    "ذهب الطالب إلى المكتبة لقراءة كتاب جديد. "
    "आज मौसम बहुत अच्छा है और हम बाज़ार जा रहे हैं।"
)
"""Shows the layers typical inputs before they change to eight bits. Changing it changes scores a little."""
_SENTENCES_AT_ONCE = 500
_DECIMALS = 4

_loading = threading.Lock()


class Losses(NamedTuple):
    losses: np.ndarray
    """For each word, the sum of its pieces' negative log probabilities."""
    unknown: np.ndarray
    """For each word, whether the vocabulary cannot spell it."""


class LanguageModel:
    def __init__(self, spec: EncoderSpec, runtime: Runtime, eight_bits: bool) -> None:
        folder = find_encoder(spec, runtime)
        self._network = Network(folder, choose_device(runtime), runtime.cores)
        self._questioner = Questioner(folder, self._network.config, self._network.masked)
        if self._network.suits_eight_bits and eight_bits:
            self._network.use_eight_bits(keep(f"{spec.digest[:16]}-linear", self._write_eight_bits, runtime))

    def _write_eight_bits(self, folder: Path) -> None:
        [tokens] = self._questioner.tokenise([read_sentence(_SAMPLE, (0, len(_SAMPLE)))[0]])
        self._network.write_eight_bits(
            [each.question for each in self._questioner.ask(tokens)[2::10]], folder
        )

    def word_losses(self, sentences: Sequence[Sentence]) -> dict[Sentence, Losses]:
        found: dict[Sentence, Losses] = {}
        for some in batched(dict.fromkeys(sentences), _SENTENCES_AT_ONCE):
            tokens = self._questioner.tokenise(some)
            asked = list(map(self._questioner.ask, tokens))
            answered = self._network.losses([each.question for own in asked for each in own])
            for sentence, own, questions in zip(some, tokens, asked, strict=True):
                found[sentence] = self._by_word(answered, own, questions)
        return found

    def _by_word(self, answered: dict[Question, list[float]], tokens: Tokens, asked: list[Asked]) -> Losses:
        by_token = [0.0] * len(tokens.ids)
        for question, part in asked:
            by_token[part.start : part.stop] = answered[question]
        unknown = self._questioner.unknown
        return Losses(
            np.array([sum(by_token[word.start : word.stop], 0.0) for word in tokens.words]).round(_DECIMALS),
            np.array([unknown in tokens.ids[word.start : word.stop] for word in tokens.words]),
        )


def open_language_model(spec: EncoderSpec, runtime: Runtime, eight_bits: bool) -> LanguageModel:
    """Models on the same language model share it."""
    with _loading:
        return _open(spec, runtime, eight_bits)


_open = lru_cache(maxsize=3)(LanguageModel)
