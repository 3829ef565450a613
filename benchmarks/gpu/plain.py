"""The same work in plain batched transformers. It finds no language, sentences or flags."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from torch.nn.attention import SDPBackend, sdpa_kernel

from scoring.encoders.network import token_mean
from scoring.finetuning.settings import Recipe
from scoring.finetuning.tuning import BETAS, WARM_UP_STEPS, WEIGHT_DECAY
from scoring.rsrs.formula import ranked_score
from scoring.training.examples import Example

BATCH = 64
_WORD = re.compile(r"[^\s.,;:!?\"«»()،؟।]+")

Run = Callable[[list[str]], object]


@dataclass(frozen=True)
class Plain:
    device: str
    expert: bool
    """Whether it sorts by length, runs in mixed precision and avoids cuDNN's attention."""

    def encoders(self, folders: Sequence[tuple[Path, int]]) -> Run:
        """The mean token vector from the first layers of each. Neighbours with one folder tokenise once."""
        models = [
            self._load(each, transformers.AutoModel, num_hidden_layers=depth) for each, depth in folders
        ]
        tokenizers = {folder: _tokenizer(folder) for folder, _ in folders}

        def run(texts: list[str]) -> list[torch.Tensor]:
            means = []
            for batch in self._batches(texts, len):
                given = {folder: self._tokens(own, batch) for folder, own in tokenizers.items()}
                for model, (folder, _) in zip(models, folders, strict=True):
                    states = self._forward(model, **given[folder]).last_hidden_state
                    means.append(token_mean(states, given[folder].attention_mask).cpu())
            return means

        return torch.inference_mode()(run)

    def masked_rsrs(self, folder: Path) -> Run:
        """A copy of the sentence for each word, with that word's pieces masked."""
        model, tokenizer = self._load(folder, transformers.AutoModelForMaskedLM), _tokenizer(folder)

        def run(texts: list[str]) -> list[float]:
            tokens = tokenizer(texts, truncation=True, return_offsets_mapping=True)
            words = list(map(_pieces, texts, tokens.offset_mapping, strict=True))
            copies = [(text, pieces) for text, own in enumerate(words) for pieces in own]
            losses: list[list[float]] = [[] for _ in texts]
            for batch in self._batches(copies, lambda copy: len(tokens.input_ids[copy[0]])):
                given = tokenizer.pad({"input_ids": [tokens.input_ids[text] for text, _ in batch]})
                hidden = np.zeros(np.shape(given.input_ids), dtype=bool)
                for row, (_, pieces) in zip(hidden, batch, strict=True):
                    row[pieces] = True
                ids, mask, where = (
                    torch.from_numpy(np.array(each)).to(self.device)
                    for each in (given.input_ids, given.attention_mask, hidden)
                )
                logits = self._forward(model, ids.masked_fill(where, tokenizer.mask_token_id), mask).logits
                found = torch.zeros(ids.shape, device=self.device)
                found[where] = _losses(logits[where], ids[where])
                for (text, _), loss in zip(batch, found.sum(1).tolist(), strict=True):
                    losses[text].append(loss)
            return list(map(_rsrs, losses))

        return torch.inference_mode()(run)

    def causal_rsrs(self, folder: Path) -> Run:
        model, tokenizer = self._load(folder, transformers.AutoModelForCausalLM), _tokenizer(folder)

        def run(texts: list[str]) -> list[float]:
            scores = []
            for batch in self._batches(texts, len):
                given = self._tokens(tokenizer, batch)
                ids = given.input_ids
                before = torch.nn.functional.pad(ids[:, :-1], (1, 0), value=tokenizer.bos_token_id)
                logits = self._forward(model, before, use_cache=False).logits
                found = _losses(logits.flatten(0, 1), ids.flatten()).view(ids.shape).cpu().numpy()
                for text, encoding, own in zip(batch, given.encodings, found, strict=True):
                    scores.append(_rsrs([own[pieces].sum() for pieces in _pieces(text, encoding.offsets)]))
            return scores

        return torch.inference_mode()(run)

    def finetune(self, folder: Path, examples: list[Example], recipe: Recipe, folds: int, out: Path) -> None:
        """Each fold is tuned, predicts the texts that it did not see, and is saved."""
        tokenizer, chance = _tokenizer(folder), np.random.default_rng(0)
        for fold in range(folds):
            model = self._load(folder, transformers.AutoModelForSequenceClassification, num_labels=1).train()
            seen = [each for number, each in enumerate(examples) if number % folds != fold]
            batches = [
                batch
                for _ in range(recipe.epochs)
                for batch in self._batches(
                    chance.permutation(seen), lambda each: len(each.text), recipe.batch
                )
            ]
            optimiser = torch.optim.AdamW(
                model.parameters(), recipe.rate, BETAS, weight_decay=WEIGHT_DECAY, fused=True
            )
            rates = transformers.get_cosine_schedule_with_warmup(optimiser, WARM_UP_STEPS, len(batches))
            scaler = torch.amp.GradScaler(self.device, enabled=self.expert)
            for step in chance.permutation(len(batches)):
                given = self._tokens(tokenizer, [each.text for each in batches[step]])
                labels = torch.tensor([each.label for each in batches[step]], device=self.device)
                scaler.scale(self._forward(model, **given, labels=labels).loss).backward()
                scaler.unscale_(optimiser)
                torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
                scaler.step(optimiser)
                scaler.update()
                rates.step()
                optimiser.zero_grad()
            with torch.inference_mode():
                for batch in self._batches([each.text for each in examples[fold::folds]], len):
                    self._forward(model.eval(), **self._tokens(tokenizer, batch)).logits.cpu()
            model.save_pretrained(out / str(fold))

    def _load(self, folder: Path, loader: Any, **options: Any) -> Any:
        return loader.from_pretrained(folder, use_kernels=False, **options).to(self.device).eval()

    def _tokens(self, tokenizer: Any, texts: list[str]) -> Any:
        return tokenizer(texts, padding=True, truncation=True, return_tensors="pt").to(self.device)

    def _forward(self, model: Any, *inputs: Any, **named: Any) -> Any:
        if not self.expert:
            return model(*inputs, **named)
        kernels = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
        with torch.autocast(self.device, torch.float16), sdpa_kernel(kernels):
            return model(*inputs, **named)

    def _batches(self, items: Any, length: Callable[[Any], int], size: int = BATCH) -> Iterator[list[Any]]:
        ordered = sorted(items, key=length) if self.expert else list(items)
        return (ordered[start : start + size] for start in range(0, len(ordered), size))


def _tokenizer(folder: Path) -> Any:
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder, model_max_length=512)
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    return tokenizer


def _pieces(text: str, offsets: list[tuple[int, int]]) -> list[list[int]]:
    """For each word, the tokens that overlap it."""
    spans = (word.span() for word in _WORD.finditer(text))
    return [[at for at, (left, right) in enumerate(offsets) if left < b and right > a] for a, b in spans]


def _losses(logits: torch.Tensor, answers: torch.Tensor) -> torch.Tensor:
    return torch.nn.functional.cross_entropy(logits.float(), answers, reduction="none")


def _rsrs(losses: list[float]) -> float:
    return ranked_score(np.array(losses or [0]), np.zeros(len(losses) or 1, dtype=bool))
