"""The settings of `embedding-svm`."""

from dataclasses import dataclass

from scoring.training.options import setting


@dataclass(frozen=True)
class Settings:
    layers: int | None = setting(None, int, "How many of the encoder's first layers to use.", 1, 1000)
    pooled: int = setting(1, int, "How many of those layers, from the top, are averaged.", 1, 1000)
    whole: bool = setting(False, bool, "The encoder reads each text in one piece, with its capitals.")
    support: int | None = setting(
        None, int, "The most support vectors to keep. Fewer make a smaller, slightly rougher model.", 10, 8000
    )
