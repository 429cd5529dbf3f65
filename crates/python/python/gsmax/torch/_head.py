"""The head that grows a neuron for each sub-class, and its loss."""

import itertools
from collections.abc import Callable
from typing import Any

import torch
import torch.distributed as distributed
import torch.nn.functional as functional
from torch import Tensor, nn

from ._groups import Groups, Temperature, keep_temperature
from ._norm import JoinedNorm, mean_over_processes


def _as_rows(logits: Tensor) -> Tensor:
    return logits.reshape(-1, logits.size(-1))


def _labels_for(logits: Tensor, labels: Tensor) -> Tensor:
    """Without this check, labels of another shape could be broadcast."""
    items = labels.shape[:-1] if labels.is_floating_point() else labels.shape
    if items != logits.shape[:-1]:
        found, wanted = tuple(labels.shape), tuple(logits.shape)
        raise ValueError(f"labels of shape {found} do not fit logits of shape {wanted}")
    return labels


class DiscoveryHead(nn.Module):
    """Takes the place of a classifier's last linear layer, with a group of neurons for each class.

    `subclasses` is the size of every group, or a list of sizes. The output is a logit for each
    neuron, normalised over the batch, which is what keeps neurons alive. In a process group the
    batch is that of all the processes, or of those in `process_group`, so each of them must take
    every training step. The features may have any leading dimensions, such as a batch of tokens.
    """

    members: Tensor
    sizes: Tensor
    temperature: Temperature
    _version = 3

    def __init__(
        self,
        in_features: int,
        classes: int,
        subclasses: Groups,
        temperature: Temperature = 0.25,
        process_group: "distributed.ProcessGroup | None" = None,
    ) -> None:
        super().__init__()
        given = torch.as_tensor(subclasses, device="cpu")
        sizes: list[int] = given.tolist() if given.ndim else [int(given)] * classes
        if given.is_floating_point() or len(sizes) != classes or min(sizes, default=0) < 1:
            raise ValueError(
                f"subclasses is {subclasses}, but {classes} classes need a count from 1 each"
            )
        keep_temperature(self, temperature)
        neurons = sum(sizes)
        self.process_group, self._sizes = process_group, sizes
        self.linear = nn.Linear(in_features, neurons, bias=False)
        self.norm = JoinedNorm(neurons, process_group)
        self._list_members(self.linear.weight.device)

    def forward(self, features: Tensor) -> Tensor:
        logits: Tensor = self.linear(features)
        # The sum is float32 or wider, in a way that every release of `torch.fx` can trace.
        rows = _as_rows(logits) + logits.new_zeros(1, dtype=torch.float32)
        normalised: Tensor = self.norm(rows)
        return normalised.reshape(logits.shape)

    def reset_parameters(self) -> None:
        """Gives it new weights and statistics, as it needs after `to_empty`."""
        self.linear.reset_parameters()
        self.norm.reset_parameters()

    def log_odds(self, logits: Tensor) -> Tensor:
        """Each class's log-odds of being active: the logits of the coarse task."""
        return self.temperature * self._scaled(logits)[..., self.members].logsumexp(-1)

    def subclass(self, logits: Tensor, labels: Tensor | None = None) -> Tensor:
        """The strongest neuron of each item's class, or without `labels` of its predicted class.

        A negative label stands for none.
        """
        classes = self.log_odds(logits).argmax(-1)
        if labels is not None:
            classes = _labels_for(logits, labels).where(labels >= 0, classes)
        return self.members[classes, self._inside(logits, classes).argmax(-1)]

    def _inside(self, logits: Tensor, classes: Tensor) -> Tensor:
        """Each item's logits in its class, over the temperature."""
        return self._scaled(logits).gather(-1, self.members[classes])

    def _scaled(self, logits: Tensor) -> Tensor:
        """Over the temperature, and followed by the neuron that does not exist."""
        return functional.pad(logits / self.temperature, (0, 1), value=-torch.inf)

    def _list_members(self, device: torch.device) -> None:
        """A row of neurons for each class. Short rows are filled with one that does not exist."""
        ends, width = list(itertools.accumulate(self._sizes)), max(self._sizes)
        rows = [
            [*range(end - size, end), *[ends[-1]] * (width - size)]
            for size, end in zip(self._sizes, ends, strict=True)
        ]
        self.register_buffer("members", torch.tensor(rows, device=device), persistent=False)
        # The state holds them, since the weights of other groups may have the same shape.
        self.register_buffer("sizes", torch.tensor(self._sizes, device=device))

    def _apply(self, fn: Callable[[Tensor], Tensor], recurse: bool = True) -> "DiscoveryHead":
        super()._apply(fn, recurse)  # type: ignore[no-untyped-call]
        # `to_empty` leaves any values in it, and no state holds the right ones.
        self._list_members(self.members.device)
        return self

    def _load_from_state_dict(self, state: dict[str, Any], prefix: str, *others: Any) -> None:
        # Version 1 of the state had the statistics in the head itself.
        for name in ("running_mean", "running_var"):
            if prefix + name in state:
                state[f"{prefix}norm.{name}"] = state.pop(prefix + name)
        # Before version 3 it had no sizes, so those states are taken at their word.
        stored = state.setdefault(f"{prefix}sizes", self.sizes)
        if not stored.is_meta and stored.tolist() != self._sizes:
            found, own = stored.tolist(), self._sizes
            raise RuntimeError(f"the state has groups of {found} neurons, but this head has {own}")
        super()._load_from_state_dict(state, prefix, *others)
        if self.members.is_meta and (weight := state.get(f"{prefix}linear.weight")) is not None:
            self._list_members(weight.device)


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
        logits, labels = _as_rows(logits), _labels_for(logits, labels)
        labels = _as_rows(labels) if labels.is_floating_point() else labels.reshape(-1)
        loss = functional.cross_entropy(head.log_odds(logits), labels)
        if not self.balance:
            return loss
        # Cross-entropy ignores a label of -100, and so does this term.
        classes, neurons = labels.clamp(min=0), logits.size(-1)
        shares = head._inside(logits, classes).softmax(-1) * (labels >= 0)[:, None]
        spread = shares.new_zeros(len(logits), neurons + 1)
        spread = spread.scatter(1, head.members[classes], shares)[:, :-1]
        use = (
            mean_over_processes(spread, head.process_group)[0] if head.training else spread.mean(0)
        )
        use = use / use.sum()
        return loss + self.balance * (use * (use * neurons).clamp(min=1e-30).log()).sum()
