"""What a GPU asks for: half precision, and batches that give way when its memory runs out."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from scoring.errors import Refusal

BACKENDS = {"cpu": "cpu-fp32", "cuda": "cuda-fp16"}
"""The names of what `mixed_precision` does on each device."""


def in_halves[Item, Output](run: Callable[[Sequence[Item]], Output], batch: Sequence[Item]) -> list[Output]:
    """What `run` gives for the batch, or, where that does not fit, for each of its halves in order."""
    with needing_room("for even one text") if len(batch) == 1 else suppress(torch.OutOfMemoryError):
        return [run(batch)]
    # Out here, the error no longer holds on to the failed attempt's tensors.
    half = len(batch) // 2
    return in_halves(run, batch[:half]) + in_halves(run, batch[half:])


def placed(model: torch.nn.Module, device: str) -> torch.nn.Module:
    with needing_room("for this model"):
        return model.to(device)


@contextmanager
def needing_room(purpose: str) -> Iterator[None]:
    try:
        yield
    except torch.OutOfMemoryError:
        raise Refusal(
            f"The GPU has too little free memory {purpose}. Free some, use a smaller encoder, "
            "or set READSCALE_DEVICE=cpu."
        ) from None


@contextmanager
def mixed_precision(device: str) -> Iterator[None]:
    """Half precision on a GPU, where it pays. A CPU keeps full precision."""
    if device == "cpu":
        yield
        return
    # One kernel serves batches with and without padding. cuDNN's would make a plan for each new shape.
    with (
        torch.autocast(device, torch.float16),
        sdpa_kernel([SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]),
    ):
        yield
