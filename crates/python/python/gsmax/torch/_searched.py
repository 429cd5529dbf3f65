"""The layer that a search puts on features, as `crates/search` computes it."""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn

RIVALRY = 0.75
USUAL_SQUARE = 256.0


class SearchedLayer(nn.Module):
    """A logit falls with the distance from its centre, and as another class comes nearer."""

    mean: Tensor
    low: Tensor
    high: Tensor
    used: Tensor
    axes: Tensor
    centres: Tensor
    offsets: Tensor
    owners: Tensor

    def __init__(
        self, layer: Mapping[str, Any], sizes: list[int], tensors: Mapping[str, Tensor]
    ) -> None:
        super().__init__()
        mean, screen = tensors["discover.mean"], layer["screen"]
        limits = torch.tensor(screen["limits"] or [[-torch.inf, torch.inf]] * len(mean))
        used = torch.ones(len(mean), dtype=torch.bool)
        used[screen["ignored"]] = False
        buffers = {
            "mean": mean,
            "low": limits[:, 0].clone(),
            "high": limits[:, 1].clone(),
            "used": used,
            "axes": tensors["discover.axes"],
            "centres": tensors["discover.centres"],
            "offsets": torch.tensor(layer["offsets"]),
            "owners": torch.arange(len(sizes)).repeat_interleave(torch.tensor(sizes)),
        }
        for name, value in buffers.items():
            self.register_buffer(name, value)
        self.scale, self.radial, self.gain = layer["scale"], layer["radial"], layer["gain"]
        self.has_rivals = len(sizes) > 1

    def forward(self, features: Tensor) -> Tensor:
        # A wild cell counts as missing, unless its row has many.
        wild = (features < self.low) | (features > self.high)
        wild = wild & (wild.sum(1, keepdim=True) <= -(-len(self.mean) // 4))
        centred = ((features - self.mean) * self.scale).clamp(-1e6, 1e6) * (self.used & ~wild)
        projected = centred @ self.axes.T
        height = torch.full_like(projected[:, :1], (USUAL_SQUARE / len(self.axes)) ** 0.5)
        raised = torch.cat([projected, height], 1)
        square = raised.square().sum(1, keepdim=True)
        length = self.radial * 0.5 * (square / USUAL_SQUARE).log()
        points = torch.cat([raised / square.sqrt(), length], 1)

        lengths = points.square().sum(1, keepdim=True) + self.centres.square().sum(1)
        distances = (lengths - 2 * points @ self.centres.T).clamp(min=0) + self.offsets
        first, nearest = distances.min(1, keepdim=True)
        is_winner = self.owners == self.owners[nearest]
        second = distances.masked_fill(is_winner, torch.inf).amin(1, keepdim=True)
        rival = torch.where(is_winner, second, first) if self.has_rivals else 0.0
        logits: Tensor = self.gain * (distances - RIVALRY * rival)
        return logits
