"""The settings of `finetune` and `roberta-svm`, and the recipe that they come to on a device."""

from dataclasses import dataclass

from scoring.errors import Refusal
from scoring.training.options import setting

_TUNED_ON_A_CPU = 4
_RANK_ON_A_CPU = 8
_MERGE_FOR_PASSAGES = 4
_FULL_RATE = 1e-5
_ADAPTER_RATE = 2e-4


@dataclass(frozen=True)
class Recipe:
    frozen: int
    rank: int
    merge: int
    epochs: int
    rate: float
    batch: int


@dataclass(frozen=True)
class Settings:
    layers: int | None = setting(None, int, "How many of the encoder's first layers to use.", 1, 1000)
    frozen: int | None = setting(
        None,
        int,
        "How many lower layers stay as they are. Default: all but four on a CPU, none on a GPU.",
        0,
        1000,
    )
    rank: int | None = setting(
        None,
        int,
        "The rank of the adapters, or 0 to tune the weights themselves. Default: 8 on a CPU, 0 on a GPU.",
        0,
        256,
    )
    merge: int | None = setting(
        None,
        int,
        "How many tokens become one above the frozen layers. Default: 4 for passages on a CPU, else 1.",
        1,
        16,
    )
    epochs: int = setting(3, int, "Passes over the texts, for each fold.", 1, 100)
    rate: float | None = setting(
        None,
        float,
        "The learning rate of the lowest third of the layers. Default: 1e-5, or 2e-4 for adapters.",
        1e-8,
        0.1,
    )
    batch: int = setting(16, int, "Texts in each step.", 1, 1024)

    def recipe(self, depth: int, device: str, passages: bool) -> Recipe:
        """A GPU gets the paper's recipe. A CPU gets one that finishes in hours, not days."""
        on_cpu = device == "cpu"
        frozen = _given(self.frozen, max(depth - _TUNED_ON_A_CPU, 0) if on_cpu else 0)
        rank = _given(self.rank, _RANK_ON_A_CPU if on_cpu else 0)
        merge = _given(self.merge, _MERGE_FOR_PASSAGES if on_cpu and passages and frozen else 1)
        if frozen >= depth:
            raise Refusal(f"The encoder has {depth} layers, so freeze at most {depth - 1}.")
        if merge > 1 and not frozen:
            raise Refusal(
                "Tokens are merged above the frozen layers. Freeze at least one, or set merge to 1."
            )
        rate = self.rate or (_ADAPTER_RATE if rank else _FULL_RATE)
        return Recipe(frozen, rank, merge, self.epochs, rate, self.batch)


def _given(value: int | None, default: int) -> int:
    return default if value is None else value
