"""Batches that give way when a GPU's memory runs out."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import torch

from scoring.errors import Refusal

Item = TypeVar("Item")
Output = TypeVar("Output")


def in_halves(run: Callable[[Sequence[Item]], Output], batch: Sequence[Item]) -> list[Output]:
    """What `run` gives for the batch, or, where that does not fit, for each of its halves in order."""
    try:
        return [run(batch)]
    except torch.OutOfMemoryError:
        if len(batch) == 1:
            raise Refusal(
                "The GPU has too little free memory for even one text. Free some, use a smaller encoder, "
                "or set READSCALE_DEVICE=cpu."
            ) from None
    # Out here, the error no longer holds on to the failed attempt's tensors.
    half = len(batch) // 2
    return in_halves(run, batch[:half]) + in_halves(run, batch[half:])


def mixed_precision(device: str) -> torch.autocast:
    """Half precision on a GPU, where it pays. A CPU keeps full precision."""
    return torch.autocast(device, dtype=torch.float16, enabled=device == "cuda")
