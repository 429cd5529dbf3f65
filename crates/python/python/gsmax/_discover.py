"""Sub-classes in embeddings."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native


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
    """For each sub-class, how nearly other seeds find it too. Below 0.6 it may be arbitrary."""


def discover(
    embeddings: ArrayLike,
    labels: ArrayLike,
    subclasses: int | Sequence[int] | Literal["auto"] = "auto",
    seed: int = 0,
) -> Discovery:
    """Finds the sub-classes among `embeddings`, which has a row for each of the coarse `labels`.

    `subclasses` is a count for every class, a count for each in the order of the sorted labels,
    or "auto" for as many as the data supports. Other threads run meanwhile, and Ctrl-C ends it.
    """
    features = _features(embeddings)
    classes, ids = _classes(labels, len(features))
    if not 0 <= operator.index(seed) < 2**64:
        raise ValueError(f"the seed is {seed}, but it must be 0 to 2**64 - 1")
    shape, counts = (features.shape[0], features.shape[1]), _counts(subclasses, len(classes))
    columns, stability, sizes = _native.search(
        features.ctypes.data, ids.ctypes.data, shape, counts, seed
    )
    subclass, predicted, confidence, ground = columns
    return Discovery(
        subclass=np.frombuffer(subclass, np.uint32).astype(np.int64),
        confidence=np.frombuffer(confidence, np.float32),
        ground=np.frombuffer(ground, np.float32),
        predicted=classes[np.frombuffer(predicted, np.uint32)],
        classes=np.repeat(classes, sizes),
        stability=np.array(stability, np.float32),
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


def _counts(subclasses: int | Sequence[int] | str, classes: int) -> list[int] | None:
    if isinstance(subclasses, str) and subclasses == "auto":
        return None
    counts = np.asarray(subclasses)
    if counts.dtype.kind not in "iu" or counts.ndim > 1 or (counts < 1).any():
        raise ValueError(f"subclasses is {subclasses!r}, but it must be 'auto' or counts from 1")
    return [int(count) for count in (counts if counts.ndim else np.full(classes, counts))]
