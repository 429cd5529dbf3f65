"""The GSMax family in PyTorch's own operators.

It serves float64, runtimes that do not have our operators, and the compiler on small tensors.
"""

from collections.abc import Callable

import torch
from torch import Tensor

from ._settings import Settings, divisor

# After the shift a total is at least 1, unless every logit is -inf. Then this stands in for it.
LEAST_TOTAL = 0.5


def forward(x: Tensor, settings: Settings) -> Tensor:
    member, temperature = settings.member, divisor(settings)

    def result(logits: Tensor) -> Tensor:
        shift, shifted, weights, total = weigh(logits, temperature, member != "log_odds")
        if member == "gsmax":
            return weights / total
        if member == "log_gsmax":
            return shifted - total.log()
        if member == "ground":
            return (-shift / temperature).exp() / total
        odds = shift + temperature * total.clamp(min=LEAST_TOTAL).log()
        return odds.masked_fill(total == 0, -torch.inf)

    return by_group(result, settings, [x]).to(x.dtype)


def weigh(
    logits: Tensor, temperature: float | Tensor, has_ground: bool
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """The shift, the shifted logits over the temperature, their exponentials, and the total."""
    least = 0.0 if has_ground else torch.finfo(logits.dtype).min
    shift = logits.detach().amax(-1, keepdim=True).clamp(min=least)
    shifted = (logits - shift) / temperature
    weights = shifted.exp()
    total = weights.sum(-1, keepdim=True)
    return shift, shifted, weights, total + (-shift / temperature).exp() if has_ground else total


def by_group(
    function: Callable[..., Tensor],
    settings: Settings,
    per_channel: list[Tensor],
    per_group: Tensor | None = None,
) -> Tensor:
    """Applies `function` to groups that lie along the last axis, in float32 or better."""
    sizes, first = settings.sizes, per_channel[0]
    # The older ONNX exporter mistakes axes that are counted from the end.
    dim, last = settings.dim % first.dim(), first.dim() - 1
    dtype = torch.promote_types(first.dtype, torch.float32)
    cuts = [(it, sizes) for it in per_channel]
    if per_group is not None:
        cuts.append((per_group, [1] * len(sizes)))
    cuts = [(it.to(dtype).movedim(dim, last), own) for it, own in cuts]
    if len(sizes) == 1:
        count = first.size(dim) // sizes[0]
        # That exporter would also take the batch's size for a constant after `unflatten`.
        result = function(*[it.reshape(*it.shape[:-1], count, own[0]) for it, own in cuts])
        return result.flatten(-2).movedim(last, dim)
    split = [it.split_with_sizes(own, -1) for it, own in cuts]
    results = [function(*[it[at] for it in split]) for at in range(len(sizes))]
    return torch.cat([it.movedim(last, dim) for it in results], dim)
