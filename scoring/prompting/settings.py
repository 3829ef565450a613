"""The settings of `prompt`."""

from dataclasses import dataclass

from scoring.training.options import setting

FEWEST_TRIALS = 10


@dataclass(frozen=True)
class Settings:
    shots: int = setting(5, int, "How many labelled texts the prompt shows.", 0, 100)
    domains: int | None = setting(None, int, "From how many domains they come. Default: all.", 1, 100)
    trials: int = setting(
        100, int, "How many other labelled texts fit the scale and the intervals.", FEWEST_TRIALS, 100_000
    )
    endpoint: bool = setting(
        False, bool, "Send texts to the endpoint in READSCALE_PROMPT_URL. The encoder names its model."
    )
