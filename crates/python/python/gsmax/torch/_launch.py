"""Runs the kernels on PyTorch's own memory."""

import torch
from torch import Tensor

from .. import _native

_DTYPES = {torch.float32: "f32", torch.float16: "f16", torch.bfloat16: "bf16"}


def check(x: Tensor) -> None:
    if not isinstance(x, Tensor):
        raise TypeError(f"x is a {type(x).__name__}, but it must be a tensor")
    if x.dtype not in _DTYPES or x.layout != torch.strided:
        raise TypeError(
            f"x is {x.dtype}, {x.layout}, but it must be dense float32, float16 or bfloat16"
        )
    if not (x.is_cpu or x.is_cuda or x.is_meta):
        raise ValueError(f"x is on {x.device}, but it must be on the CPU or a CUDA device")


def forward(x: Tensor, sizes: list[int], temperature: float, dim: int) -> Tensor:
    return _launch((x,), sizes, temperature, dim)


def backward(y: Tensor, dy: Tensor, sizes: list[int], temperature: float, dim: int) -> Tensor:
    found, wanted = (dy.shape, dy.dtype, dy.device), (y.shape, y.dtype, y.device)
    if found != wanted:
        raise ValueError(f"the gradient is {found}, but it must be {wanted}")
    return _launch((y, dy), sizes, temperature, dim)


def _launch(inputs: tuple[Tensor, ...], sizes: list[int], temperature: float, dim: int) -> Tensor:
    check(inputs[0])
    # This keeps any dense layout, in which memory is some images of one plane for each channel.
    output = torch.empty_like(inputs[0])
    channels, strides, length = output.shape[dim], output.stride(), output.numel()
    if length == 0:
        return output
    dense = [
        it
        if it.stride() == strides and it.data_ptr() % it.itemsize == 0
        else torch.empty_like(output).copy_(it)
        for it in inputs
    ]
    addresses = [tensor.data_ptr() for tensor in dense]
    shape = (length, channels, strides[dim] if channels > 1 else 1)
    arguments = (addresses, output.data_ptr(), _DTYPES[output.dtype], shape, sizes, temperature)
    if output.is_cpu:
        _native.gsmax(*arguments, torch.get_num_threads())
    else:
        with torch.cuda.device(output.device):
            _native.gsmax(
                *arguments, (output.device.index, torch.cuda.current_stream().cuda_stream)
            )
    return output


_native.adopt_openmp()
