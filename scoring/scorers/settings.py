"""The settings of `embedding-svm`."""

from dataclasses import dataclass

from scoring.training.options import setting


@dataclass(frozen=True)
class Settings:
    layers: int | None = setting(None, int, "How many of the encoder's first layers to use.", 1, 1000)
    support: int | None = setting(
        None, int, "The most support vectors to keep. Fewer make a smaller, slightly rougher model.", 10, 8000
    )
