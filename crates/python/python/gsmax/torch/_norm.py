"""Batch norm over the rows of every process, on any device."""

from typing import Any

import torch
import torch.distributed as distributed
import torch.nn.functional as functional
from torch import Tensor, nn


class JoinedNorm(nn.BatchNorm1d):
    """It is a batch norm to PyTorch too, so that `update_bn` and its like find it."""

    running_mean: Tensor
    running_var: Tensor
    num_batches_tracked: Tensor

    def __init__(self, features: int, process_group: Any) -> None:
        super().__init__(features, affine=False)
        self.process_group = process_group

    def forward(self, input: Tensor) -> Tensor:
        running = self.running_mean, self.running_var
        mean, variance = self._batch_statistics(input) if self.training else running
        return (input - mean) * torch.rsqrt(variance + self.eps)

    def _batch_statistics(self, rows: Tensor) -> tuple[Tensor, Tensor]:
        mean, count = mean_over_processes(rows, self.process_group)
        variance, _ = mean_over_processes((rows - mean).square(), self.process_group)
        with torch.no_grad():
            # Fewer than two rows have no statistics.
            counts = count > 1
            batches = self.num_batches_tracked.add_(counts).clamp(min=1)
            weight = counts * (1 / batches if self.momentum is None else self.momentum)
            unbiased = variance * count / (count - 1).clamp(min=1)
            for running, new in ((self.running_mean, mean), (self.running_var, unbiased)):
                running.lerp_(
                    new.to(running.dtype).where(counts, running), weight.to(running.dtype)
                )
        return mean, variance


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


def mean_over_processes(rows: Tensor, group: Any) -> tuple[Tensor, Tensor]:
    """The mean of the rows of every process, and their number."""
    sums = functional.pad(rows, (0, 1), value=1).sum(0)
    if distributed.is_available() and distributed.is_initialized():
        sums = _SumOverProcesses.apply(sums, group)  # type: ignore[no-untyped-call]
    return sums[:-1] / sums[-1], sums[-1].detach()
