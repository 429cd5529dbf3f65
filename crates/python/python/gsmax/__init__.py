"""GSMax: finds the sub-classes that hide in coarse labels.

`Discoverer` is a scikit-learn estimator, and `discover` is the same search as one call. The
PyTorch operator and head are in `gsmax.torch`.
"""

import importlib
from typing import TYPE_CHECKING, Any

from ._discover import Discovery, discover
from ._embed import embed

if TYPE_CHECKING:
    from ._estimator import Discoverer, load

__all__ = ["Discoverer", "Discovery", "discover", "embed", "load"]


def __getattr__(name: str) -> Any:
    # PyTorch and scikit-learn take seconds to import, which the command has no use for.
    if name == "torch":
        return importlib.import_module("gsmax.torch")
    if name in ("Discoverer", "load"):
        return getattr(importlib.import_module("gsmax._estimator"), name)
    raise AttributeError(f"module 'gsmax' has no attribute {name!r}")
