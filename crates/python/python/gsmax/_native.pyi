from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

def adopt_openmp() -> None: ...
def family(
    member: str,
    x: tuple[int, int],
    dy: tuple[int, int] | None,
    output: tuple[int, int],
    dtype: str,
    shape: tuple[int, int],
    sizes: Sequence[int],
    temperature: float | tuple[int],
    place: int | tuple[int, int],
) -> None: ...

_Table = Sequence[tuple[str, list[str] | NDArray[Any]]]
_Source = str | tuple[NDArray[np.float32], list[str] | None] | _Table
_Placed = dict[str, NDArray[Any]]

def search(
    source: _Source,
    joined: tuple[_Table | None, _Table | None],
    settings: str,
    out: str | None,
    device: str,
    listener: object,
) -> tuple[_Placed, str]: ...
def predict(
    model: bytes,
    edits: str | None,
    source: _Source,
    request: tuple[str, bool],
    device: str,
    listener: object,
) -> _Placed: ...
def embed(
    source: _Source, settings: str, device: str, listener: object
) -> tuple[NDArray[np.float32], int]: ...
def read_run(
    run: str,
) -> tuple[dict[str, bytes], bytes, list[tuple[int, int, str, float | None]]]: ...
def write_run(run: str, files: dict[str, bytes], overwrite: bool, shown: list[str]) -> None: ...
def edit_run(run: str, files: dict[str, bytes], edits: str) -> None: ...
def export_model(run: str) -> tuple[str, dict[str, tuple[str, list[int], bytes]]]: ...
def command(arguments: Sequence[str], team: object | None) -> bool: ...

class Tokeniser:
    def __init__(self, settings: str, tokenizer: str, rules: str) -> None: ...
    def pieces(self, texts: list[str]) -> list[list[list[int]]]: ...
