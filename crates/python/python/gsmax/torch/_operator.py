"""The operator as a function and as a layer."""

from typing import Any, cast

import torch
from torch import Tensor

from . import _eager, _launch, _library
from ._formula import composed
from ._groups import Groups, checked_temperature, sizes_of

DECOMPOSITIONS: dict[Any, Any] = {torch.ops.gsmax.forward.default: composed}
"""For `ExportedProgram.run_decompositions`, to leave only PyTorch's own operators."""


def gsmax(x: Tensor, groups: Groups, temperature: float = 1.0, dim: int = -1) -> Tensor:
    """A softmax with a ground state over each group of neighbours along `dim`.

    `y[i] = exp(x[i] / T) / (1 + sum of exp(x[k] / T))`, where `k` runs over the group of `i`.
    `groups` is a group size or a list of sizes. `x` is float32, float16 or bfloat16, on the CPU or
    a CUDA device. The result has its dtype and layout, and the arithmetic is in float32.
    """
    if isinstance(x, torch.fx.Proxy):
        call = x.tracer.create_proxy("call_function", gsmax, (x, groups, temperature, dim), {})
        return cast(Tensor, call)
    _launch.check(x)
    settings = sizes_of(groups, x.size(dim)), checked_temperature(temperature), dim
    is_compiling = torch.compiler.is_compiling()
    if not is_compiling and _eager.is_plain(x):
        return _eager.forward(x, *settings)
    if torch.onnx.is_in_onnx_export():
        return composed(x, *settings)
    # A trace should hold the operator itself, so that it can be saved.
    is_traced = is_compiling or torch.jit.is_tracing()  # type: ignore[attr-defined, no-untyped-call]
    y: Tensor = (torch.ops.gsmax.forward.default if is_traced else _library.forward)(x, *settings)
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
