"""A short way to the kernels. PyTorch's dispatcher would cost a small call more than its work."""

import functools
from typing import Any

import torch
from torch import Tensor
from torch.autograd import forward_ad

from . import _launch, _library

_C: Any = torch._C
_NAMES = "CPU CUDA ADInplaceOrView AutogradCPU AutogradCUDA AutocastCPU AutocastCUDA BackendSelect"
_PLAIN: int = functools.reduce(
    _C.DispatchKeySet.__or__,
    (_C.DispatchKeySet(getattr(_C.DispatchKey, it)) for it in _NAMES.split()),
).raw_repr()


def is_plain(x: Tensor) -> bool:
    """Whether `x` is just its memory, and no tracer, mode or transform wants to see the call."""
    keys: int = _C._dispatch_keys(x).raw_repr() | _C._dispatch_tls_local_include_set().raw_repr()
    return not keys & ~_PLAIN and forward_ad.unpack_dual(x).tangent is None


def forward(x: Tensor, *settings: Any) -> Tensor:
    if x.requires_grad and torch.is_grad_enabled():
        y: Tensor = _Recorded.apply(x, settings)  # type: ignore[no-untyped-call]
        return y
    return _launch.forward(x, *settings)


class _Recorded(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, settings: tuple[Any, ...]) -> Tensor:
        y = _launch.forward(x, *settings)
        ctx.save_for_backward(y)
        ctx.settings = settings
        return y

    @staticmethod
    def backward(ctx: Any, dy: Tensor) -> Any:
        (y,) = ctx.saved_tensors
        if torch.compiler.is_compiling() or torch.is_grad_enabled() or not is_plain(dy):
            return _library.backward(y, dy, *ctx.settings), None
        return _launch.backward(y, dy, *ctx.settings), None
