"""An encoder as a torch module, from tokens to a text's vector."""

from pathlib import Path
from typing import Any

import torch
import transformers

from scoring.encoders.source import EncoderSpec
from scoring.encoders.student import StudentSpec


def load_pretrained(loader: Any, folder: Path, dtype: torch.dtype = torch.float32, **options: Any) -> Any:
    """With no pickle, and no code from elsewhere: on a GPU, transformers would fetch kernels from the Hub."""
    # Layers that are left out would each be reported as an unused weight.
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    return loader.from_pretrained(
        folder, dtype=dtype, use_safetensors=True, trust_remote_code=False, use_kernels=False, **options
    )


def load_first_layers(folder: Path, layers: int, attention: str | None = None) -> torch.nn.Module:
    return load_pretrained(
        transformers.AutoModel, folder, num_hidden_layers=layers, attn_implementation=attention
    ).eval()


def token_mean(states: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    return (states.float() * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)


class Network(torch.nn.Module):
    """Averages the top `pooled` layers or, in a student, projects them."""

    def __init__(self, model: torch.nn.Module, pooled: int) -> None:
        super().__init__()
        self.model, self.pooled = model, pooled
        self.projection: torch.nn.Linear | None = None

    def states(self, **inputs: Any) -> torch.Tensor:
        """For each token, what the mean is taken of."""
        layers = self.model(**inputs, output_hidden_states=True).hidden_states[-self.pooled :]
        return torch.cat(layers, -1) if self.projection else sum(layers) / self.pooled

    def forward(self, **inputs: Any) -> torch.Tensor:
        states, mask = self.states(**inputs), inputs.get("attention_mask")
        means = states.mean(1) if mask is None else token_mean(states, mask)
        return self.projection(means) if self.projection else means

    def adopt(self, weights: dict[str, torch.Tensor]) -> None:
        """Take a student's weights, whose layers are narrower than the encoder's own."""
        self.projection = torch.nn.Linear(1, 1)
        for name, weight in weights.items():
            owner, _, own = name.rpartition(".")
            setattr(self.get_submodule(owner), own, torch.nn.Parameter(weight))


def load_network(folder: Path, spec: EncoderSpec, attention: str | None = None) -> Network:
    network = Network(load_first_layers(folder, spec.layers, attention), spec.pooled)
    if isinstance(spec, StudentSpec):
        network.adopt({name: torch.from_numpy(array) for name, array in spec.weights().items()})
    return network.eval()
