"""A short way to the kernels. PyTorch's dispatcher would cost a small call more than its work."""

import functools
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.autograd import forward_ad

from . import _launch, _library
from ._settings import POOLED, Settings

_PLAIN_KEYS = (
    "CPU CUDA ADInplaceOrView AutogradCPU AutogradCUDA AutocastCPU AutocastCUDA BackendSelect"
)


def _test_of_plainness() -> Callable[[Tensor], bool]:
    """Only private calls can tell. Where they have changed, every call takes the dispatcher."""
    private: Any = torch._C
    try:
        sets = (
            private.DispatchKeySet(getattr(private.DispatchKey, it)) for it in _PLAIN_KEYS.split()
        )
        others: int = ~functools.reduce(lambda first, second: first | second, sets).raw_repr()
        of_tensor, of_thread = private._dispatch_keys, private._dispatch_tls_local_include_set

        def is_plain(x: Tensor) -> bool:
            keys: int = of_tensor(x).raw_repr() | of_thread().raw_repr()
            return not keys & others and forward_ad.unpack_dual(x).tangent is None

        if not is_plain(torch.empty(0, device="meta")):
            return is_plain
    except Exception:
        pass
    return lambda _x: False


is_plain = _test_of_plainness()
"""Whether a tensor is just its memory, and no tracer, mode or transform wants to see the call."""


def forward(x: Tensor, settings: Settings) -> Tensor:
    if x.requires_grad and torch.is_grad_enabled():
        y: Tensor = _Recorded.apply(x, settings)  # type: ignore[no-untyped-call]
        return y
    return _launch.forward(x, settings)


class _Recorded(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, settings: Settings) -> Tensor:
        y = _launch.forward(x, settings)
        # Saving the temperature lets autograd refuse one that has changed in place.
        ctx.save_for_backward(x if settings.member in POOLED else y, settings.stored)
        ctx.settings = settings
        return y

    @staticmethod
    def backward(ctx: Any, dy: Tensor) -> Any:
        saved, _ = ctx.saved_tensors
        if torch.compiler.is_compiling() or torch.is_grad_enabled() or not is_plain(dy):
            return _library.backward(saved, dy, ctx.settings), None
        return _launch.backward(saved, dy, ctx.settings), None
