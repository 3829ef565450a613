"""Evening out the channels that go into a matrix product, so that eight bits serve them all.

After a layer norm, RoBERTa and XLM-R have a few channels that dwarf the rest. Each channel is centred and
rescaled, and the weights take up the difference, so the exact result is unchanged (Xiao et al. 2023).
"""

from collections import defaultdict

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper


def smooth(model: onnx.ModelProto, sample: dict[str, np.ndarray]) -> onnx.ModelProto:
    """Rewrite the model in place. `sample` is an input on which the channels are measured."""
    graph = model.graph
    constants = {tensor.name: tensor for tensor in graph.initializer}
    normed = {node.output[0] for node in graph.node if node.op_type == "LayerNormalization"}
    products = defaultdict(list)
    for node in graph.node:
        if node.op_type == "MatMul" and node.input[0] in normed and node.input[1] in constants:
            products[node.input[0]].append(node)
    following: dict[str, list[onnx.NodeProto]] = {}
    added: dict[str, np.ndarray] = {}
    for (rows, nodes), values in zip(products.items(), _measure(model, list(products), sample), strict=True):
        weights = [numpy_helper.to_array(constants[node.input[1]]) for node in nodes]
        centre = np.median(values, axis=0)
        scale = np.sqrt(_size(values - centre, 0) / _size(np.hstack(weights), 1))
        added |= {f"{rows}.centre": centre, f"{rows}.factor": 1 / scale}
        following[rows] = [
            helper.make_node("Sub", [rows, f"{rows}.centre"], [f"{rows}.centred"]),
            helper.make_node("Mul", [f"{rows}.centred", f"{rows}.factor"], [f"{rows}.even"]),
        ]
        for node, matrix in zip(nodes, weights, strict=True):
            product = node.output[0]
            added |= {f"{product}.weights": matrix * scale[:, None], f"{product}.shift": centre @ matrix}
            node.input[:], node.output[:] = [f"{rows}.even", f"{product}.weights"], [f"{product}.even"]
            following[node.output[0]] = [
                helper.make_node("Add", [f"{product}.even", f"{product}.shift"], [product])
            ]
    rewritten = [each for node in graph.node for each in (node, *following.get(node.output[0], ()))]
    rebuild(graph, rewritten, added)
    return model


def rebuild(graph: onnx.GraphProto, nodes: list[onnx.NodeProto], added: dict[str, np.ndarray]) -> None:
    """Give a graph these nodes and further constants, and drop the constants that nothing uses any more."""
    used = {name for node in nodes for name in node.input}
    tensors = [*graph.initializer, *(numpy_helper.from_array(array, name) for name, array in added.items())]
    kept = [tensor for tensor in tensors if tensor.name in used]
    graph.CopyFrom(helper.make_graph(nodes, graph.name, graph.input, graph.output, kept))


def _measure(model: onnx.ModelProto, names: list[str], sample: dict[str, np.ndarray]) -> list[np.ndarray]:
    """For each named value, a row per token."""
    own = len(model.graph.output)
    model.graph.output.extend(map(helper.make_empty_tensor_value_info, names))
    session = onnxruntime.InferenceSession(model.SerializeToString(), providers=["CPUExecutionProvider"])
    del model.graph.output[own:]
    return [values.reshape(-1, values.shape[-1]) for values in session.run(names, sample)] if names else []


def _size(matrix: np.ndarray, axis: int) -> np.ndarray:
    return np.sqrt(np.mean(matrix**2, axis=axis)) + 1e-6
