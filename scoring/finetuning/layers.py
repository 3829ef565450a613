"""An encoder cut in two: a frozen trunk that all folds share, and a tower on it for each fold."""

import copy
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import nn

from scoring.encoders.memory import mixed_precision, needing_room, placed
from scoring.encoders.network import load_first_layers, token_mean
from scoring.encoders.torch_encoder import as_rows, in_batches, padded
from scoring.encoders.windows import Window
from scoring.errors import Refusal
from scoring.finetuning.settings import Recipe


class Trunk:
    """The frozen layers. With none, a tower reads the token ids itself."""

    def __init__(self, folder: Path, layers: int, device: str) -> None:
        self._model = placed(load_first_layers(folder, layers), device) if layers else None
        self._device = device

    def __call__(self, windows: Sequence[Window]) -> list[torch.Tensor]:
        ids = list(as_rows(windows))
        return ids if self._model is None else in_batches(self._run, ids, self._device)

    def _run(self, windows: Sequence[torch.Tensor]) -> list[torch.Tensor]:
        assert self._model is not None
        ids, mask = padded(windows, self._model)
        with mixed_precision(self._device):
            states = self._model(input_ids=ids, attention_mask=mask).last_hidden_state.half().cpu()
        return [row[: len(window)] for row, window in zip(states, windows, strict=True)]


class Tower(nn.Module):
    """The layers above the trunk. Only its tuned weights require a gradient."""

    def __init__(self, folder: Path, depth: int, recipe: Recipe, device: str) -> None:
        super().__init__()
        self.model = load_first_layers(folder, depth).requires_grad_(not recipe.rank)
        self._frozen, self._merge, self._device = recipe.frozen, recipe.merge, device
        if getattr(self.model, "pooler", None):
            self.model.pooler = None
        if recipe.frozen:
            del self._layers(depth)[: recipe.frozen]
            self.model.embeddings = _Given()
        self.stack = tuple(self._layers(depth - recipe.frozen))
        for module in [each for layer in self.stack for each in layer.modules()] if recipe.rank else ():
            for name, child in list(module.named_children()):
                if isinstance(child, nn.Linear):
                    setattr(module, name, _Adapted(child, recipe.rank))
        placed(self, device).eval()

    def _layers(self, count: int) -> nn.ModuleList:
        for module in self.model.modules():
            if isinstance(module, nn.ModuleList) and len(module) == count:
                return module
        raise Refusal("This encoder has no stack of layers to tune. Use a BERT-like one.")

    def tuned(self) -> dict[str, nn.Parameter]:
        return {name: weight for name, weight in self.model.named_parameters() if weight.requires_grad}

    def tuned_by_layer(self) -> list[tuple[nn.Parameter, int]]:
        """Each tuned weight with its layer's number in the whole encoder. Embeddings count as the first."""
        layer_of = {
            weight: number
            for number, layer in enumerate(self.stack, self._frozen)
            for weight in layer.parameters()
        }
        return [(weight, layer_of.get(weight, 0)) for weight in self.tuned().values()]

    def draw_adapters(self, seed: Sequence[int]) -> None:
        chance = np.random.default_rng(seed)
        for module in self.modules():
            if isinstance(module, _Adapted):
                reach = module.frozen.in_features**-0.5
                module.down.data.copy_(torch.from_numpy(chance.uniform(-reach, reach, module.down.shape)))

    @needing_room("for a copy of this model for each fold")
    def fresh_copy(self) -> Tower:
        """A tower that shares this one's untuned weights."""
        return copy.deepcopy(self, {id(each): each for each in self.parameters() if not each.requires_grad})

    def holding(self, weights: dict[str, torch.Tensor]) -> Tower:
        for name, weight in self.tuned().items():
            weight.data.copy_(weights[name])
        return self

    def forward(self, rows: Sequence[torch.Tensor], offset: int = 0) -> torch.Tensor:
        """The mean token vector of each of the trunk's rows."""
        if rows[0].is_floating_point():
            inputs, mask = padded(
                [merge_tokens(row.float(), self._merge, offset) for row in rows], self.model
            )
            given = {"inputs_embeds": inputs}
        else:
            inputs, mask = padded(rows, self.model)
            given = {"input_ids": inputs}
        with mixed_precision(self._device):
            return token_mean(self.model(**given, attention_mask=mask).last_hidden_state, mask)

    def embed(self, rows: Sequence[torch.Tensor]) -> torch.Tensor:
        return torch.stack(in_batches(lambda batch: self(batch).cpu().unbind(), rows, self._device))


def merge_tokens(states: torch.Tensor, size: int, offset: int) -> torch.Tensor:
    """Average each run of `size` tokens, the first run being `offset` shorter. The opening token stays."""
    if size == 1:
        return states
    runs = (torch.arange(-1, len(states) - 1) + offset) // size + 1
    runs[0] = 0
    sums = states.new_zeros(int(runs[-1]) + 1, states.shape[1]).index_add_(0, runs, states)
    return sums / torch.bincount(runs)[:, None]


class _Given(nn.Module):
    """Stands in for the embedding layer, so that the trunk's output goes straight to the next layer."""

    def forward(self, input_ids: None, inputs_embeds: torch.Tensor, *_: object, **__: object) -> torch.Tensor:
        return inputs_embeds


class _Adapted(nn.Module):
    """A frozen linear layer plus a low-rank one that starts at zero (Hu et al. 2021)."""

    def __init__(self, frozen: nn.Linear, rank: int) -> None:
        super().__init__()
        self.frozen = frozen
        self.down = nn.Parameter(torch.zeros(rank, frozen.in_features))
        self.up = nn.Parameter(torch.zeros(frozen.out_features, rank))

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        rows = inputs.flatten(0, -2)
        outputs = torch.addmm(self.frozen(rows), rows @ self.down.T, self.up.T)
        return outputs.unflatten(0, inputs.shape[:-1])
