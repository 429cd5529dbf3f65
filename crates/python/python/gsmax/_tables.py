"""Turns Python's values into a table, which the native readers take as they would a file."""

import operator
import os
from collections.abc import Mapping, Sequence, Sized
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Count = int | Literal["auto"]
Counts = Count | Sequence[Count] | Mapping[Any, Count]
Cells = list[str] | NDArray[Any]
Table = list[tuple[str, Cells]]

FILES = (".jpg", ".jpeg", ".png", ".bmp", ".gif", ".tif", ".tiff", ".webp", ".txt")
OTHER_FILES = (".ppm", ".pgm", ".pbm", ".html", ".htm")


def is_path(items: object) -> bool:
    return isinstance(items, str | os.PathLike)


def plain(values: Any) -> Any:
    """A tensor as an array, and anything else as it is."""
    if not hasattr(values, "detach"):
        return values
    return (values.detach().float() if values.is_floating_point() else values).numpy()


def is_missing(value: object) -> bool:
    is_nan = isinstance(value, float | np.floating) and bool(value != value)
    return value is None or is_nan or type(value).__name__ in ("NAType", "NaTType")


def listed(values: Any) -> list[Any]:
    values = plain(values)
    for method in ("to_list", "tolist", "to_pylist"):
        if hasattr(values, method):
            return list(getattr(values, method)())
    return list(values) if np.iterable(values) else list(np.asarray(values).tolist())


def texts(values: list[Any]) -> list[str]:
    return ["" if is_missing(value) else _text(value) for value in values]


def _text(value: object) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def matrix(values: Any) -> NDArray[np.float32]:
    # A value that is too large becomes infinite, and is refused by its row.
    with np.errstate(over="ignore"):
        return np.require(values, np.float32, ["C_CONTIGUOUS", "ALIGNED"])


def is_frame(items: Any) -> bool:
    """Whether it is a table of pandas, Polars, pyarrow or `datasets`."""
    return hasattr(items, "columns") or hasattr(items, "column_names")


def columns_of(frame: Any) -> Table:
    if hasattr(frame, "column_names"):
        frame = frame.to_pandas()
    # pandas lets two columns share a name.
    pairs = frame.items() if hasattr(frame, "iloc") else ((it.name, it) for it in frame)
    return [(str(name), _cells(str(name), column)) for name, column in pairs]


def sequence_of(items: Any) -> tuple[str, Cells] | None:
    """The role and the cells of a list of texts, paths or vectors. None for a plain array."""
    if not isinstance(items, list | tuple) and getattr(items, "shape", (0, 0))[1:] != ():
        return None
    values = listed(items) if np.iterable(items) else []
    first = next((value for value in values if not is_missing(value)), None)
    if is_path(first):
        cells = texts(values)
        files = sum(cell.lower().endswith(FILES + OTHER_FILES) for cell in cells)
        are_paths = isinstance(first, os.PathLike) or 2 * files > len(cells)
        return ("path" if are_paths else "text"), cells
    if not isinstance(items, list | tuple) and np.asarray(first).ndim == 1:
        return "embedding", _stacked("embedding", values)
    return None


def _cells(name: str, column: Any) -> Cells:
    array = np.asarray(column)
    kind = array.dtype.kind
    if kind in "biuf" and array.ndim == 2:
        return matrix(array)
    if kind == "f" and array.itemsize < 8:
        return matrix(array[:, None])
    if kind in "iuf" and array.dtype != np.uint64:
        return np.require(array, np.float64 if kind == "f" else np.int64, ["C", "ALIGNED"])
    values = listed(column)
    first = plain(next((value for value in values if not is_missing(value)), None))
    if isinstance(first, list | tuple | np.ndarray) and np.ndim(first) == 1:
        kind = np.asarray(first).dtype.kind
        # Lists of whole numbers may be tokens, of any length.
        is_even = all(isinstance(it, Sized) and len(it) == len(first) for it in values)
        if len(first) and (kind == "f" or (kind in "biu" and is_even)):
            return _stacked(name, values)
    return texts(values)


def _stacked(name: str, rows: list[Any]) -> NDArray[np.float32]:
    width = next(len(row) for row in rows if not is_missing(row))
    for at, row in enumerate(rows):
        if is_missing(row) or len(row) != width:
            cause = "is empty" if is_missing(row) else f"has {len(row)} numbers, not {width}"
            raise ValueError(f"X: row {at} of its column {name!r} {cause}")
    return matrix([plain(row) for row in rows])


def labels_of(y: Any, rows: int) -> list[Any]:
    values = listed(y.to_numpy() if hasattr(y, "columns") else y)
    if values and all(isinstance(it, list) and len(it) == 1 for it in values):
        values = [it[0] for it in values]
    if len(values) != rows or any(isinstance(it, list) for it in values):
        raise ValueError(f"the labels have shape {np.shape(values)}, but there are {rows} items")
    return values


def predictions_of(predictions: Any) -> Table:
    """A classifier's labels or probabilities, as a file would have them."""
    if is_frame(predictions):
        return columns_of(predictions)
    array = np.asarray(plain(predictions))
    if array.ndim == 2 and array.shape[1] > 1:
        return [("prediction", matrix(array))]
    name = getattr(predictions, "name", None)
    cells = texts(labels_of(predictions, len(array)))
    return [(name if isinstance(name, str) and name else "prediction", cells)]


def classes_of(names: list[str], labels: list[Any], ids: NDArray[np.int64]) -> NDArray[Any]:
    """The caller's own value for each class, given the class number of each of its `labels`."""
    own: dict[int, Any] = {}
    for at, label in zip(ids.tolist(), labels, strict=True):
        if at >= 0 and (at not in own or label == names[at]):
            own[at] = label
    values = [own.get(at, name) for at, name in enumerate(names)]
    return np.array(values, dtype=None if len(set(map(type, values))) == 1 else object)


def counts_of(subclasses: Counts, labels: list[Any] | None) -> Any:
    """The setting in a recipe's terms. A list is in the order of the sorted labels."""
    if isinstance(subclasses, str) or not np.iterable(subclasses):
        return _count(subclasses)
    known = {label for label in labels or () if not is_missing(label)}
    if isinstance(subclasses, Mapping):
        if unknown := [name for name in subclasses if labels and name not in known]:
            raise ValueError(f"subclasses names {unknown[0]!r}, which is not among the labels")
        return {_name(name): _count(count) for name, count in subclasses.items()}
    counts = [_count(count) for count in subclasses]
    if len(known) == len(counts) and all(isinstance(label, str) for label in known):
        return dict(zip(sorted(known), counts, strict=True))
    return counts


def _name(label: Any) -> str:
    is_whole = isinstance(label, float | np.floating) and float(label).is_integer()
    return str(int(label) if is_whole else label)


def _count(count: Any) -> int | str:
    if isinstance(count, str) and count == "auto":
        return "auto"
    if np.ndim(count) or np.asarray(count).dtype.kind not in "iu" or count < 1:
        raise ValueError(f"subclasses has {count!r}, but it must have 'auto' or counts from 1")
    return int(count)


def seed_of(seed: int) -> int:
    if not 0 <= operator.index(seed) < 2**64:
        raise ValueError(f"the seed is {seed}, but it must be 0 to 2**64 - 1")
    return operator.index(seed)
