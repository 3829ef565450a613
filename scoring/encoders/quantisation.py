"""Eight-bit matrix products whose result for a token does not depend on the rest of the batch.

ONNX Runtime's dynamic quantiser shares one activation scale across a batch, so a text's score
would change with its neighbours. Here each token has its own scale.
"""

import numpy as np
import onnx
from onnx import helper, numpy_helper

from scoring.encoders.smoothing import rebuild

_ACTIVATION_STEPS = 127
# Without VNNI, x86 adds pairs of products in 16 bits. Seven-bit weights cannot overflow that,
# so every processor gives the same sums.
_WEIGHT_STEPS = 63


def quantise(model: onnx.ModelProto) -> onnx.ModelProto:
    """Rewrite, in place, every product with a weight matrix."""
    graph = model.graph
    constants = {tensor.name: tensor for tensor in graph.initializer}
    nodes: list[onnx.NodeProto] = []
    scaled: set[str] = set()
    added: dict[str, np.ndarray] = {
        "last_axis": np.array([-1]),
        "step": np.array(1 / _ACTIVATION_STEPS, dtype=np.float32),
        "zero": np.array(128, dtype=np.uint8),
    }
    for node in graph.node:
        weights = constants.get(node.input[1]) if node.op_type == "MatMul" else None
        if weights is None or len(weights.dims) != 2:
            nodes.append(node)
            continue
        rows, name, product = node.input[0], weights.name, node.output[0]
        if rows not in scaled:  # Queries, keys and values share their input.
            scaled.add(rows)
            nodes += _quantise_rows(rows)
        added[f"{name}.int8"], added[f"{name}.scale"] = quantise_columns(numpy_helper.to_array(weights))
        inputs = [f"{rows}.uint8", f"{name}.int8", "step", f"{name}.scale", "zero"]
        nodes += [
            helper.make_node("MatMulIntegerToFloat", inputs, [f"{product}.unit"], domain="com.microsoft"),
            helper.make_node("Mul", [f"{product}.unit", f"{rows}.peak"], [product]),
        ]
    rebuild(graph, nodes, added)
    model.opset_import.append(helper.make_opsetid("com.microsoft", 1))
    return model


def _quantise_rows(rows: str) -> list[onnx.NodeProto]:
    return [
        helper.make_node("Abs", [rows], [f"{rows}.size"]),
        helper.make_node("ReduceMax", [f"{rows}.size", "last_axis"], [f"{rows}.peak"]),
        helper.make_node("Reciprocal", [f"{rows}.peak"], [f"{rows}.inverse"]),
        helper.make_node("Mul", [rows, f"{rows}.inverse"], [f"{rows}.scaled"]),
        helper.make_node("QuantizeLinear", [f"{rows}.scaled", "step", "zero"], [f"{rows}.uint8"]),
    ]


def quantise_columns(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    scales = np.maximum(np.abs(weights).max(axis=0), 1e-12) / _WEIGHT_STEPS
    return np.round(weights / scales).astype(np.int8), scales.astype(np.float32)
