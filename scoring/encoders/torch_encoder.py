"""Running an encoder in torch: on a GPU, and as the source of the ONNX export."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch
import transformers
from torch.nn.utils.rnn import pad_sequence

from scoring.encoders.base import Encoder
from scoring.encoders.memory import in_halves
from scoring.encoders.windows import Window, longest_first

# A CPU is fastest while a batch's activations stay in its cache.
_BATCH_TOKENS = {"cpu": 512, "cuda": 32_768}

Output = TypeVar("Output")


def load_first_layers(folder: Path, layers: int, attention: str | None = None) -> torch.nn.Module:
    # The layers that are left out would each be reported as an unused weight.
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    return transformers.AutoModel.from_pretrained(
        folder,
        num_hidden_layers=layers,
        attn_implementation=attention,
        dtype=torch.float32,
        use_safetensors=True,
        trust_remote_code=False,
    ).eval()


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


def token_mean(states: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    return (states.float() * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)


def pooled_states(model: torch.nn.Module, pooled: int, **inputs: torch.Tensor) -> torch.Tensor:
    """Each token's vector, averaged over the model's last `pooled` layers."""
    return sum(model(**inputs, output_hidden_states=True).hidden_states[-pooled:]) / pooled


class TorchEncoder(Encoder):
    def __init__(self, folder: Path, layers: int, device: str, pooled: int = 1) -> None:
        super().__init__(folder)
        self.backend = f"{device}-fp32"
        self._model = load_first_layers(folder, layers).to(device)
        self._pooled = pooled

    def _means(self, windows: list[Window]) -> np.ndarray:
        return np.stack(in_batches(self._run, list(map(torch.tensor, windows)), self._model.device.type))

    def _run(self, windows: Sequence[torch.Tensor]) -> list[np.ndarray]:
        ids, mask = padded(windows, self._model)
        states = pooled_states(self._model, self._pooled, input_ids=ids, attention_mask=mask)
        return list(token_mean(states, mask).cpu().numpy())
