"""Sub-classes in embeddings."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _search, _tables


@dataclass(frozen=True, eq=False)
class Discovery:
    """What `discover` found. Sub-classes are numbered from 0, class after class."""

    subclass: NDArray[np.int64]
    """Each item's sub-class, inside its own class, or -1 if its row is all NaN."""
    confidence: NDArray[np.float32]
    """That sub-class's share of its class, for each item, from 0 to 1."""
    ground: NDArray[np.float32]
    """The chance that each item is none of its class's sub-classes: high is suspicious."""
    predicted: NDArray[Any]
    """The class that each item is most like."""
    classes: NDArray[Any]
    """For each sub-class, its class."""
    stability: NDArray[np.float32]
    """For each sub-class, how nearly other seeds find it too. Below 0.6 it may be arbitrary.

    For a class that is left whole, it is how sure the search is that it has no parts.
    """
    counts: dict[Any, list[int]]
    """For each class, the counts of sub-classes that fit it, the best first."""
    copies: int
    """How many items are copies or near-copies of another, and so count as one with it."""


def discover(
    embeddings: ArrayLike,
    labels: ArrayLike,
    subclasses: _tables.Counts = "auto",
    seed: int = 0,
    granularity: float = 1.0,
) -> Discovery:
    """Finds the sub-classes among `embeddings`, which has a row for each of the coarse `labels`.

    `subclasses` is a count for every class, a list in the order of the sorted labels, or a
    dictionary for some of them. "auto" stands for as many as the data supports, times about the
    `granularity`. An item whose label is missing is placed in the class that it is most like.
    Other threads run meanwhile, and Ctrl-C ends it.
    """
    array = np.asarray(_tables.plain(embeddings))
    if array.dtype.kind not in "biuf":
        raise TypeError(f"the embeddings are {array.dtype}, but they must be real numbers")
    if array.ndim != 2 or array.size == 0:
        raise ValueError(f"the embeddings have shape {array.shape}, but need a row for each item")
    settings = {"subclasses": subclasses, "seed": seed, "granularity": granularity}
    items = _search.vectors(array, {}).labelled(labels)
    found = _search.search(items, settings, None, "cpu", False)
    rows = found.placed["rows"]

    def whole(name: str, gap: float) -> NDArray[Any]:
        values = np.full(len(array), gap, found.placed[name].dtype)
        values[rows] = found.placed[name]
        return values

    predicted = found.classes[whole("predicted", 0)]
    if len(rows) < len(array):
        predicted = predicted.astype(object)
        predicted[whole("subclass", -1) < 0] = None
    fitting = ([it["supported"], *it["alternatives"]] for it in found.findings["classes"])
    counts = ([count for count in own if count] for own in fitting)
    return Discovery(
        subclass=whole("subclass", -1),
        confidence=whole("confidence", np.nan),
        ground=whole("ground", np.nan),
        predicted=predicted,
        classes=found.owners,
        stability=found.stability,
        counts=dict(zip(found.classes.tolist(), counts, strict=True)),
        copies=found.findings["copies"],
    )
