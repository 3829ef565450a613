"""The processes behind `readscale serve` and `readscale worker`."""

QUEUES = ["score", "train"]
SCORING_PROCESSES = 2
