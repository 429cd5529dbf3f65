"""Runs the kernels on PyTorch's own memory."""

import torch
from torch import Tensor

from .. import _native
from ._settings import POOLED, Settings, result_shape

DTYPES = {torch.float32: "f32", torch.float16: "f16", torch.bfloat16: "bf16"}


def forward(x: Tensor, settings: Settings) -> Tensor:
    x = _dense(x)
    y = empty_result(x, settings)
    _launch(x, None, y, settings)
    return y


def backward(saved: Tensor, dy: Tensor, settings: Settings) -> Tensor:
    saved = _dense(saved)
    # Where `dy` lies as a result would, nothing touches this memory.
    laid_out = empty_result(saved, settings) if settings.member in POOLED else saved
    found, wanted = [(it.shape, it.dtype, it.device) for it in (dy, laid_out)]
    if found != wanted:
        raise ValueError(f"the gradient is {found}, but it must be {wanted}")
    if dy.stride() != laid_out.stride() or dy.data_ptr() % dy.itemsize:
        dy = torch.empty_like(laid_out).copy_(dy)
    dx = torch.empty_like(saved)
    _launch(saved, dy, dx, settings)
    return dx


def empty_result(x: Tensor, settings: Settings) -> Tensor:
    """Its axes lie in memory in the order of those of `x`."""
    if settings.member not in POOLED:
        return torch.empty_like(x)
    return torch.empty_like(x.narrow(settings.dim, 0, result_shape(x, settings)[settings.dim]))


def _dense(x: Tensor) -> Tensor:
    """In any dense layout, memory is some images of one plane for each channel."""
    is_aligned = x.data_ptr() % x.itemsize == 0
    if is_aligned and x.is_contiguous():
        return x
    dense = torch.empty_like(x)
    return x if is_aligned and dense.stride() == x.stride() else dense.copy_(x)


def _launch(x: Tensor, dy: Tensor | None, output: Tensor, settings: Settings) -> None:
    sizes, temperature, dim, member, stored = settings
    if x.dtype not in DTYPES:
        raise TypeError(f"x is {x.dtype}, but the kernels take float32, float16 or bfloat16")
    if (length := x.numel()) == 0:
        return
    source: float | tuple[int] = temperature
    if stored is not None and stored.is_cpu:
        source = stored.item()
    elif stored is not None:
        # The kernel reads it, so that the host need not wait for the GPU.
        stored = stored.to(x.device, torch.float32).reshape(())
        source = (stored.data_ptr(),)
    channels = x.shape[dim]
    arguments = (
        member,
        (x.data_ptr(), length),
        None if dy is None else (dy.data_ptr(), dy.numel()),
        (output.data_ptr(), output.numel()),
        DTYPES[x.dtype],
        (channels, x.stride(dim) if channels > 1 else 1),
        sizes,
        source,
    )
    if x.is_cpu:
        _native.family(*arguments, torch.get_num_threads())
    else:
        with torch.cuda.device(x.device):
            _native.family(*arguments, (x.device.index, torch.cuda.current_stream().cuda_stream))


_native.adopt_openmp()
