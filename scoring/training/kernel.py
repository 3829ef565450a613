"""How alike two texts are."""

import numpy as np

BETWEEN_LANGUAGES = 0.75
"""The kernel's factor for two texts in different languages."""

BLOCK = 2048
"""How many rows of a kernel are worked out at a time."""


def squared_norms(rows: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", rows, rows)


def kernel(
    rows: np.ndarray, columns: np.ndarray, gamma: float, column_norms: np.ndarray | None = None
) -> np.ndarray:
    """exp(-gamma * distance). It cross-validates better than the RBF kernel, which squares the distance."""
    values = (-2 * rows) @ columns.T
    values += squared_norms(rows)[:, None]
    values += squared_norms(columns) if column_norms is None else column_norms
    np.sqrt(np.maximum(values, 0, out=values), out=values)
    values *= -gamma
    return np.exp(values, out=values)


def language_factors(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """What the kernel is multiplied by, for texts in these languages."""
    codes, positions = np.unique(rows, return_inverse=True)
    return np.where(codes[:, None] == columns, 1, BETWEEN_LANGUAGES).astype(np.float32)[positions]
