"""Choosing what runs an encoder."""

import shutil
from functools import lru_cache

from scoring.encoders.base import Encoder
from scoring.encoders.source import EncoderSpec, find_encoder
from scoring.errors import Refusal
from scoring.runtime import Runtime


@lru_cache(maxsize=4)
def open_encoder(spec: EncoderSpec, runtime: Runtime) -> Encoder:
    """Models on the same encoder share it."""
    if choose_device(runtime) == "cuda":
        from scoring.encoders.torch_encoder import TorchEncoder

        return TorchEncoder(find_encoder(spec, runtime), spec, "cuda")
    from scoring.encoders.onnx_encoder import OnnxEncoder
    from scoring.encoders.preparation import prepare

    return OnnxEncoder(prepare(spec, runtime), runtime.cores)


def choose_device(runtime: Runtime) -> str:
    """`cpu` or `cuda`."""
    # Importing torch takes seconds, so it is asked only where NVIDIA's driver is installed.
    if runtime.device == "cpu" or (runtime.device == "auto" and not shutil.which("nvidia-smi")):
        return "cpu"
    import torch

    if runtime.device == "cuda" and not torch.cuda.is_available():
        raise Refusal("READSCALE_DEVICE is cuda, but torch finds no GPU. Check the driver, or set it to cpu.")
    return "cuda" if torch.cuda.is_available() else "cpu"
