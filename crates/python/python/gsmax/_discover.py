"""Sub-classes in embeddings."""

import operator
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native

Count = int | Literal["auto"]
Counts = Count | Sequence[Count] | Mapping[Any, Count]


@dataclass(frozen=True, eq=False)
class Discovery:
    """What `discover` found. Sub-classes are numbered from 0, class after class."""

    subclass: NDArray[np.int64]
    """Each item's sub-class, inside its own class."""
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
    subclasses: Counts = "auto",
    seed: int = 0,
    granularity: float = 1.0,
) -> Discovery:
    """Finds the sub-classes among `embeddings`, which has a row for each of the coarse `labels`.

    `subclasses` is a count for every class, a list in the order of the sorted labels, or a
    dictionary for some of them. "auto" stands for as many as the data supports, times about the
    `granularity`. Other threads run meanwhile, and Ctrl-C ends it.
    """
    features = _features(embeddings)
    classes, ids = _classes(labels, len(features))
    if not 0 <= operator.index(seed) < 2**64:
        raise ValueError(f"the seed is {seed}, but it must be 0 to 2**64 - 1")
    names = classes.tolist()
    asked = [str(name) for name in names], _counts(subclasses, names)
    found = _native.search(features, ids, asked, granularity, seed)
    for warning in found.warnings:
        warnings.warn(warning, stacklevel=2)
    return Discovery(
        subclass=found.subclass,
        confidence=found.confidence,
        ground=found.ground,
        predicted=classes[found.predicted],
        classes=np.repeat(classes, found.sizes),
        stability=np.array(found.stability, np.float32),
        counts=dict(zip(names, found.counts, strict=True)),
        copies=found.copies,
    )


def _features(embeddings: ArrayLike) -> NDArray[np.float32]:
    array = np.asarray(embeddings)
    if array.dtype.kind not in "biuf":
        raise TypeError(f"the embeddings are {array.dtype}, but they must be real numbers")
    if array.ndim != 2 or array.size == 0:
        raise ValueError(f"the embeddings have shape {array.shape}, but need a row for each item")
    return np.require(array, np.float32, ["C_CONTIGUOUS", "ALIGNED"])


def _classes(labels: ArrayLike, rows: int) -> tuple[NDArray[Any], NDArray[np.uint32]]:
    array = np.asarray(labels)
    if array.shape not in ((rows,), (rows, 1)):
        raise ValueError(f"the labels have shape {array.shape}, but there are {rows} embeddings")
    missing = np.flatnonzero((array != array) | (array.astype(object) == None))  # noqa: E711
    if len(missing):
        raise ValueError(f"{len(missing)} labels are missing, the first in row {missing[0]}")
    classes, ids = np.unique(array.ravel(), return_inverse=True)
    return classes, ids.astype(np.uint32)


def _counts(subclasses: Counts, classes: list[Any]) -> list[int | None]:
    if isinstance(subclasses, Mapping):
        if unknown := [name for name in subclasses if name not in classes]:
            raise ValueError(f"subclasses names {unknown[0]!r}, which is not among the labels")
        return [_count(subclasses.get(name, "auto")) for name in classes]
    if isinstance(subclasses, str) or not np.iterable(subclasses):
        return [_count(subclasses)] * len(classes)
    return [_count(count) for count in subclasses]


def _count(count: Any) -> int | None:
    if isinstance(count, str) and count == "auto":
        return None
    if np.ndim(count) or np.asarray(count).dtype.kind not in "iu" or count < 1:
        raise ValueError(f"subclasses has {count!r}, but it must have 'auto' or counts from 1")
    return int(count)
