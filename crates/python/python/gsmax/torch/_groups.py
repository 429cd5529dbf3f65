"""Group sizes and temperatures as users give them."""

import operator
from collections.abc import Sequence
from numbers import Integral

Groups = int | Sequence[int]


def sizes_of(groups: Groups, channels: int) -> list[int]:
    """The sizes of the groups, or one size that stands for them all."""
    if isinstance(groups, int | Integral):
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
    return sizes


def checked_temperature(temperature: float) -> float:
    if not 1e-30 <= temperature <= 1e30:
        raise ValueError(f"the temperature is {temperature}, but it must be 1e-30 to 1e30")
    return float(temperature)
