"""Ratings as arrays."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from scoring.levels import LEVELS

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]

K = len(LEVELS)


@dataclass(frozen=True)
class Votes:
    """Levels from 1 to 6, at most one per text and rater."""

    text_ids: Ints
    rater_ids: Ints
    text: Ints
    """Each vote's position in `text_ids`."""
    rater: Ints
    """Each vote's position in `rater_ids`."""
    level: Ints

    @classmethod
    def from_rows(cls, rows: Ints) -> Votes:
        """From rows of text id, rater id and level."""
        text_ids, text = np.unique(rows[:, 0], return_inverse=True)
        rater_ids, rater = np.unique(rows[:, 1], return_inverse=True)
        return cls(text_ids, rater_ids, text, rater, rows[:, 2])

    def choices(self) -> sparse.csr_array:
        """A row per text, with a one in column `rater * 6 + level - 1` for each vote."""
        shape = (len(self.text_ids), len(self.rater_ids) * K)
        return sparse.csr_array(
            (np.ones_like(self.text), (self.text, self.rater * K + self.level - 1)), shape
        )


def distinct_rows(rows: Ints | sparse.csr_array) -> tuple[Ints, Ints, Ints]:
    """The first of each kind of row, every row's kind, and the number of each kind.

    Many texts get the same votes, and the statistics need each pattern only once. Equal rows are found by
    their product with a random vector, which is far quicker than sorting them.
    """
    weights = np.random.default_rng(0).integers(2**63, size=rows.shape[1], dtype=np.uint64)
    _, first, kind, counts = np.unique(
        rows.astype(np.uint64) @ weights, return_index=True, return_inverse=True, return_counts=True
    )
    return first, kind, counts
