"""The gradient of a temperature that is a tensor.

The kernels take its present value, `T0`, as a constant. Every member depends on `x / T`, which is
`(x T0 / T) / T0`. So `x` is first multiplied by `T0 / T`, whose value is 1, and autograd does
the rest.
"""

from typing import Any

import torch
from torch import Tensor


def times_one(x: Tensor, one: Tensor, is_plain: bool) -> Tensor:
    """The values of `x`. If it `is_plain`, they are not even copied."""
    if is_plain:
        same: Tensor = _Unchanged.apply(x, one)  # type: ignore[no-untyped-call]
        return same
    return (_finite(x) * one).where(~x.isneginf(), -torch.inf).to(x.dtype)


def _finite(x: Tensor) -> Tensor:
    """A logit of -inf has no gradient, and zero times it would be NaN."""
    return x.nan_to_num(torch.nan, torch.inf, 0.0).to(torch.promote_types(x.dtype, torch.float32))


class _Unchanged(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, one: Tensor) -> Tensor:
        ctx.save_for_backward(x, one)
        return x.view_as(x)

    @staticmethod
    def backward(ctx: Any, slope: Tensor) -> tuple[Tensor, Tensor]:
        x, one = ctx.saved_tensors
        # Only a second derivative needs the factor.
        by_x = slope * one if torch.is_grad_enabled() else slope
        return by_x, (_finite(x) * slope).sum().to(one.device, one.dtype)
