"""A causal language model on this machine. It writes nothing: the level is read from its next token."""

import copy
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache, partial
from itertools import takewhile
from pathlib import Path
from typing import Any

import numpy as np
import regex
import torch
import transformers
from tokenizers import Tokenizer

from scoring.encoders.backends import choose_device
from scoring.encoders.memory import BACKENDS, in_halves, mixed_precision, placed
from scoring.encoders.network import load_pretrained
from scoring.encoders.source import EncoderSpec, find_encoder
from scoring.errors import Refusal
from scoring.levels import LEVELS
from scoring.pacing import check_in
from scoring.prompting.wording import SLOT, Messages
from scoring.runtime import Runtime

_BATCH_TOKENS = {"cpu": 256, "cuda": 4096}
_BATCH_TEXTS = 32
"""Each has a copy of the demonstrations' keys and values."""
_FEWEST_FREE_TOKENS = 64
_KEPT_PREFIXES = 6


class LocalModel:
    def __init__(self, spec: EncoderSpec, runtime: Runtime) -> None:
        folder = find_encoder(spec, runtime)
        self._spec = spec
        self._device = choose_device(runtime)
        self.backend = BACKENDS[self._device]
        self._model = _load(spec.id, folder, self._device)
        self._context = getattr(self._model.config.get_text_config(), "max_position_embeddings", 4096)
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        marks = [each.content for each in self._tokenizer.get_added_tokens_decoder().values() if each.special]
        self._marks = regex.compile(r"\L<marks>", marks=[SLOT, *marks])
        self._read_prefix = lru_cache(_KEPT_PREFIXES)(self._keys_and_values)
        torch.set_num_threads(runtime.cores)

    def prompt_for(self, messages: Messages) -> str:
        """The conversation in the model's chat format, if it has one, up to the digit of the reply."""
        with _loading(self._spec.id):
            tokenizer = transformers.AutoTokenizer.from_pretrained(
                self._spec.id, revision=self._spec.revision, trust_remote_code=False
            )
        messages = [
            {**each, "content": SLOT.join(map(self._as_text, each["content"].split(SLOT)))}
            for each in messages
        ]
        if tokenizer.chat_template:
            chat = tokenizer.apply_chat_template(
                messages, tokenize=False, add_generation_prompt=True, enable_thinking=False
            )
        else:
            turns = (each["content"] + ("\n" if each["role"] == "user" else "\n\n") for each in messages)
            chat = (tokenizer.bos_token or "") + "".join(turns)
        return f"{chat}Level:"

    def levels(self, prompt: str, texts: Sequence[str]) -> np.ndarray:
        """The mean of the six levels, weighted by the probabilities of their digits."""
        before, after = prompt.split(SLOT)
        # Cut where no token can span the cut: the last word before the slot is read again with each text.
        prefix = tuple(_shared([self._encode(before.rstrip()), self._encode(f"{before}A")])[:-1])
        ending, digits = self._ending(after)
        room = self._context - len(prefix) - len(ending)
        if room < _FEWEST_FREE_TOKENS:
            raise Refusal(
                f"The demonstrations take {len(prefix):,} of the {self._context:,} tokens that "
                f"{self._spec.id} can read, which leaves too few for a text. Use fewer shots."
            )
        rows = [self._encode(before + self._as_text(text))[len(prefix) :][:room] + ending for text in texts]
        levels = np.empty(len(rows))
        for batch in self._batches(rows):
            check_in()
            parts = in_halves(partial(self._run, prefix, digits), [rows[index] for index in batch])
            levels[batch] = np.concatenate(parts)
        return levels

    def _ending(self, after: str) -> tuple[list[int], list[int]]:
        """The tokens between a text and the digit, and each level's token."""
        start = len(self._encode("A"))
        replies = [self._encode(f"A{after} {level}")[start:] for level in range(1, len(LEVELS) + 1)]
        ending = _shared(replies)
        digits = [reply[-1] for reply in replies if len(reply) == len(ending) + 1]
        if len(set(digits)) < len(LEVELS):
            raise Refusal(f"{self._spec.id} has no token for each of the digits 1 to 6. Use another model.")
        return ending, digits

    def _batches(self, rows: list[list[int]]) -> Iterator[list[int]]:
        left = sorted(range(len(rows)), key=lambda index: -len(rows[index]))
        while left:
            count = min(max(_BATCH_TOKENS[self._device] // len(rows[left[0]]), 1), _BATCH_TEXTS)
            yield left[:count]
            left = left[count:]

    def _run(self, prefix: tuple[int, ...], digits: list[int], rows: Sequence[list[int]]) -> np.ndarray:
        # A causal model cannot see the padding after a row, so it needs no mask.
        width = max(map(len, rows))
        ids = torch.tensor([row + [0] * (width - len(row)) for row in rows], device=self._device)
        ends, own_end = ids.new_tensor([len(row) - 1 for row in rows]).unique(return_inverse=True)
        with torch.inference_mode(), mixed_precision(self._device):
            past = copy.deepcopy(self._read_prefix(prefix))
            past.batch_repeat_interleave(len(rows))
            logits = self._model(input_ids=ids, cache=past, logits_to_keep=ends).logits
        shares = logits[range(len(rows)), own_end][:, digits].float().softmax(-1).cpu().numpy()
        return shares @ np.arange(1, len(LEVELS) + 1)

    def _keys_and_values(self, prefix: tuple[int, ...]) -> Any:
        ids = torch.tensor([prefix], device=self._device)
        return self._model(input_ids=ids, use_cache=True, logits_to_keep=1).cache

    def _as_text(self, text: str) -> str:
        """Without the marks that would end a turn or start one."""
        return self._marks.sub(" ", text)

    def _encode(self, text: str) -> list[int]:
        return self._tokenizer.encode(text, add_special_tokens=False).ids


@lru_cache(maxsize=1)
def open_local(spec: EncoderSpec, runtime: Runtime) -> LocalModel:
    """Versions on the same language model share it."""
    return LocalModel(spec, runtime)


def _load(name: str, folder: Path, device: str) -> Any:
    with _loading(name):
        config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
    masked = type(config) in transformers.MODEL_FOR_MASKED_LM_MAPPING
    if masked or config.is_encoder_decoder or type(config) not in transformers.MODEL_FOR_CAUSAL_LM_MAPPING:
        raise Refusal(f"{name} does not continue a text. Name a causal language model, such as a chat model.")
    dtype = torch.float16 if device == "cuda" else torch.float32
    model = load_pretrained(transformers.AutoModelForCausalLM, folder, dtype, config=config)
    return placed(model, device).eval()


@contextmanager
def _loading(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        raise Refusal(f"Cannot load {name}: {cause} Use a model that needs no code of its own.") from None


def _shared(rows: list[list[int]]) -> list[int]:
    """The tokens that all the rows begin with."""
    return [same[0] for same in takewhile(lambda each: len(set(each)) == 1, zip(*rows, strict=False))]
