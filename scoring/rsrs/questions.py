"""What a language model is asked about a sentence: windows of tokens, and the tokens to predict in each."""

import json
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from tokenizers import Encoding, Tokenizer

from scoring.errors import Refusal
from scoring.rsrs.sentences import Sentence

MASKED_WINDOW = 128
"""A masked model reads a window for each word, so this keeps its time linear in the number of words."""
CAUSAL_WINDOW = 512


class Question(NamedTuple):
    ids: tuple[int, ...]
    positions: tuple[int, ...]
    """Where in `ids` the model predicts."""
    answers: tuple[int, ...]
    """The true token for each position."""


class Asked(NamedTuple):
    question: Question
    tokens: range
    """Which of the sentence's tokens the answers are."""


class Tokens(NamedTuple):
    opening: list[int]
    ids: list[int]
    closing: list[int]
    words: list[range]
    """The pieces of each word: the tokens that overlap it."""


class Questioner:
    def __init__(self, folder: Path, config: Any, masked: bool) -> None:
        described = (folder / "tokenizer.json").read_text(encoding="utf-8")
        self._tokenizer = Tokenizer.from_str(described)
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True  # "[MASK]" in a user's text is text
        vocabulary = json.loads(described)["model"]
        self.unknown = vocabulary.get("unk_id", self._find(vocabulary.get("unk_token")))
        self._masked = masked
        # RoBERTa reserves two positions.
        positions = getattr(config, "max_position_embeddings", CAUSAL_WINDOW + 2) - 2
        self._window = min(positions, MASKED_WINDOW if masked else CAUSAL_WINDOW)
        marker = self._find("[MASK]", "<mask>") if masked else _start_token(config)
        if marker is None:
            needed = "a [MASK] or <mask> token" if masked else "a bos_token_id in its config.json"
            raise Refusal(f"The language model in {folder} lacks {needed}. Use another model.")
        self._marker: int = marker

    def _find(self, *tokens: str | None) -> int | None:
        ids = (self._tokenizer.token_to_id(token) for token in tokens if token)
        return next((id for id in ids if id is not None), None)

    def tokenise(self, sentences: Sequence[Sentence]) -> list[Tokens]:
        encodings = self._tokenizer.encode_batch([each.text for each in sentences])
        return list(map(_tokens, sentences, encodings, strict=True))

    def ask(self, tokens: Tokens) -> list[Asked]:
        """Questions whose answers include the pieces of every word."""
        if self._masked:
            return [each for pieces in tokens.words for each in self._masking(tokens, pieces)]
        return list(self._continuing(tokens))

    def _masking(self, tokens: Tokens, pieces: range) -> Iterator[Asked]:
        """All pieces are masked together, in the middle of the window. A huge word goes in parts."""
        room = self._window - len(tokens.opening) - len(tokens.closing)
        for part in _parts(pieces, room // 2):
            start = max(min(part.start - (room - len(part)) // 2, len(tokens.ids) - room), 0)
            before = tokens.opening + tokens.ids[start : part.start]
            after = tokens.ids[part.stop : start + room] + tokens.closing
            positions = range(len(before), len(before) + len(part))
            yield _asked(before + [self._marker] * len(part) + after, positions, tokens, part)

    def _continuing(self, tokens: Tokens) -> Iterator[Asked]:
        """Past the first window, each token still follows at least half a window."""
        every, half = range(len(tokens.ids)), self._window // 2
        for part in filter(None, [every[: 2 * half], *_parts(every[2 * half :], half)]):
            ids = [self._marker, *tokens.ids[max(part.start - half, 0) : part.stop - 1]]
            yield _asked(ids, range(len(ids) - len(part), len(ids)), tokens, part)


def _tokens(sentence: Sentence, encoding: Encoding) -> Tokens:
    own = [at for at, sequence in enumerate(encoding.sequence_ids) if sequence is not None]
    first, last = (own[0], own[-1] + 1) if own else (0, 0)
    offsets, ids = encoding.offsets[first:last], encoding.ids
    starts, ends = [start for start, _ in offsets], [end for _, end in offsets]
    words = [range(bisect_right(ends, start), bisect_left(starts, end)) for start, end in sentence.words]
    return Tokens(ids[:first], ids[first:last], ids[last:], words)


def _asked(ids: list[int], positions: range, tokens: Tokens, part: range) -> Asked:
    return Asked(Question(tuple(ids), tuple(positions), tuple(tokens.ids[part.start : part.stop])), part)


def _parts(whole: range, size: int) -> list[range]:
    return [whole[start : start + size] for start in range(0, len(whole), size)]


def _start_token(config: Any) -> int | None:
    """What the first word follows. A model without a start token was trained on texts joined by its end."""
    ids = (getattr(config, name, None) for name in ("bos_token_id", "eos_token_id"))
    return next((id for id in ids if isinstance(id, int)), None)
