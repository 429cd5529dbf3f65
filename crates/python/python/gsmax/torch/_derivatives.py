"""The derivatives that have no kernel: forward mode, and those of the gradient itself.

`saved` is what the gradient starts from: `x` for a pooled member, and else the result.
"""

from torch import Tensor

from ._formula import LEAST_TOTAL, by_group, weigh
from ._settings import POOLED, Settings, divisor


def _sum(values: Tensor) -> Tensor:
    return values.sum(-1, keepdim=True)


def _chances(saved: Tensor, settings: Settings) -> tuple[Tensor, Tensor | float]:
    """Each channel's chance. A pooled result's gradient is that times the second value."""
    member, temperature = settings.member, divisor(settings)
    if member not in POOLED:
        return saved if member == "gsmax" else saved.exp(), 1.0
    shift, _, weights, total = weigh(saved, temperature, member == "ground")
    chances = weights / total.clamp(min=LEAST_TOTAL)
    return chances, -(
        -shift / temperature
    ).exp() / total / temperature if member == "ground" else 1.0


def of_result(saved: Tensor, of_x: Tensor, settings: Settings) -> Tensor:
    """The Jacobian times a change of `x`."""

    def change(saved: Tensor, of_x: Tensor) -> Tensor:
        chances, factor = _chances(saved, settings)
        mean = _sum(chances * of_x)
        if settings.member in POOLED:
            return factor * mean
        of_log = (of_x - mean) / divisor(settings)
        return chances * of_log if settings.member == "gsmax" else of_log

    return by_group(change, settings, [saved, of_x]).to(saved.dtype)


def of_gradient(
    saved: Tensor, dy: Tensor, vector: Tensor, settings: Settings, is_transposed: bool
) -> Tensor:
    """The gradient's Jacobian by `saved`, times a vector. All but GSMax's are symmetric."""
    member = settings.member

    def change(saved: Tensor, vector: Tensor, dy: Tensor) -> Tensor:
        chances, factor = _chances(saved, settings)
        if member == "gsmax":
            left, right = (dy, chances) if is_transposed else (chances, dy)
            return vector * (dy - _sum(chances * dy)) - left * _sum(right * vector)
        if member == "log_gsmax":
            return -chances * vector * _sum(dy)
        # The ground state's chance is a factor of its gradient, and falls as the others do.
        falls = 2 if member == "ground" else 1
        return dy * factor * chances * (vector - falls * _sum(chances * vector))

    tensors = ([saved, vector], dy) if member in POOLED else ([saved, vector, dy], None)
    return (by_group(change, settings, *tensors) / divisor(settings)).to(saved.dtype)
