"""Running an encoder in torch, as a GPU does."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch
from torch.nn.utils.rnn import pad_sequence

from scoring.encoders.base import Encoder
from scoring.encoders.memory import in_halves
from scoring.encoders.network import load_network
from scoring.encoders.source import EncoderSpec
from scoring.encoders.windows import Window, longest_first

# A CPU is fastest while a batch's activations stay in its cache.
_BATCH_TOKENS = {"cpu": 512, "cuda": 32_768}

Output = TypeVar("Output")


def in_batches(
    run: Callable[[Sequence[torch.Tensor]], Sequence[Output]], rows: Sequence[torch.Tensor], device: str
) -> list[Output]:
    """What `run` gives for each row, in order. It gets rows of like length, as many as suit the device."""
    outputs: dict[int, Output] = {}
    for batch in longest_first([len(row) for row in rows], _BATCH_TOKENS[device]):
        with torch.no_grad():
            parts = in_halves(run, [rows[index] for index in batch])
        outputs.update(zip(batch, (output for part in parts for output in part), strict=True))
    return [outputs[index] for index in range(len(rows))]


def padded(rows: Sequence[torch.Tensor], model: torch.nn.Module) -> tuple[torch.Tensor, torch.Tensor]:
    """Token ids or vectors as one tensor on the model's device, and a mask that is 0 on the padding."""
    filler = 0 if rows[0].is_floating_point() else model.config.pad_token_id or 0
    mask = pad_sequence([torch.ones(len(row), dtype=torch.long) for row in rows], batch_first=True)
    return pad_sequence(rows, batch_first=True, padding_value=filler).to(model.device), mask.to(model.device)


class TorchEncoder(Encoder):
    def __init__(self, folder: Path, spec: EncoderSpec, device: str) -> None:
        super().__init__(folder)
        self.backend = f"{device}-fp32"
        self._network = load_network(folder, spec).to(device)
        self._device = device

    def _means(self, windows: list[Window]) -> np.ndarray:
        return np.stack(in_batches(self._run, list(map(torch.tensor, windows)), self._device))

    def _run(self, windows: Sequence[torch.Tensor]) -> list[np.ndarray]:
        ids, mask = padded(windows, self._network.model)
        return list(self._network(input_ids=ids, attention_mask=mask).cpu().numpy())
