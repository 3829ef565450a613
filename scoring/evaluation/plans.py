"""What a study asks, and the names of its parts. The command line loads this, so it imports nothing heavy."""

import csv
from dataclasses import dataclass, field

from scoring.errors import Refusal

ALL = "all"
SPLITS = ("train", "val", "test", ALL)
SPLIT_HELP = "Where the tested texts come from. Without it, all for held-out domains and otherwise test."
TRAIN_ON_HELP = "Another dataset to take the training texts from."
STUDIES = {
    "curve": "Learning curve",
    "domains": "Held-out domains",
    "languages": "Cross-language transfer",
}
TITLES = {
    "pearson": "r",
    "pearson_levels": "r, whole levels",
    "spearman": "Spearman",
    "rmse": "RMSE",
    "macro_f1": "macro-F1",
    "kappa": "kappa",
    "within_one": "within one",
    "interval_coverage": "in interval",
}
"""Of the metrics, in the order of a table's columns."""


@dataclass(frozen=True)
class Plan:
    study: str
    kind: str
    split: str
    """Where the tested texts come from."""
    hold_out: list[list[str]] = field(default_factory=list)
    """Sets of domains. Without any, each domain is held out in turn."""
    sources: list[str] = field(default_factory=list)
    """Languages to train on, one at a time. Without any, each has its turn."""

    def __post_init__(self) -> None:
        if self.hold_out and self.study != "domains":
            raise Refusal("Only the study `domains` holds out domains. Choose it, or name none.")
        if self.sources and self.study != "languages":
            raise Refusal("Only the study `languages` has source languages. Choose it, or name none.")


def usual_split(study: str) -> str:
    """A domain that is held out whole can be tested whole."""
    return ALL if study == "domains" else "test"


def read_domain_set(line: str) -> list[str]:
    """Names between commas. One that holds a comma stands in double quotes."""
    try:
        [names] = csv.reader([line], skipinitialspace=True)
    except csv.Error:
        raise Refusal(
            f"{line[:100]!r} is not a set of domains. Write them on one line, between commas."
        ) from None
    return [name.strip() for name in names if name.strip()]
