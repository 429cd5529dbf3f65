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
def search(
    features: int, labels: int, shape: tuple[int, int], counts: Sequence[int] | None, seed: int
) -> tuple[list[bytearray], list[float], list[int]]: ...
