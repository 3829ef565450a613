"""What a student must learn: a larger encoder's vector for each token, on its principal axes."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from tqdm import tqdm

from scoring.encoders.preparation import prepare
from scoring.encoders.source import EncoderSpec
from scoring.encoders.windows import Window
from scoring.runtime import Runtime

WIDTH = 256
_FOR_AXES = 3000


def token_targets(spec: EncoderSpec, windows: list[Window], runtime: Runtime) -> np.ndarray:
    """A row for each token of each window in turn. The axes are those on which sentences differ most."""
    vectors = _token_vectors(prepare(spec, runtime), windows, runtime.cores)
    first = [next(vectors) for _ in windows[:_FOR_AXES]]
    means = np.array([each.mean(axis=0) for each in first])
    centre, spread = means.mean(axis=0), means.std(axis=0)
    _, sizes, axes = np.linalg.svd((means - centre) / spread, full_matrices=False)
    projection = axes[:WIDTH].T / spread[:, None] * np.sqrt(len(means) / np.mean(sizes[:WIDTH] ** 2))
    return np.concatenate(
        [((each - centre) @ projection).astype(np.float16) for part in (first, vectors) for each in part]
    )


def _token_vectors(folder: Path, windows: list[Window], cores: int) -> Iterator[np.ndarray]:
    """The prepared encoder, stopped short of its mean over tokens."""
    model = onnx.load(folder / "layers.onnx")
    [mean] = [node for node in model.graph.node if model.graph.output[0].name in node.output]
    model.graph.output.append(onnx.helper.make_empty_tensor_value_info(mean.input[0]))
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = cores
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    table = np.load(folder / "tokens.npy", mmap_mode="r")
    for window in tqdm(windows, "Asking the teacher", mininterval=10):
        yield session.run([mean.input[0]], {"vectors": table[[window]].astype(np.float32)})[0][0]
