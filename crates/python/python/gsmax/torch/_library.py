"""The operators `gsmax::forward` and `gsmax::backward`, with derivatives and batching rules."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from . import _launch
from ._formula import group_sums


class Forward(torch.autograd.Function):
    """`torch.func` and forward mode take derivatives from such a class, not from an operator."""

    generate_vmap_rule = True

    @staticmethod
    def forward(x: Tensor, sizes: list[int], temperature: float, dim: int) -> Any:
        return torch.ops.gsmax.forward.default(x, sizes, temperature, dim)

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
        ctx.save_for_backward(output)
        ctx.save_for_forward(output)
        ctx.settings = inputs[1:]

    @staticmethod
    def backward(ctx: Any, dy: Tensor) -> Any:
        return backward(ctx.saved_tensors[0], dy, *ctx.settings), None, None, None

    @staticmethod
    def jvp(ctx: Any, tangent: Tensor, *_: None) -> Tensor:
        # The Jacobian is symmetric.
        return backward(ctx.saved_tensors[0], tangent, *ctx.settings)


class Backward(torch.autograd.Function):
    """`y * (dy - sum of y * dy) / T`, where the sum is over the group."""

    generate_vmap_rule = True

    @staticmethod
    def forward(y: Tensor, dy: Tensor, sizes: list[int], temperature: float, dim: int) -> Any:
        return torch.ops.gsmax.backward.default(y, dy, sizes, temperature, dim)

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
        ctx.save_for_backward(*inputs[:2])
        ctx.save_for_forward(*inputs[:2])
        ctx.settings = inputs[2:]

    @staticmethod
    def backward(ctx: Any, slope: Tensor) -> Any:
        (y, dy), (sizes, temperature, dim) = ctx.saved_tensors, ctx.settings
        of_dy, of_slope = (group_sums(y * it, sizes, dim) for it in (dy, slope))
        by_y = (slope * (dy - of_dy) - dy * of_slope) / temperature
        return by_y, backward(y, slope, *ctx.settings), None, None, None

    @staticmethod
    def jvp(ctx: Any, of_y: Tensor, of_dy: Tensor, *_: None) -> Any:
        (y, dy), (sizes, temperature, dim) = ctx.saved_tensors, ctx.settings
        now, change = (group_sums(it * dy, sizes, dim) for it in (y, of_y))
        return (of_y * (dy - now) - y * change) / temperature + backward(y, of_dy, *ctx.settings)


class _Sizes(list[int]):
    """One argument to `torch.func`, which would take a plain list apart."""


def forward(x: Tensor, sizes: list[int], *others: Any) -> Tensor:
    y: Tensor = Forward.apply(x, _Sizes(sizes), *others)  # type: ignore[no-untyped-call]
    return y


def backward(y: Tensor, dy: Tensor, sizes: list[int], *others: Any) -> Tensor:
    dx: Tensor = Backward.apply(y, dy, _Sizes(sizes), *others)  # type: ignore[no-untyped-call]
    return dx


def _batched(operator: Any) -> Callable[..., tuple[Tensor, int]]:
    def rule(info: Any, batch_dims: tuple[Any, ...], *arguments: Any) -> tuple[Tensor, int]:
        *tensors, sizes, temperature, dim = arguments
        stacked = [
            it.expand(info.batch_size, *it.shape) if at is None else it.movedim(at, 0)
            for it, at in zip(tensors, batch_dims, strict=False)
        ]
        return operator(*stacked, sizes, temperature, dim + 1 if dim >= 0 else dim), 0

    return rule


def _register(name: str, tensors: str, kernel: Any, rules: Any) -> None:
    schema = f"({tensors}, int[] sizes, float temperature, int dim) -> Tensor"
    tags, full_name = (
        (torch.Tag.pt2_compliant_tag, torch.Tag.needs_fixed_stride_order),
        f"gsmax::{name}",
    )
    torch.library.define(full_name, schema, tags=tags)
    torch.library.impl(full_name, ("cpu", "cuda"), kernel)
    torch.library.register_fake(full_name, lambda first, *_: torch.empty_like(first))
    torch.library.register_autograd(full_name, rules.backward, setup_context=rules.setup_context)
    torch.library.register_vmap(full_name, _batched(getattr(torch.ops.gsmax, name).default))


_register("forward", "Tensor x", _launch.forward, Forward)
_register("backward", "Tensor y, Tensor dy", _launch.backward, Backward)
