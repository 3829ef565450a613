"""Running a masked or a causal language model in torch."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import accumulate, chain, pairwise
from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors import SafetensorError

from scoring.encoders.memory import in_halves, mixed_precision, placed
from scoring.encoders.network import load_pretrained
from scoring.encoders.torch_encoder import as_rows, padded
from scoring.encoders.windows import longest_first, of_one_length
from scoring.errors import Refusal
from scoring.pacing import check_in
from scoring.rsrs.eight_bit import use_layers, write_layers
from scoring.rsrs.questions import Question

_BATCH_TOKENS = {"cpu": 512, "cuda": 8192}
_MASKED_BATCH_TOKENS = {"cpu": 512, "cuda": 32_768}
"""Few of a masked model's tokens get logits, which take most of the memory."""
_LAST_MIXING = {
    **dict.fromkeys(["bert", "camembert", "roberta", "xlm-roberta"], "attention.output.LayerNorm"),
    "distilbert": "sa_layer_norm",
}
"""For the masked models whose layout is known: after the last module of this name, tokens stay apart."""
_NARROWEST_FOR_EIGHT_BITS = 256


class Network:
    def __init__(self, folder: Path, device: str, cores: int) -> None:
        self._model, self.masked = _load(folder)
        placed(self._model, device)
        self.config = self._model.config
        self._device, self._streams = device, 1 if device == "cuda" else cores
        self._wanted = threading.local()
        self._known = self.masked and self.config.model_type in _LAST_MIXING
        # A GPU wants few batches, but some masked models let padding change the tokens before it.
        self._pads = device == "cuda" and (self._known or not self.masked)
        head = self._model.get_output_embeddings()
        if device == "cuda":
            head.forward = partial(_in_full_precision, head.forward)
        if self._known:
            last = _LAST_MIXING[self.config.model_type]
            modules = [module for name, module in self._model.named_modules() if name.endswith(last)]
            modules[-1].register_forward_hook(lambda module, inputs, states: self._keep_wanted(states))
        else:
            head.register_forward_pre_hook(lambda module, inputs: self._keep_wanted(inputs[0]))

    def _keep_wanted(self, states: torch.Tensor) -> torch.Tensor:
        """From here on the model works only on the positions that were asked about."""
        return states[self._wanted.places][None]

    @property
    def suits_eight_bits(self) -> bool:
        """Whether they pay, and are known to keep the losses."""
        return self._device == "cpu" and self._known and self.config.hidden_size >= _NARROWEST_FOR_EIGHT_BITS

    def write_eight_bits(self, sample: Sequence[Question], folder: Path) -> None:
        with self._pool() as pool:  # On one thread, the rounding is the same whichever process does it.
            pool.submit(write_layers, self._model, lambda: self._run(sample), folder).result()

    def use_eight_bits(self, folder: Path) -> None:
        use_layers(self._model, folder)

    def losses(self, questions: Sequence[Question]) -> dict[Question, list[float]]:
        """The negative log probability of each answer."""
        batches = self._batches(list(dict.fromkeys(questions)))
        found: dict[Question, list[float]] = {}
        with self._pool() as pool:
            for halves in pool.map(lambda batch: in_halves(self._run, batch), batches):
                found.update(chain.from_iterable(halves))
                check_in()
        return found

    def _batches(self, questions: list[Question]) -> list[list[Question]]:
        tokens = (_MASKED_BATCH_TOKENS if self._known else _BATCH_TOKENS)[self._device]
        lengths = [len(question.ids) for question in questions]
        batches = (longest_first if self._pads else of_one_length)(lengths, tokens)
        return [[questions[index] for index in batch] for batch in batches]

    @contextmanager
    def _pool(self) -> Iterator[ThreadPoolExecutor]:
        """Each core runs its own batches."""
        threads = torch.get_num_threads()
        pool = ThreadPoolExecutor(self._streams, initializer=torch.set_num_threads, initargs=(1,))
        try:
            yield pool
        finally:
            pool.shutdown(cancel_futures=True)
            torch.set_num_threads(threads)  # Later threads would take over the pool's setting.

    def _run(self, batch: Sequence[Question]) -> list[tuple[Question, list[float]]]:
        rows = [row for row, question in enumerate(batch) for _ in question.positions]
        positions = [at for question in batch for at in question.positions]
        answers = [id for question in batch for id in question.answers]
        *places, truth = torch.tensor([rows, positions, answers], device=self._device)
        self._wanted.places = tuple(places)
        ids, mask = padded(as_rows([question.ids for question in batch]), self._model)
        with torch.inference_mode(), mixed_precision(self._device):
            # A causal model cannot see the padding after a row.
            logits = self._model(input_ids=ids, **{"attention_mask": mask} if self._known else {}).logits
            if logits.shape[:2] != (1, len(rows)):  # Some heads read their last layer's weights directly.
                logits = self._keep_wanted(logits)
            losses = torch.nn.functional.cross_entropy(logits[0].float(), truth, reduction="none")
        found, ends = losses.tolist(), accumulate((len(question.answers) for question in batch), initial=0)
        return [
            (question, found[start:end]) for question, (start, end) in zip(batch, pairwise(ends), strict=True)
        ]


def _in_full_precision(layer: Callable[[torch.Tensor], torch.Tensor], states: torch.Tensor) -> torch.Tensor:
    """For the logits. GPT-2's lie near -100, where half precision has steps of 0.06."""
    with torch.autocast("cuda", enabled=False):
        return layer(states.float())


def _load(folder: Path) -> tuple[Any, bool]:
    """The model, and whether it is a masked one."""
    remedy = "Use a masked language model such as FacebookAI/xlm-roberta-base, or a causal one such as GPT-2."
    try:
        config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
        if config.is_encoder_decoder:
            raise Refusal(f"The model in {folder} is an encoder-decoder, which RSRS cannot use. {remedy}")
        config.use_cache = False
        is_decoder = getattr(config, "is_decoder", False)
        masked = type(config) in transformers.MODEL_FOR_MASKED_LM_MAPPING and not is_decoder
        loader = transformers.AutoModelForMaskedLM if masked else transformers.AutoModelForCausalLM
        model, report = load_pretrained(loader, folder, config=config, output_loading_info=True)
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        cause = str(error).splitlines()[0]
        raise Refusal(f"Cannot load {folder} as a language model: {cause} {remedy}") from None
    if report["missing_keys"]:  # They would be filled with random numbers.
        raise Refusal(f"The model in {folder} has no weights for predicting words. {remedy}")
    return model.eval().requires_grad_(False), masked
