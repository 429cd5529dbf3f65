from collections.abc import Sequence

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
    columns: list[bytearray]
    stability: list[float]
    sizes: list[int]
    counts: list[list[int]]
    copies: int
    warnings: list[str]

def search(
    features: int,
    labels: int,
    shape: tuple[int, int],
    classes: tuple[Sequence[str], Sequence[int | None]],
    granularity: float,
    seed: int,
) -> Found: ...
