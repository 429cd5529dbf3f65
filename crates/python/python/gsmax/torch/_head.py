"""The head that grows a neuron for each sub-class, and its loss."""

import itertools
from typing import Any

import torch
import torch.distributed as distributed
import torch.nn.functional as functional
from torch import Tensor, nn

from ._groups import Groups, checked_temperature

_MOMENTUM = 0.1
_EPSILON = 1e-5


class DiscoveryHead(nn.Module):
    """Takes the place of a classifier's last linear layer, with a group of neurons for each class.

    `subclasses` is the size of every group, or a list of sizes. The output is a logit for each
    neuron, normalised over the batch, which is what keeps neurons alive. In a process group the
    batch is that of all the processes, or of those in `process_group`, so each of them must take
    every training step.
    """

    running_mean: Tensor
    running_var: Tensor
    members: Tensor

    def __init__(
        self,
        in_features: int,
        classes: int,
        subclasses: Groups,
        temperature: float = 0.25,
        process_group: "distributed.ProcessGroup | None" = None,
    ) -> None:
        super().__init__()
        given = torch.as_tensor(subclasses)
        sizes: list[int] = given.tolist() if given.ndim else [int(given)] * classes
        if given.is_floating_point() or len(sizes) != classes or min(sizes, default=0) < 1:
            raise ValueError(
                f"subclasses is {subclasses}, but {classes} classes need a count from 1 each"
            )
        self.temperature, neurons = checked_temperature(temperature), sum(sizes)
        self.process_group = process_group
        self.linear = nn.Linear(in_features, neurons, bias=False)
        self.register_buffer("running_mean", torch.zeros(neurons))
        self.register_buffer("running_var", torch.ones(neurons))
        # A row of neurons for each class. Short rows are filled up with one that does not exist.
        members = torch.full((classes, max(sizes)), neurons)
        for row, size, end in zip(members, sizes, itertools.accumulate(sizes), strict=True):
            row[:size] = torch.arange(end - size, end)
        self.register_buffer("members", members, persistent=False)

    def forward(self, features: Tensor) -> Tensor:
        logits: Tensor = self.linear(features)
        logits = logits.to(torch.promote_types(logits.dtype, torch.float32))
        mean, variance = (
            self._batch_statistics(logits)
            if self.training
            else (self.running_mean, self.running_var)
        )
        return (logits - mean) * torch.rsqrt(variance + _EPSILON)

    def log_odds(self, logits: Tensor) -> Tensor:
        """Each class's log-odds of being active: the logits of the coarse task."""
        return self.temperature * self._by_class(logits).logsumexp(-1)

    def subclass(self, logits: Tensor, labels: Tensor | None = None) -> Tensor:
        """The strongest neuron of each item's class, or without `labels` of its predicted class.

        A negative label stands for none.
        """
        classes = self.log_odds(logits).argmax(-1)
        if labels is not None:
            classes = labels.where(labels >= 0, classes)
        return self.members[classes, self._inside(logits, classes).argmax(-1)]

    def _by_class(self, logits: Tensor) -> Tensor:
        return functional.pad(logits / self.temperature, (0, 1), value=-torch.inf)[:, self.members]

    def _inside(self, logits: Tensor, classes: Tensor) -> Tensor:
        return self._by_class(logits)[torch.arange(len(logits), device=logits.device), classes]

    def _batch_statistics(self, logits: Tensor) -> tuple[Tensor, Tensor]:
        mean, count = _mean_over_processes(logits, self.process_group)
        variance, _ = _mean_over_processes((logits - mean).square(), self.process_group)
        with torch.no_grad():
            unbiased = variance * count / (count - 1).clamp(min=1)
            # Fewer than two rows have no statistics.
            for running, new in ((self.running_mean, mean), (self.running_var, unbiased)):
                running.lerp_(new.to(running.dtype).where(count > 1, running), _MOMENTUM)
        return mean, variance


class DiscoveryLoss(nn.Module):
    """Cross-entropy on the log-odds of `head`, from its logits and the coarse labels.

    `balance` weighs the KL divergence of the batch's use of the neurons from an even one. That
    helps with few, easy classes, and hurts with many.
    """

    def __init__(self, head: DiscoveryHead, balance: float = 0.0) -> None:
        super().__init__()
        # In a list the head is no sub-module, so its parameters are not counted twice.
        self._heads, self.balance = [head], balance

    def forward(self, logits: Tensor, labels: Tensor) -> Tensor:
        (head,) = self._heads
        loss = functional.cross_entropy(head.log_odds(logits), labels)
        if not self.balance:
            return loss
        # Cross-entropy ignores a label of -100, and so does this term.
        classes, neurons = labels.clamp(min=0), logits.size(-1)
        shares = head._inside(logits, classes).softmax(-1) * (labels >= 0)[:, None]
        spread = shares.new_zeros(len(logits), neurons + 1)
        spread = spread.scatter(1, head.members[classes], shares)[:, :-1]
        use = (
            _mean_over_processes(spread, head.process_group)[0] if head.training else spread.mean(0)
        )
        use = use / use.sum()
        return loss + self.balance * (use * (use * neurons).clamp(min=1e-30).log()).sum()


class _SumOverProcesses(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, part: Tensor, group: Any) -> Tensor:
        ctx.group = group
        total = part.clone(memory_format=torch.contiguous_format)
        distributed.all_reduce(total, group=group)
        return total

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Any:
        return _SumOverProcesses.apply(gradient, ctx.group), None  # type: ignore[no-untyped-call]


def _mean_over_processes(rows: Tensor, group: Any) -> tuple[Tensor, Tensor]:
    """The mean of the rows of every process, and their number."""
    sums = functional.pad(rows, (0, 1), value=1).sum(0)
    if distributed.is_available() and distributed.is_initialized():
        sums = _SumOverProcesses.apply(sums, group)  # type: ignore[no-untyped-call]
    return sums[:-1] / sums[-1], sums[-1].detach()
