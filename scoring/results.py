"""What a model says about a text, in the same shape through every interface."""

from typing import NotRequired, TypedDict


class SentenceResult(TypedDict):
    """`start` and `end` count code points in the text as given."""

    start: int
    end: int
    score: float | None
    level: str | None


class WordLoss(TypedDict):
    """`loss` is the word's negative log probability."""

    start: int
    end: int
    loss: float


class Result(TypedDict):
    """`score` is null where none makes sense, and `flags` says why. `error` explains `invalid_text`.

    RSRS adds `words`. A model on the ease scale adds `percentile`: how many of 100 training texts are harder.
    """

    model: str
    version: str
    language: str | None
    scale: str
    score: float | None
    level: str | None
    interval: list[float] | None
    flags: list[str]
    sentences: list[SentenceResult]
    error: NotRequired[str]
    words: NotRequired[list[WordLoss]]
    percentile: NotRequired[float]


class HardWord(TypedDict):
    start: int
    end: int
    zipf: float


class Report(Result):
    """A result with what makes the text hard. `above_target` holds positions in `sentences`."""

    target: str | None
    above_target: list[int]
    levels: dict[str, int]
    word_count: int
    hard_words: list[HardWord]
    formulas: dict[str, float | None]
