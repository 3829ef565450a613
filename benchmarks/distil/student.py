"""Narrowing an encoder's first layers, and training them on a teacher's token vectors."""

import random
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate, groupby

import numpy as np
import torch
from scipy.stats import ortho_group
from torch.nn.functional import mse_loss

from scoring.encoders.network import Network
from scoring.encoders.windows import Window

NEURONS = 1024
"""Of each feed-forward block. MiniLM has 1,536."""
RATE = 1e-3
TOKEN_WEIGHT = 0.1
"""How much single tokens count beside a sentence's mean. They keep the student from learning it by rote."""
_BATCH_TOKENS = 768
_WARM_UP = 0.03

Batch = tuple[torch.Tensor, torch.Tensor]
"""Token ids, and the teacher's vector for each."""


@dataclass(frozen=True)
class Lessons:
    windows: list[Window]
    targets: np.ndarray

    def batches(self, chosen: range, rng: random.Random) -> list[list[int]]:
        """Shuffled, and each of one length, so that nothing is padded."""

        def length(index: int) -> int:
            return len(self.windows[index])

        batches = []
        for tokens, group in groupby(sorted(rng.sample(chosen, len(chosen)), key=length), length):
            alike = list(group)
            count = -(-len(alike) // min(max(_BATCH_TOKENS // tokens, 1), 48))
            batches += [alike[first::count] for first in range(count)]
        return rng.sample(batches, len(batches))

    def tensors(self, batches: list[list[int]]) -> Iterator[Batch]:
        starts = [0, *accumulate(map(len, self.windows))]
        for batch in batches:
            targets = np.stack([self.targets[starts[index] : starts[index + 1]] for index in batch])
            yield torch.tensor([self.windows[index] for index in batch]), torch.from_numpy(targets).float()


@torch.no_grad()
def narrow(network: Network, sample: list[Batch], neurons: int = NEURONS) -> None:
    """Keep the neurons that move a block's output most, and refit them to stand in for the others."""
    for layer in network.model.encoder.layer:
        seen: list[torch.Tensor] = []
        with layer.intermediate.register_forward_hook(lambda _, __, out, seen=seen: seen.append(out)):
            for ids, _ in sample:
                network.states(input_ids=ids)
        active = torch.cat([each.flatten(0, 1) for each in seen])
        up, down = layer.intermediate.dense, layer.output.dense
        kept = (active.std(0) * down.weight.norm(dim=0)).topk(neurons).indices
        down.weight, down.bias = _least_squares(active[:, kept], down(active))
        up.weight, up.bias = torch.nn.Parameter(up.weight[kept]), torch.nn.Parameter(up.bias[kept])


@torch.no_grad()
def project(network: Network, sample: list[Batch]) -> None:
    """Start the projection at the best that the untrained layers allow."""
    network.projection = torch.nn.Linear(1, 1)
    means = torch.cat([network.states(input_ids=ids).mean(1) for ids, _ in sample])
    wanted = torch.cat([targets.mean(1) for _, targets in sample])
    network.projection.weight, network.projection.bias = _least_squares(means, wanted)


def train(network: Network, batches: Iterable[Batch], steps: int, rate: float = RATE) -> Iterator[int]:
    """Yields after each step."""
    network.model.embeddings.requires_grad_(False)
    optimiser = torch.optim.AdamW(
        _trained(network).values(), rate, (0.9, 0.98), weight_decay=0.01, fused=True
    )
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / (_WARM_UP * steps), 1 - step / steps)
    )
    for step, (ids, targets) in enumerate(batches, 1):
        errors = network.projection(network.states(input_ids=ids)) - targets
        loss = errors.mean(1).square().mean() + TOKEN_WEIGHT * errors.square().mean()
        # Every token counts alike, also in the small batches of rare lengths.
        (loss * ids.numel() / _BATCH_TOKENS).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
        yield step


@torch.no_grad()
def unexplained(network: Network, batches: list[Batch]) -> float:
    """The share of the variance of the teacher's sentence vectors that the student misses."""
    wanted = torch.cat([targets.mean(1) for _, targets in batches])
    given = torch.cat([network(input_ids=ids) for ids, _ in batches])
    return float(mse_loss(given, wanted) / wanted.var(0).mean())


def weights(network: Network) -> dict[str, np.ndarray]:
    """The axes are mixed, because a head standardises each and would so blow up the least telling ones."""
    arrays = {name: weight.detach().numpy() for name, weight in _trained(network).items()}
    width = len(arrays["projection.bias"])
    rotation = ortho_group.rvs(width, random_state=0).astype(np.float32)
    return arrays | {name: rotation @ arrays[name] for name in ("projection.weight", "projection.bias")}


def _trained(network: Network) -> dict[str, torch.Tensor]:
    own = ("model.encoder.", "projection.")
    return {name: weight for name, weight in network.named_parameters() if name.startswith(own)}


def _least_squares(given: torch.Tensor, wanted: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    centred = given - given.mean(0)
    gram = centred.T @ centred
    gram += torch.eye(len(gram)) * gram.diagonal().mean() * 0.01
    weight = torch.linalg.solve(gram, centred.T @ wanted).T.contiguous()
    return torch.nn.Parameter(weight), torch.nn.Parameter(wanted.mean(0) - weight @ given.mean(0))
