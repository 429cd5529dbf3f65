"""The operators `gsmax::forward` and `gsmax::backward`, with derivatives and batching rules."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from . import _derivatives, _launch
from ._settings import POOLED, Settings

_SCHEMA = 'int[] sizes, float temperature, int dim, str member="gsmax", Tensor? stored=None'


def _save(ctx: Any, tensors: tuple[Tensor, ...], settings: Settings) -> None:
    ctx.save_for_backward(*tensors, settings.stored)
    ctx.save_for_forward(*tensors, settings.stored)
    ctx.settings = settings._replace(stored=None)


def _saved(ctx: Any) -> tuple[list[Tensor], Settings]:
    *tensors, stored = ctx.saved_tensors
    return tensors, ctx.settings._replace(stored=stored)


_NO_GRADIENTS = (None,) * len(Settings._fields)


class Forward(torch.autograd.Function):
    """`torch.func` and forward mode take derivatives from such a class, not from an operator."""

    @staticmethod
    def vmap(*arguments: Any) -> Any:
        return _batched(Forward.apply, 1)(*arguments)

    @staticmethod
    def forward(x: Tensor, *settings: Any) -> Any:
        return torch.ops.gsmax.forward.default(x, *settings)

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
        settings = Settings(*inputs[1:])
        _save(ctx, (inputs[0] if settings.member in POOLED else output,), settings)

    @staticmethod
    def backward(ctx: Any, dy: Tensor) -> Any:
        (saved,), settings = _saved(ctx)
        return backward(saved, dy, settings), *_NO_GRADIENTS

    @staticmethod
    def jvp(ctx: Any, tangent: Tensor, *_: Any) -> Any:
        (saved,), settings = _saved(ctx)
        return _derivatives.of_result(saved, tangent, settings)


class Backward(torch.autograd.Function):
    """The gradient, so that it has derivatives too."""

    @staticmethod
    def vmap(*arguments: Any) -> Any:
        return _batched(Backward.apply, 2)(*arguments)

    @staticmethod
    def forward(saved: Tensor, dy: Tensor, *settings: Any) -> Any:
        return torch.ops.gsmax.backward.default(saved, dy, *settings)

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
        _save(ctx, inputs[:2], Settings(*inputs[2:]))

    @staticmethod
    def backward(ctx: Any, slope: Tensor) -> Any:
        (saved, dy), settings = _saved(ctx)
        by_saved = _derivatives.of_gradient(saved, dy, slope, settings, is_transposed=True)
        return by_saved, _derivatives.of_result(saved, slope, settings), *_NO_GRADIENTS

    @staticmethod
    def jvp(ctx: Any, of_saved: Tensor, of_dy: Tensor, *_: Any) -> Any:
        (saved, dy), settings = _saved(ctx)
        change = _derivatives.of_gradient(saved, dy, of_saved, settings, is_transposed=False)
        return change + backward(saved, of_dy, settings)


class _Sizes(list[int]):
    """One argument to `torch.func`, which would take a plain list apart."""


def forward(x: Tensor, settings: Settings) -> Tensor:
    y: Tensor = Forward.apply(x, _Sizes(settings.sizes), *settings[1:])  # type: ignore[no-untyped-call]
    return y


def backward(saved: Tensor, dy: Tensor, settings: Settings) -> Tensor:
    dx: Tensor = Backward.apply(saved, dy, _Sizes(settings.sizes), *settings[1:])  # type: ignore[no-untyped-call]
    return dx


def _batched(operator: Any, count: int) -> Callable[..., tuple[Tensor, int]]:
    """The rule for an operator with so many tensors before its settings."""

    def rule(info: Any, batch_dims: tuple[Any, ...], *arguments: Any) -> tuple[Tensor, int]:
        settings = Settings(*arguments[count:])
        stacked = [
            it.expand(info.batch_size, *it.shape) if at is None else it.movedim(at, 0)
            for it, at in zip(arguments[:count], batch_dims, strict=False)
        ]
        if settings.stored is not None and batch_dims[-1] is not None:
            # A kernel has one temperature.
            calls = zip(*stacked, settings.stored.movedim(batch_dims[-1], 0), strict=True)
            return torch.stack([operator(*it[:-1], *settings[:-1], it[-1]) for it in calls]), 0
        dim = settings.dim + 1 if settings.dim >= 0 else settings.dim
        return operator(*stacked, *settings._replace(dim=dim)), 0

    return rule


def _register(name: str, tensors: list[str], kernel: Any, fake: Any, rules: Any) -> None:
    def taking_settings(function: Any) -> Any:
        return lambda *given: function(*given[: len(tensors)], Settings(*given[len(tensors) :]))

    schema = f"({''.join(f'Tensor {it}, ' for it in tensors)}{_SCHEMA}) -> Tensor"
    tags = (torch.Tag.pt2_compliant_tag, torch.Tag.needs_fixed_stride_order)
    full_name = f"gsmax::{name}"
    torch.library.define(full_name, schema, tags=tags)
    torch.library.impl(full_name, ("cpu", "cuda"), taking_settings(kernel))
    torch.library.register_fake(full_name, taking_settings(fake))
    torch.library.register_autograd(full_name, rules.backward, setup_context=rules.setup_context)
    operator = getattr(torch.ops.gsmax, name).default
    torch.library.register_vmap(full_name, _batched(operator, len(tensors)))


_register("forward", ["x"], _launch.forward, _launch.empty_result, Forward)
_register("backward", ["y", "dy"], _launch.backward, lambda y, *_: torch.empty_like(y), Backward)
