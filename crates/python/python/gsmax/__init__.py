"""GSMax: finds the sub-classes that hide in coarse labels.

`discover` needs only NumPy. The PyTorch operator and head are in `gsmax.torch`.
"""

import importlib
from types import ModuleType

from ._discover import Discovery, discover

__all__ = ["Discovery", "discover"]


def __getattr__(name: str) -> ModuleType:
    # PyTorch takes seconds to import, and may not be installed.
    if name == "torch":
        return importlib.import_module("gsmax.torch")
    raise AttributeError(f"module 'gsmax' has no attribute {name!r}")
