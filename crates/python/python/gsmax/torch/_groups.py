"""Group sizes and temperatures as users give them."""

import operator
from collections.abc import Sequence
from numbers import Integral

from torch import Tensor, nn

Groups = int | Sequence[int]
Temperature = float | Tensor


def sizes_of(groups: Groups, channels: int) -> list[int]:
    """The sizes of the groups, or one size that stands for them all."""
    if isinstance(groups, (int, Integral)):
        size = operator.index(groups)
        if size < 1 or channels % size:
            raise ValueError(f"groups of {size} do not fit {channels} channels")
        return [size]
    try:
        sizes = [operator.index(size) for size in groups]
    except TypeError:
        raise TypeError(f"groups is {groups!r}, but it must be a size or a list of sizes") from None
    if not sizes or min(sizes) < 1:
        raise ValueError(f"the group sizes are {sizes}, but each group needs at least 1 channel")
    if sum(sizes) != channels:
        raise ValueError(f"the group sizes {sizes} add up to {sum(sizes)}, not {channels} channels")
    return sizes[:1] if min(sizes) == max(sizes) else sizes


def checked_temperature(temperature: Temperature) -> Temperature:
    """The value of a tensor is checked when a kernel reads it."""
    if isinstance(temperature, Tensor):
        if temperature.numel() != 1 or temperature.is_complex():
            shape, dtype = tuple(temperature.shape), temperature.dtype
            raise ValueError(
                f"the temperature is {dtype} of shape {shape}, but it must be one number"
            )
        return temperature
    if not 1e-30 <= temperature <= 1e30:
        raise ValueError(f"the temperature is {temperature}, but it must be 1e-30 to 1e30")
    return float(temperature)


def keep_temperature(module: nn.Module, temperature: Temperature) -> None:
    """Gives a module its `temperature`, so that a tensor is saved and moved with it."""
    temperature = checked_temperature(temperature)
    if isinstance(temperature, Tensor) and not isinstance(temperature, nn.Parameter):
        if temperature.requires_grad:
            raise TypeError(
                "the temperature needs a gradient, so it must be an nn.Parameter to learn"
            )
        module.register_buffer("temperature", temperature)
    else:
        setattr(module, "temperature", temperature)  # noqa: B010
