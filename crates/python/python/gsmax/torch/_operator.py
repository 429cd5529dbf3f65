"""The operators `gsmax::forward` and `gsmax::backward`, which run on PyTorch's own memory."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.autograd import forward_ad

from .. import _native
from ._groups import Groups, checked_temperature, sizes_of

_DTYPES = {torch.float32: "f32", torch.float16: "f16", torch.bfloat16: "bf16"}


def gsmax(x: Tensor, groups: Groups, temperature: float = 1.0, dim: int = -1) -> Tensor:
    """A softmax with a ground state over each group of neighbours along `dim`.

    `y[i] = exp(x[i] / T) / (1 + sum of exp(x[k] / T))`, where `k` runs over the group of `i`.
    `groups` is a group size or a list of sizes. `x` is float32, float16 or bfloat16, on the CPU or
    a CUDA device. The result has its dtype and layout, and the arithmetic is in float32.
    """
    _check(x)
    # PyTorch would drop the tangent of a custom operator without a word.
    if not torch.compiler.is_compiling() and forward_ad.unpack_dual(x).tangent is not None:
        raise NotImplementedError("gsmax has no forward-mode derivative; use reverse mode")
    sizes = sizes_of(groups, x.size(dim))
    y: Tensor = torch.ops.gsmax.forward.default(x, sizes, checked_temperature(temperature), dim)
    return y


class GSMax(torch.nn.Module):
    """`gsmax` as a layer. By default its groups run along the channels of NCHW."""

    def __init__(self, groups: Groups, temperature: float = 1.0, dim: int = 1) -> None:
        super().__init__()
        self.groups, self.temperature, self.dim = groups, checked_temperature(temperature), dim

    def forward(self, x: Tensor) -> Tensor:
        return gsmax(x, self.groups, self.temperature, self.dim)

    def extra_repr(self) -> str:
        return f"groups={self.groups}, temperature={self.temperature}, dim={self.dim}"


def _check(x: Tensor) -> None:
    if not isinstance(x, Tensor):
        raise TypeError(f"x is a {type(x).__name__}, but it must be a tensor")
    if x.dtype not in _DTYPES or x.layout != torch.strided:
        raise TypeError(
            f"x is {x.dtype}, {x.layout}, but it must be dense float32, float16 or bfloat16"
        )
    if x.device.type not in ("cpu", "cuda", "meta"):
        raise ValueError(f"x is on {x.device}, but it must be on the CPU or a CUDA device")


def _launch(inputs: Sequence[Tensor], sizes: list[int], temperature: float, dim: int) -> Tensor:
    _check(inputs[0])
    # This keeps any dense layout, in which memory is some images of one plane for each channel.
    output = torch.empty_like(inputs[0])
    channels = output.size(dim)
    if output.numel() == 0:
        return output
    dense = [_laid_out_like(output, tensor) for tensor in inputs]
    addresses = [tensor.data_ptr() for tensor in dense]
    shape = (output.numel(), channels, output.stride(dim) if channels > 1 else 1)
    arguments = (addresses, output.data_ptr(), _DTYPES[output.dtype], shape, sizes, temperature)
    if output.is_cpu:
        _native.gsmax(*arguments, torch.get_num_threads())
    else:
        with torch.cuda.device(output.device):
            _native.gsmax(
                *arguments, (output.device.index, torch.cuda.current_stream().cuda_stream)
            )
    return output


def _laid_out_like(model: Tensor, tensor: Tensor) -> Tensor:
    found, wanted = ((it.shape, it.dtype, it.device) for it in (tensor, model))
    if found != wanted:
        raise ValueError(f"the gradient is {found}, but it must be {wanted}")
    if tensor.stride() == model.stride() and tensor.data_ptr() % tensor.element_size() == 0:
        return tensor
    return torch.empty_like(model).copy_(tensor)


def _forward(x: Tensor, sizes: list[int], temperature: float, dim: int) -> Tensor:
    return _launch((x,), sizes, temperature, dim)


def _backward(y: Tensor, dy: Tensor, sizes: list[int], temperature: float, dim: int) -> Tensor:
    return _launch((y, dy), sizes, temperature, dim)


def _keep_output(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
    ctx.save_for_backward(output)
    ctx.settings = inputs[1:]


def _keep_inputs(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
    ctx.save_for_backward(*inputs[:2])
    ctx.settings = inputs[2:]


def _first_derivative(ctx: Any, dy: Tensor) -> tuple[Tensor | None, ...]:
    return torch.ops.gsmax.backward.default(*ctx.saved_tensors, dy, *ctx.settings), None, None, None


def _second_derivative(ctx: Any, slope: Tensor) -> tuple[Tensor | None, ...]:
    (y, dy), (sizes, temperature, dim) = ctx.saved_tensors, ctx.settings
    sizes = sizes * (y.size(dim) // sum(sizes))
    owners = torch.tensor(
        [group for group, size in enumerate(sizes) for _ in range(size)], device=y.device
    )

    def expectation(values: Tensor) -> Tensor:
        return torch.zeros_like(y).index_add(dim, owners, y * values).index_select(dim, owners)

    by_y = (slope * (dy - expectation(dy)) - dy * expectation(slope)) / temperature
    return by_y, torch.ops.gsmax.backward.default(y, slope, *ctx.settings), None, None, None


def _register(name: str, tensors: str, kernel: Any, derivative: Any, keep: Any) -> None:
    schema = f"({tensors}, int[] sizes, float temperature, int dim) -> Tensor"
    torch.library.define(
        name, schema, tags=(torch.Tag.pt2_compliant_tag, torch.Tag.needs_fixed_stride_order)
    )
    torch.library.impl(name, ("cpu", "cuda"), kernel)
    torch.library.register_fake(name, lambda first, *_: torch.empty_like(first))
    torch.library.register_autograd(name, derivative, setup_context=keep)


_native.adopt_openmp()
_register("gsmax::forward", "Tensor x", _forward, _first_derivative, _keep_output)
_register("gsmax::backward", "Tensor y, Tensor dy", _backward, _second_derivative, _keep_inputs)
