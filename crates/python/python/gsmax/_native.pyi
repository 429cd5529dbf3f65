from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

def adopt_openmp() -> None: ...
def gsmax(
    inputs: Sequence[int],
    output: int,
    dtype: str,
    shape: tuple[int, int, int],
    sizes: Sequence[int],
    temperature: float,
    place: int | tuple[int, int],
) -> None: ...

class Found:
    subclass: NDArray[np.int64]
    predicted: NDArray[np.uint32]
    confidence: NDArray[np.float32]
    ground: NDArray[np.float32]
    stability: list[float]
    sizes: list[int]
    counts: list[list[int]]
    copies: int
    warnings: list[str]

def search(
    features: NDArray[np.float32],
    labels: NDArray[np.uint32],
    classes: tuple[Sequence[str], Sequence[int | None]],
    granularity: float,
    seed: int,
) -> Found: ...
