"""Running a prepared encoder on ONNX Runtime."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime

from scoring.encoders.base import Encoder
from scoring.encoders.windows import of_one_length

_BATCH_TOKENS = 384  # A larger batch is no faster: its activations fall out of the processor's cache.


class OnnxEncoder(Encoder):
    """Batches hold windows of one length, so nothing is padded, and each core runs its own batches."""

    backend = "onnx-int8"

    def __init__(self, folder: Path, cores: int) -> None:
        super().__init__(folder)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # It would keep a plan for every shape of batch.
        self._session = onnxruntime.InferenceSession(
            folder / "layers.onnx", options, ["CPUExecutionProvider"]
        )
        self._token_vectors = np.load(folder / "tokens.npy", mmap_mode="r")
        self._cores = cores

    def _means(self, windows: list[list[int]]) -> np.ndarray:
        batches = list(of_one_length([len(window) for window in windows], _BATCH_TOKENS))
        ids = [[windows[index] for index in batch] for batch in batches]
        if len(ids) == 1:
            return self._run(ids[0])
        with ThreadPoolExecutor(self._cores) as pool:
            means = np.concatenate(list(pool.map(self._run, ids)))
        return means[np.argsort(np.concatenate(batches))]

    def _run(self, ids: list[list[int]]) -> np.ndarray:
        return self._session.run(None, {"vectors": self._token_vectors[ids].astype(np.float32)})[0]
