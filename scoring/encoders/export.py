"""Exporting an encoder's first layers to ONNX. Runs as a program, and prints a line for each step."""

import json
import shutil
import sys
from pathlib import Path

import numpy as np
import onnx
import torch

from scoring.encoders.network import Network, load_network
from scoring.encoders.quantisation import quantise
from scoring.encoders.smoothing import smooth
from scoring.encoders.source import EncoderSpec
from scoring.encoders.student import load_spec
from scoring.encoders.windows import WindowCutter


class _MeanVector(torch.nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, vectors: torch.Tensor) -> torch.Tensor:
        return self.network(inputs_embeds=vectors)


def export(source: Path, target: Path, spec: EncoderSpec) -> None:
    print("started", flush=True)
    target.mkdir()
    network = load_network(source, spec, attention="eager")
    # The token table is most of a multilingual encoder. As a file of its own it is mapped, not loaded.
    table = network.model.get_input_embeddings().weight.detach()
    np.save(target / "tokens.npy", table.half().numpy())
    for name in ("config.json", "tokenizer.json"):
        shutil.copyfile(source / name, target / name)
    print("loaded", flush=True)
    program = torch.onnx.export(
        _MeanVector(network).eval(),
        (torch.zeros(2, 8, table.shape[1]),),
        input_names=["vectors"],
        dynamic_shapes=({0: torch.export.Dim.DYNAMIC, 1: torch.export.Dim.DYNAMIC},),
        opset_version=20,
        verbose=False,
    )
    print("traced", flush=True)
    graph = program.model_proto
    if spec.smoothed:
        graph = smooth(graph, {"vectors": table[_sample_ids(source, len(table))].numpy()})
    onnx.save(quantise(graph), target / "layers.onnx")
    print("quantised", flush=True)


def _sample_ids(source: Path, vocabulary: int) -> np.ndarray:
    """Common tokens at random, between those that open and close a text. They excite the same channels."""
    ids = np.random.default_rng(0).integers(min(vocabulary, 20_000), size=(8, 24))
    [window], _ = WindowCutter(source)(["a"])
    ids[:, 0], ids[:, -1] = window[0], window[-1]
    return ids


if __name__ == "__main__":
    target = Path(sys.argv[2])
    export(Path(sys.argv[1]), target, load_spec(json.loads(sys.argv[3]), target.parent))
