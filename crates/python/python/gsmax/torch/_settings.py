"""All that a call to the GSMax family has besides its tensors of values."""

from typing import NamedTuple

from torch import Tensor

POOLED = ("ground", "log_odds")
"""The members whose result has a value for each group. Their gradient starts from `x`."""


class Settings(NamedTuple):
    """In the order of the operators' arguments, whose defaults these are."""

    sizes: list[int]
    """Those of the groups, or one that stands for them all."""
    temperature: float
    dim: int
    member: str = "gsmax"
    stored: Tensor | None = None
    """One float32 that takes the place of `temperature`. It gets no gradient here."""


def divisor(settings: Settings) -> float | Tensor:
    return settings.temperature if settings.stored is None else settings.stored


def result_shape(x: Tensor, settings: Settings) -> list[int]:
    shape, sizes, dim = list(x.shape), settings.sizes, settings.dim
    if settings.member in POOLED:
        shape[dim] = len(sizes) if len(sizes) > 1 else shape[dim] // sizes[0]
    return shape
