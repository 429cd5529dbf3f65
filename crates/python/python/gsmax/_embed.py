"""The features of pictures or texts."""

import json
import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native, _search
from ._progress import Progress


def embed(
    items: Any,
    backbone: str | os.PathLike[str] | None = None,
    *,
    pixels: int | None = None,
    precision: str | int = "auto",
    device: str = "auto",
    progress: bool | None = None,
) -> NDArray[np.float32]:
    """A row of features for each of the `items`: texts, paths of pictures, a table, or a folder.

    `backbone` and `precision` are any that the command takes. An item that cannot be read gets a
    warning and a row of NaN, so that the others keep their places.
    """
    given = _search.others(items, {})
    if given is None:
        raise TypeError("the items must be texts, paths of pictures, a table of either, or a path")
    name = None if backbone is None else os.fspath(backbone)
    network = {"backbone": name, "pixels": pixels, "precision": _search.precision_of(precision)}
    settings = json.dumps(network | {"columns": given.columns})
    with Progress(progress) as listener:
        values, width = _native.embed(given.source, settings, device, listener)
    return values.reshape(-1, width)
