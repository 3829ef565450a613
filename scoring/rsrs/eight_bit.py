"""Giving a torch model's linear layers to ONNX Runtime in eight bits, which doubles their speed on a CPU."""

from collections.abc import Callable

import onnxruntime
import torch
from onnx import TensorProto, helper, numpy_helper

from scoring.encoders.quantisation import quantise

_BLOCK = 8192  # Outputs to a session. Converting a whole vocabulary at once would take gigabytes.


def use_eight_bits(model: torch.nn.Module, run_sample: Callable[[], object]) -> None:
    """Replace each linear layer. `run_sample` shows the layers typical inputs."""
    inputs: dict[torch.nn.Module, torch.Tensor] = {}
    names = [name for name, layer in model.named_modules() if isinstance(layer, torch.nn.Linear)]
    for name in names:
        model.get_submodule(name).register_forward_pre_hook(lambda layer, x: inputs.update({layer: x[0]}))
    run_sample()
    for name in names:
        layer = model.get_submodule(name)
        model.set_submodule(name, _EightBitLinear(layer, inputs.pop(layer).flatten(0, -2)))


class _EightBitLinear(torch.nn.Module):
    """Inputs are centred and evened out first (Xiao et al. 2023): a few channels dwarf the others."""

    def __init__(self, layer: torch.nn.Linear, sample: torch.Tensor) -> None:
        super().__init__()
        centre = sample.mean(0)
        spread = sample.std(0) + 0.3 * (sample - centre).std()  # A small sample misses rare peaks.
        scale = (spread / (layer.weight[:_BLOCK].square().mean(0).sqrt() + 1e-9)).sqrt()
        blocks = zip(layer.weight.split(_BLOCK), layer(centre).split(_BLOCK), strict=True)
        self._sessions = [
            _session(centre=centre, factor=1 / scale, weights=(weights * scale).T, bias=bias)
            for weights, bias in blocks
        ]

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        rows = {"rows": states.flatten(0, -2).numpy()}
        blocks = [torch.from_numpy(session.run(None, rows)[0]) for session in self._sessions]
        return (torch.cat(blocks, 1) if len(blocks) > 1 else blocks[0]).unflatten(0, states.shape[:-1])


def _session(**constants: torch.Tensor) -> onnxruntime.InferenceSession:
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
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 20)], ir_version=10)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    # Each of a hundred sessions would keep memory of its own.
    options.enable_cpu_mem_arena = options.enable_mem_pattern = False
    return onnxruntime.InferenceSession(
        quantise(model).SerializeToString(), options, ["CPUExecutionProvider"]
    )
