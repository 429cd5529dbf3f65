"""From a table's columns to a search's features, as `crates/encode/src/scaler` computes them."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch import Tensor, nn

KNEE = 3.0
MOST_STEPS = 32


class Reorder(nn.Module):
    """From the order of the user's table to that of the columns' names."""

    places: Tensor

    def __init__(self, features: Sequence[Mapping[str, Any]]) -> None:
        super().__init__()
        self.register_buffer("places", torch.tensor([it["place"] for it in features]))

    def forward(self, rows: Tensor) -> Tensor:
        return rows.index_select(1, self.places)


class Scale(nn.Module):
    """Scales numbers. A NaN or a wild value becomes what the rest of its row suggests."""

    limits: Tensor
    before: Tensor
    after: Tensor
    weights: Tensor
    precision: Tensor

    def __init__(self, columns: Sequence[Mapping[str, Any]], precision: Tensor) -> None:
        super().__init__()
        for name in ("limits", "before", "after"):
            self.register_buffer(name, torch.tensor([it[name] for it in columns]).T.contiguous())
        self.register_buffer("weights", torch.tensor([it["weight"] for it in columns]))
        self.register_buffer("precision", precision.reshape(-1, len(columns)))

    def forward(self, rows: Tensor) -> Tensor:
        is_sane = (rows >= self.limits[0]) & (rows <= self.limits[1])
        drawn_in = KNEE * ((rows - self.before[0]) / self.before[1] / KNEE).asinh()
        scaled = torch.where(is_sane, (drawn_in - self.after[0]) / self.after[1], 0.0)
        return self.weights * (self._filled(scaled, ~is_sane) if len(self.precision) else scaled)

    def _filled(self, rows: Tensor, is_blank: Tensor) -> Tensor:
        """Solves for the blanks by conjugate gradients, since ONNX has no solver."""
        step = residual = -(rows @ self.precision) * is_blank
        for _ in range(min(len(self.precision), MOST_STEPS)):
            turned, square = (step @ self.precision) * is_blank, _dot(residual, residual)
            length = square / _dot(step, turned)
            rows, residual = rows + length * step, residual - length * turned
            step = residual + _dot(residual, residual) / square * step
        return rows


def _dot(one: Tensor, other: Tensor) -> Tensor:
    return (one * other).sum(1, keepdim=True).clamp(min=1e-20)
