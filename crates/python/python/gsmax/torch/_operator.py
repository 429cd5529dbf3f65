"""The GSMax family as functions, and GSMax as a layer."""

from typing import Any, cast

import torch
from torch import Tensor

from . import _eager, _formula, _launch, _library
from ._groups import Groups, Temperature, checked_temperature, keep_temperature, sizes_of
from ._settings import Settings
from ._temperature import times_one

DECOMPOSITIONS: dict[Any, Any] = {
    torch.ops.gsmax.forward.default: lambda x, *settings: _formula.forward(x, Settings(*settings))
}
"""For `ExportedProgram.run_decompositions`, to leave only PyTorch's own operators."""

# Up to so many elements, the compiler's own code is done before a call could reach our kernel.
# `scripts/compare_operator.py --small` shows both.
_FUSED_UP_TO = {"cpu": 1 << 14, "cuda": 1 << 20}
# The formula has its own code for each of a list of sizes, which the compiler is slow to make.
_MOST_FUSED_SIZES = 8


@torch.compiler.assume_constant_result  # type: ignore[untyped-decorator]
def _may_be_export() -> bool:
    """The compiler would take `is_exporting` for true, so it must not look inside this."""
    # Before 2.7, PyTorch does not tell an export from a compilation.
    return not hasattr(torch.compiler, "is_exporting") or torch.compiler.is_exporting()


def gsmax(x: Tensor, groups: Groups, temperature: Temperature = 1.0, dim: int = -1) -> Tensor:
    """A softmax with a ground state over each group of neighbours along `dim`.

    `y[i] = exp(x[i] / T) / (1 + sum of exp(x[k] / T))`, where `k` runs over the group of `i`.
    `groups` is a group size or a list of sizes. `temperature` is a number, or a tensor of one
    element, which gets a gradient. `x` holds floats, on the CPU or a CUDA device. The result has
    its dtype, and the arithmetic is in float32 unless that is float64.
    """
    return _member("gsmax", gsmax, x, groups, temperature, dim)


def log_gsmax(x: Tensor, groups: Groups, temperature: Temperature = 1.0, dim: int = -1) -> Tensor:
    """The logarithm of `gsmax`, which stays finite where that rounds to zero."""
    return _member("log_gsmax", log_gsmax, x, groups, temperature, dim)


def ground(x: Tensor, groups: Groups, temperature: Temperature = 1.0, dim: int = -1) -> Tensor:
    """For each group, the chance that none of it is active: `1 / (1 + sum of exp(x[k] / T))`."""
    return _member("ground", ground, x, groups, temperature, dim)


def log_odds(x: Tensor, groups: Groups, temperature: Temperature = 1.0, dim: int = -1) -> Tensor:
    """For each group, `T` times the log-odds that it is active: `T log(sum of exp(x[k] / T))`."""
    return _member("log_odds", log_odds, x, groups, temperature, dim)


def _member(
    name: str, function: Any, x: Tensor, groups: Groups, temperature: Temperature, dim: int
) -> Tensor:
    if isinstance(x, torch.fx.Proxy):
        call = x.tracer.create_proxy("call_function", function, (x, groups, temperature, dim), {})
        return cast(Tensor, call)
    _check(x)
    sizes, temperature = sizes_of(groups, x.size(dim)), checked_temperature(temperature)
    if not isinstance(temperature, Tensor):
        return _apply(x, Settings(sizes, temperature, dim, name, None))

    temperature = temperature.reshape(()).to(torch.promote_types(x.dtype, torch.float32))
    settings = Settings(sizes, 1.0, dim, name, temperature.detach())
    is_plain = torch.compiler.is_compiling() or (
        _eager.is_plain(x) and _eager.is_plain(temperature)
    )
    if is_plain and not (temperature.requires_grad and torch.is_grad_enabled()):
        return _apply(x, settings)
    y = _apply(times_one(x, temperature.detach() / temperature, is_plain), settings)
    # The log-odds alone also have the temperature as a factor.
    return times_one(y, temperature / temperature.detach(), False) if name == "log_odds" else y


def _check(x: Tensor) -> None:
    if not isinstance(x, Tensor):
        raise TypeError(f"x is a {type(x).__name__}, but it must be a tensor")
    if (x.dtype not in _launch.DTYPES and x.dtype != torch.float64) or x.layout != torch.strided:
        raise TypeError(
            f"x is {x.dtype}, {x.layout}, but it must be dense, in bfloat16 or float16, 32 or 64"
        )
    if not (x.is_cpu or x.is_cuda or x.is_meta):
        raise ValueError(f"x is on {x.device}, but it must be on the CPU or a CUDA device")


def _apply(x: Tensor, settings: Settings) -> Tensor:
    """By the shortest way that whatever is watching allows."""
    is_compiling, stored = torch.compiler.is_compiling(), settings.stored
    if x.dtype == torch.float64:
        return _formula.forward(x, settings)
    if not is_compiling and _eager.is_plain(x) and (stored is None or _eager.is_plain(stored)):
        return _eager.forward(x, settings)
    if torch.onnx.is_in_onnx_export():
        return _formula.forward(x, settings)
    if is_compiling and not _may_be_export():
        if _is_small(x, settings):
            return _formula.forward(x, settings)
        if stored is None:
            # An operator's float is a constant, so each new value would be compiled anew.
            stored = x.new_ones((), dtype=torch.float32) * settings.temperature
            settings = Settings(settings.sizes, 1.0, settings.dim, settings.member, stored)
    # A trace should hold the operator itself, so that it can be saved.
    if is_compiling or torch.jit.is_tracing():  # type: ignore[attr-defined, no-untyped-call]
        y: Tensor = torch.ops.gsmax.forward.default(x, *settings)
        return y
    return _library.forward(x, settings)


def _is_small(x: Tensor, settings: Settings) -> bool:
    return len(settings.sizes) <= _MOST_FUSED_SIZES and x.numel() <= _FUSED_UP_TO.get(
        x.device.type, 0
    )


class GSMax(torch.nn.Module):
    """`gsmax` as a layer. By default its groups run along the channels of NCHW.

    A temperature that is an `nn.Parameter` learns with the model. Another tensor is a buffer.
    """

    temperature: Temperature

    def __init__(self, groups: Groups, temperature: Temperature = 1.0, dim: int = 1) -> None:
        super().__init__()
        self.groups, self.dim = groups, dim
        keep_temperature(self, temperature)

    def forward(self, x: Tensor) -> Tensor:
        return gsmax(x, self.groups, self.temperature, self.dim)

    def extra_repr(self) -> str:
        shown = "a tensor" if isinstance(self.temperature, Tensor) else self.temperature
        return f"groups={self.groups}, temperature={shown}, dim={self.dim}"
