"""Giving a torch model's linear layers to ONNX Runtime in eight bits, which doubles their speed on a CPU."""

from collections.abc import Callable
from pathlib import Path

import onnx
import onnxruntime
import torch
from onnx import TensorProto, helper, numpy_helper

from scoring.encoders.quantisation import quantise

_BLOCK = 8192  # Outputs to a file. Converting a whole vocabulary at once would take gigabytes.


def write_layers(model: torch.nn.Module, run_sample: Callable[[], object], folder: Path) -> None:
    """Write a folder for each linear layer. `run_sample` shows the layers typical inputs."""
    layers = {layer: name for name, layer in model.named_modules() if isinstance(layer, torch.nn.Linear)}
    inputs: dict[torch.nn.Linear, torch.Tensor] = {}
    hooks = [layer.register_forward_pre_hook(lambda own, x: inputs.update({own: x[0]})) for layer in layers]
    run_sample()
    for hook in hooks:
        hook.remove()
    for layer, sample in inputs.items():
        _write_layer(layer, sample.flatten(0, -2), folder / layers[layer])


def use_layers(model: torch.nn.Module, folder: Path) -> None:
    for layer in filter(Path.is_dir, folder.iterdir()):
        model.set_submodule(layer.name, _EightBitLinear(layer))


def _write_layer(layer: torch.nn.Linear, sample: torch.Tensor, folder: Path) -> None:
    """Inputs are centred and evened out first (Xiao et al. 2023): a few channels dwarf the others."""
    folder.mkdir(parents=True)
    centre = sample.mean(0)
    spread = sample.std(0) + 0.3 * (sample - centre).std()  # A small sample misses rare peaks.
    scale = (spread / (layer.weight[:_BLOCK].square().mean(0).sqrt() + 1e-9)).sqrt()
    blocks = zip(layer.weight.split(_BLOCK), layer(centre).split(_BLOCK), strict=True)
    for number, (weights, bias) in enumerate(blocks):
        block = _linear(centre=centre, factor=1 / scale, weights=(weights * scale).T, bias=bias)
        onnx.save(quantise(block), folder / f"{number:04}.onnx")


def _linear(**constants: torch.Tensor) -> onnx.ModelProto:
    nodes = [
        helper.make_node("Sub", ["rows", "centre"], ["centred"]),
        helper.make_node("Mul", ["centred", "factor"], ["even"]),
        helper.make_node("MatMul", ["even", "weights"], ["product"]),
        helper.make_node("Add", ["product", "bias"], ["outputs"]),
    ]
    graph = helper.make_graph(
        nodes,
        "linear",
        [helper.make_tensor_value_info("rows", TensorProto.FLOAT, [None, None])],
        [helper.make_tensor_value_info("outputs", TensorProto.FLOAT, [None, None])],
        [numpy_helper.from_array(tensor.contiguous().numpy(), name) for name, tensor in constants.items()],
    )
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 20)], ir_version=10)


class _EightBitLinear(torch.nn.Module):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        # Each of a hundred sessions would keep memory of its own.
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False
        self._sessions = [
            onnxruntime.InferenceSession(block, options, ["CPUExecutionProvider"])
            for block in sorted(folder.glob("*.onnx"))
        ]

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        rows = {"rows": states.flatten(0, -2).numpy()}
        blocks = [torch.from_numpy(session.run(None, rows)[0]) for session in self._sessions]
        return (torch.cat(blocks, 1) if len(blocks) > 1 else blocks[0]).unflatten(0, states.shape[:-1])
