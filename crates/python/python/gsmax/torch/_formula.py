"""GSMax in PyTorch's own operators, for runtimes that do not have ours."""

import torch
from torch import Tensor


def composed(x: Tensor, sizes: list[int], temperature: float, dim: int) -> Tensor:
    """`gsmax::forward`: a softmax over each group with a logit of 0 for the ground."""
    logits = x.float().movedim(dim, -1) / temperature
    if len(sizes) == 1:
        y = _one_group(logits.unflatten(-1, (-1, sizes[0]))).flatten(-2)
    else:
        y = torch.cat([_one_group(group) for group in logits.split_with_sizes(sizes, -1)], -1)
    return y.movedim(-1, dim).to(x.dtype)


def _one_group(logits: Tensor) -> Tensor:
    return torch.nn.functional.pad(logits, (0, 1)).softmax(-1)[..., :-1]


def group_sums(values: Tensor, sizes: list[int], dim: int) -> Tensor:
    """In the place of each value, the sum of its group."""
    sizes = sizes * (values.size(dim) // sum(sizes))
    owners = [group for group, size in enumerate(sizes) for _ in range(size)]
    index = torch.tensor(owners, device=values.device)
    return torch.zeros_like(values).index_add(dim, index, values).index_select(dim, index)
