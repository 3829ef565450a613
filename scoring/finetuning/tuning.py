"""Fine-tuning one fold's tower, with the optimiser and schedule of the RoBERTa-SVM paper."""

import math
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch import nn

from scoring.encoders.memory import in_halves, needing_room
from scoring.errors import Refusal
from scoring.finetuning.layers import Tower
from scoring.finetuning.settings import Recipe
from scoring.finetuning.workspace import Tensors, Workspace
from scoring.runtime import Progress

BETAS = (0.9, 0.99)
WEIGHT_DECAY = 0.01
RATE_FACTORS = (1, 2.5, 5)
"""For the lowest, middle and highest third of the encoder's layers."""
WARM_UP_STEPS = 50
HEAD_DROPOUT = 0.2
HEAD_RATE = 1e-3
CHECKPOINT_SECONDS = 60
_SAMPLE = 400
_FIRST_LOSS_SCALE = 1024
"""With torch's 65,536 the first steps overflow and are skipped, and a small dataset has few others."""


@dataclass(frozen=True)
class Lessons:
    """What one fold learns from. Each field has an entry for each text."""

    rows: Sequence[Sequence[torch.Tensor]]
    """The trunk's row for each of the text's windows."""
    labels: np.ndarray
    weights: np.ndarray


class Tuner:
    """All chance comes from the seed and the step's number, so a resumed run ends as an unbroken one does."""

    def __init__(self, tower: Tower, lessons: Lessons, recipe: Recipe, seed: Sequence[int]) -> None:
        self._tower, self._lessons, self._recipe, self._seed = tower, lessons, recipe, seed
        device = tower.model.device
        # The head sees centred vectors and standard labels, so one rate suits any encoder and scale.
        chosen = np.random.default_rng(seed).permutation(len(lessons.rows))[:_SAMPLE].tolist()
        sample = tower.embed([lessons.rows[index][0] for index in chosen]).to(device)
        self._centre, self._spread = sample.mean(0), sample.var(0).mean().sqrt() + 1e-6
        self._mean, self._deviation = float(lessons.labels.mean()), float(lessons.labels.std()) or 1
        labels = sample.new_tensor((lessons.labels[chosen] - self._mean) / self._deviation)
        self._head = nn.Parameter(_first_head((sample - self._centre) / self._spread, labels))
        self._weights = {**tower.tuned(), "head": self._head}
        by_factor = defaultdict(list)
        for weight, layer in tower.tuned_by_layer():
            by_factor[rate_factor(layer, recipe.frozen + len(tower.stack))].append(weight)
        groups = [{"params": own, "peak": recipe.rate * factor} for factor, own in by_factor.items()]
        groups.append({"params": [self._head], "peak": HEAD_RATE})
        self._optimiser = torch.optim.AdamW(groups, betas=BETAS, weight_decay=WEIGHT_DECAY, fused=True)
        self._scaler = torch.amp.GradScaler(device.type, _FIRST_LOSS_SCALE, enabled=device.type == "cuda")

    @needing_room("to tune this model")
    def run(self, workspace: Workspace, name: str, progress: Progress) -> torch.Tensor:
        """Tune the tower in place, and return the head: a coefficient for each dimension, then a constant."""
        batches = [batch for epoch in range(self._recipe.epochs) for batch in self._batches(epoch)]
        saved_at = time.monotonic()
        self._tower.train(not self._recipe.rank)  # Adapters are too small to need the encoder's dropout.
        for step in range(self._resume(workspace.read(name)), len(batches)):
            self._step(batches[step], step, schedule(step, len(batches)))
            if time.monotonic() - saved_at >= CHECKPOINT_SECONDS:
                workspace.write(name, self._checkpoint(step + 1))
                saved_at = time.monotonic()
            progress((step + 1) / len(batches))
        self._tower.eval()
        if not all(weight.isfinite().all() for weight in self._weights.values()):
            raise Refusal("Fine-tuning diverged. Lower the setting rate.")
        slopes = self._head.detach()[:-1] / self._spread
        head = self._deviation * torch.cat([slopes, self._head.detach()[-1:] - slopes @ self._centre])
        head[-1] += self._mean
        return head

    def _batches(self, epoch: int) -> list[np.ndarray]:
        """Texts of like length go together, since padding costs as much as text."""
        chance = np.random.default_rng([*self._seed, 0, epoch])
        lengths = np.array([len(windows[0]) for windows in self._lessons.rows])
        order = np.argsort(lengths * chance.uniform(0.9, 1.1, len(lengths)))
        batches = np.array_split(order, math.ceil(len(order) / self._recipe.batch))
        return [batches[index] for index in chance.permutation(len(batches))]

    def _step(self, batch: np.ndarray, step: int, share_of_peak: float) -> None:
        chance = np.random.default_rng([*self._seed, 1, step])
        torch.manual_seed(int(chance.integers(2**63)))
        texts = [(index, self._one_window(index, chance)) for index in batch]
        gradients = partial(self._gradients, int(chance.integers(self._recipe.merge)), len(batch))
        for weight, parts in zip(
            self._weights.values(), zip(*in_halves(gradients, texts), strict=True), strict=True
        ):
            weight.grad = sum(parts[1:], parts[0])
        for group in self._optimiser.param_groups:
            group["lr"] = group["peak"] * share_of_peak
        self._scaler.unscale_(self._optimiser)
        nn.utils.clip_grad_norm_(self._weights.values(), 1)
        self._scaler.step(self._optimiser)
        self._scaler.update()
        self._optimiser.zero_grad()

    def _one_window(self, index: int, chance: np.random.Generator) -> torch.Tensor:
        """A step reads one window of a long text, so that its memory has a bound."""
        windows = self._lessons.rows[index]
        lengths = np.array([len(window) for window in windows])
        return windows[chance.choice(len(windows), p=lengths / lengths.sum())]

    def _gradients(
        self, offset: int, batch: int, texts: Sequence[tuple[int, torch.Tensor]]
    ) -> list[torch.Tensor]:
        """For part of a batch. They are returned, so that an attempt short of memory leaves none."""
        indices = [index for index, _ in texts]
        vectors = (self._tower([row for _, row in texts], offset) - self._centre) / self._spread
        scores = nn.functional.dropout(vectors, HEAD_DROPOUT) @ self._head[:-1] + self._head[-1]
        labels = scores.new_tensor((self._lessons.labels[indices] - self._mean) / self._deviation)
        weights = scores.new_tensor(self._lessons.weights[indices] / self._lessons.weights.mean())
        loss = self._scaler.scale((weights * (scores - labels) ** 2).sum() / batch)
        return list(torch.autograd.grad(loss, list(self._weights.values()), materialize_grads=True))

    def _checkpoint(self, steps: int) -> Tensors:
        moments = {
            f"{key}:{name}": value
            for name, weight in self._weights.items()
            for key, value in self._optimiser.state[weight].items()
        }
        return {"steps": torch.tensor(steps), **self._weights, **moments}

    def _resume(self, checkpoint: Tensors | None) -> int:
        if checkpoint is None:
            return 0
        for name, weight in self._weights.items():
            weight.data.copy_(checkpoint[name])
            self._optimiser.state[weight] = {
                key.partition(":")[0]: value.to(weight.device, copy=True)
                for key, value in checkpoint.items()
                if key.endswith(f":{name}")
            }
        return int(checkpoint["steps"])


def _first_head(vectors: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    """The best head under dropout before any tuning, which a small dataset has too few steps to reach."""
    products = vectors.T @ vectors
    penalty = (products.diagonal() * HEAD_DROPOUT / (1 - HEAD_DROPOUT) + 1).diag()
    return torch.cat([torch.linalg.solve(products + penalty, vectors.T @ labels), labels.mean()[None]])


def rate_factor(layer: int, depth: int) -> float:
    return RATE_FACTORS[len(RATE_FACTORS) * layer // depth]


def schedule(step: int, steps: int) -> float:
    """The share of the peak rate: a straight rise, which a short run cuts short, and then half a cosine."""
    warm_up = min(WARM_UP_STEPS, steps // 5)
    if step < warm_up:
        return (step + 1) / warm_up
    return (1 + math.cos(math.pi * (step - warm_up) / (steps - warm_up))) / 2
