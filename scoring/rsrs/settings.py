"""The settings of `rsrs`."""

from dataclasses import dataclass

from scoring.training.options import setting

MOST_PENALTY = 200


@dataclass(frozen=True)
class Settings:
    weigh_unknown: bool = setting(
        False, bool, "Weigh a word outside the vocabulary by its rank, and not by the root of it."
    )
    penalty: float | None = setting(
        None, float, "The transliteration penalty λ. Without it, λ is fitted.", 0, MOST_PENALTY
    )
    calibrate: bool = setting(False, bool, "Give CEFR levels in place of RSRS's own units.")
    eight_bits: bool = setting(False, bool, "Run a masked model twice as fast on a CPU, with rougher losses.")
