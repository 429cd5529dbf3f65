"""How well the parts of each class agree with its fine labels."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.cluster import contingency_matrix

from .sets import Set
from .sources import Array


class Score(NamedTuple):
    """In points."""

    masked_match: float
    rand_index: float
    """Adjusted, within each class, as a mean over the classes."""
    parts: int
    """Of all the classes."""


def matched(fine: Array, parts: Array) -> int:
    """The items that are right once parts and fine labels are paired in the best way."""
    table = contingency_matrix(fine, parts)
    return int(table[linear_sum_assignment(-table)].sum())


def score(data: Set, parts: list[Array]) -> Score:
    pairs = [(data.fine[items], it) for items, it in zip(data.classes(), parts, strict=True)]
    right = sum(matched(*pair) for pair in pairs)
    rand_index = np.mean([adjusted_rand_score(*pair) for pair in pairs])
    return Score(
        100 * right / len(data.fine),
        100 * float(rand_index),
        sum(len(np.unique(it)) for it in parts),
    )
