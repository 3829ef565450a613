"""Running an encoder in torch, as a GPU does."""

from collections.abc import Callable, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
import torch
from torch.nn.utils.rnn import pad_sequence

from scoring.encoders.base import Encoder
from scoring.encoders.memory import BACKENDS, in_halves, mixed_precision, placed
from scoring.encoders.network import load_network
from scoring.encoders.source import EncoderSpec
from scoring.encoders.windows import Window, longest_first

# A CPU is fastest while a batch's activations stay in its cache.
_BATCH_TOKENS = {"cpu": 512, "cuda": 32_768}


def in_batches[Output](
    run: Callable[[Sequence[torch.Tensor]], Sequence[Output]], rows: Sequence[torch.Tensor], device: str
) -> list[Output]:
    """What `run` gives for each row, in order. It gets rows of like length, as many as suit the device."""
    outputs: dict[int, Output] = {}
    for batch in longest_first([len(row) for row in rows], _BATCH_TOKENS[device]):
        with torch.no_grad():
            parts = in_halves(run, [rows[index] for index in batch])
        outputs.update(zip(batch, (output for part in parts for output in part), strict=True))
    return [outputs[index] for index in range(len(rows))]


def as_rows(windows: Sequence[Sequence[int]]) -> Sequence[torch.Tensor]:
    return torch.from_numpy(np.fromiter(chain(*windows), np.int64)).split(list(map(len, windows)))


def padded(rows: Sequence[torch.Tensor], model: torch.nn.Module) -> tuple[torch.Tensor, torch.Tensor]:
    """Token ids or vectors as one tensor on the model's device, and a mask that is 0 on the padding."""
    filler = 0 if rows[0].is_floating_point() else model.config.pad_token_id or 0
    inputs = pad_sequence(rows, batch_first=True, padding_value=filler)
    mask = np.arange(inputs.shape[1]) < np.array([row.shape[:1] for row in rows])
    return inputs.to(model.device), torch.from_numpy(mask).to(model.device, torch.long)


class TorchEncoder(Encoder):
    def __init__(self, folder: Path, spec: EncoderSpec, device: str) -> None:
        super().__init__(folder)
        self.backend = BACKENDS[device]
        self._network = placed(load_network(folder, spec), device)
        self._device = device

    def _means(self, windows: list[Window]) -> np.ndarray:
        return np.stack(in_batches(self._run, as_rows(windows), self._device))

    def _run(self, windows: Sequence[torch.Tensor]) -> list[np.ndarray]:
        ids, mask = padded(windows, self._network.model)
        with mixed_precision(self._device):
            return list(self._network(input_ids=ids, attention_mask=mask).float().cpu().numpy())
