"""PyTorch twins of gsmax's networks and heads, for comparing losses and speed.

They are plain modules with no Python-side state, so `torch.compile` takes each as one graph.
Their parts are named as in `model.safetensors`.

    network = named_network("wrn-28-10")
    loss = Head("discover", group_size=5)(network(images), coarse_labels)
"""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn import functional

HeadKind = Literal["paper", "control", "discover", "supervised"]
Activation = Callable[[], nn.Module]

SMALL_WIDTHS = ((32,), (64,), (128, 128), (128,))


def gsmax(x: Tensor, group_size: int, temperature: float = 1.0, dim: int = -1) -> Tensor:
    """A softmax over each group of `group_size` along `dim`, with a ground state of logit 0."""
    dim %= x.dim()
    z: Tensor = x.unflatten(dim, (-1, group_size)) / temperature
    shift = z.detach().amax(dim + 1, keepdim=True).clamp(min=0)
    weights = (z - shift).exp()
    return (weights / (weights.sum(dim + 1, keepdim=True) + (-shift).exp())).flatten(dim, dim + 1)


class GSMax(nn.Module):
    """GSMax over the channels, as a hidden activation."""

    def __init__(self, group_size: int, temperature: float = 1.0) -> None:
        super().__init__()
        self.group_size, self.temperature = group_size, temperature

    def forward(self, x: Tensor) -> Tensor:
        return gsmax(x, self.group_size, self.temperature, dim=1)


def _relu() -> nn.Module:
    return nn.ReLU(inplace=True)


def _conv(channels: int, filters: int, kernel: int = 3, stride: int = 1) -> nn.Conv2d:
    return nn.Conv2d(channels, filters, kernel, stride, padding=kernel // 2, bias=False)


class Network(nn.Module):
    """A body, a global average, a linear layer and, if asked for, batch norm on the logits."""

    def __init__(self, features: int, outputs: int, normalise_logits: bool) -> None:
        super().__init__()
        self.linear = nn.Linear(features, outputs)
        self.logit_norm = (
            nn.BatchNorm1d(outputs, affine=False) if normalise_logits else nn.Identity()
        )

    def body(self, images: Tensor) -> Tensor:
        raise NotImplementedError

    def forward(self, images: Tensor) -> Tensor:
        """The logits of a batch of NCHW images."""
        logits: Tensor = self.logit_norm(self.linear(self.body(images).mean((2, 3))))
        return logits

    def load_gsmax(self, tensors: Mapping[str, Tensor]) -> None:
        """Takes every weight and running statistic from the tensors of a `model.safetensors`."""
        pairs = {"affine": ("weight", "bias"), "running": ("running_mean", "running_var")}
        state: dict[str, Tensor] = {}
        for name, tensor in tensors.items():
            layer, part = name.rsplit(".", 1)
            if part in pairs:
                state |= {f"{layer}.{half}": tensor[row] for row, half in enumerate(pairs[part])}
            elif layer != "discover":  # That one says how the page splits a sub-class.
                state[name] = tensor.permute(0, 3, 1, 2) if tensor.dim() == 4 else tensor
        self.load_state_dict(state)


class _Layer(nn.Module):
    def __init__(self, channels: int, filters: int, activation: Activation) -> None:
        super().__init__()
        self.conv = _conv(channels, filters)
        self.norm = nn.BatchNorm2d(filters)
        self.activation = activation()

    def forward(self, x: Tensor) -> Tensor:
        y: Tensor = self.activation(self.norm(self.conv(x)))
        return y


class SmallNet(Network):
    """Stages of 3x3 convolutions with batch norm, and a 2x2 max pool between stages."""

    def __init__(
        self,
        widths: Sequence[Sequence[int]] = SMALL_WIDTHS,
        *,
        outputs: int = 100,
        channels: int = 3,
        activation: Activation = _relu,
        normalise_logits: bool = True,
    ) -> None:
        super().__init__(widths[-1][-1], outputs, normalise_logits)
        self.stages = nn.ModuleList()
        for stage in widths:
            shapes = zip([channels, *stage], stage, strict=False)
            self.stages.append(nn.Sequential(*(_Layer(*shape, activation) for shape in shapes)))
            channels = stage[-1]

    def body(self, images: Tensor) -> Tensor:
        x = images
        for index, stage in enumerate(self.stages):
            x = stage(functional.max_pool2d(x, 2) if index else x)
        return x


class _Block(nn.Module):
    def __init__(
        self, channels: int, filters: int, stride: int, dropout: float, activation: Activation
    ) -> None:
        super().__init__()
        self.norm1 = nn.BatchNorm2d(channels)
        self.conv1 = _conv(channels, filters, stride=stride)
        self.norm2 = nn.BatchNorm2d(filters)
        self.conv2 = _conv(filters, filters)
        self.shortcut = _conv(channels, filters, 1, stride) if channels != filters else None
        self.activation = activation()
        self.dropout = nn.Dropout(dropout)

    def forward(self, x: Tensor) -> Tensor:
        activated = self.activation(self.norm1(x))
        y: Tensor = self.conv2(self.dropout(self.activation(self.norm2(self.conv1(activated)))))
        skip: Tensor = x if self.shortcut is None else self.shortcut(activated)
        return y + skip


class WideResNet(Network):
    """WRN-depth-width, with pre-activation blocks."""

    def __init__(
        self,
        depth: int,
        width: int,
        *,
        dropout: float = 0.3,
        outputs: int = 100,
        channels: int = 3,
        activation: Activation = _relu,
        normalise_logits: bool = True,
    ) -> None:
        if depth < 10 or depth % 6 != 4 or width < 1:
            raise ValueError(f"there is no Wide ResNet of depth {depth} and width {width}")
        super().__init__(64 * width, outputs, normalise_logits)
        self.stem = _conv(channels, 16)
        self.blocks = nn.Sequential()
        channels = 16
        for stage in range(3):
            filters = (16 << stage) * width
            for within in range((depth - 4) // 6):
                stride = 2 if stage > 0 and within == 0 else 1
                self.blocks.append(_Block(channels, filters, stride, dropout, activation))
                channels = filters
        self.norm = nn.BatchNorm2d(channels)
        self.activation = activation()
        for module in self.modules():
            if isinstance(module, nn.Conv2d):
                nn.init.kaiming_uniform_(module.weight, nonlinearity="relu")
        nn.init.zeros_(self.linear.bias)

    def body(self, images: Tensor) -> Tensor:
        maps: Tensor = self.activation(self.norm(self.blocks(self.stem(images))))
        return maps


def named_network(name: str) -> Network:
    """The twin of `gsmax bench --network NAME`, where NAME is `small` or `wrn-DEPTH-WIDTH`.

    Both take 32x32 colour images and have 100 normalised logits, for the `discover` head with 20
    groups of 5. A Wide ResNet has dropout 0.3.
    """
    match name.split("-"):
        case ["small"]:
            return SmallNet()
        case ["wrn", depth, width]:
            return WideResNet(int(depth), int(width))
    raise ValueError(f"no network is named {name!r}: use small or wrn-DEPTH-WIDTH")


class Head(nn.Module):
    """From the logits and the labels to the mean loss, computed in f32 or better."""

    def __init__(
        self,
        kind: HeadKind = "discover",
        group_size: int = 5,
        temperature: float | None = None,
        balance: float = 0.0,
    ) -> None:
        super().__init__()
        self.kind, self.balance = kind, balance
        self.group_size = 1 if kind == "supervised" else group_size
        self.temperature = temperature or (0.25 if kind == "discover" else 1.0)

    def forward(self, logits: Tensor, labels: Tensor) -> Tensor:
        logits = logits.to(torch.promote_types(logits.dtype, torch.float32))
        if self.kind == "paper":
            logits = gsmax(logits, self.group_size, self.temperature)
        groups = logits.unflatten(1, (-1, self.group_size))
        if self.kind == "discover":
            scores = self.temperature * (groups / self.temperature).logsumexp(2)
        else:
            scores = groups.max(2).values
        loss = functional.cross_entropy(scores, labels)
        return loss + self.balance * self._imbalance(groups, labels) if self.balance else loss

    def _imbalance(self, groups: Tensor, labels: Tensor) -> Tensor:
        """How far the batch's mean shares of the neurons are from uniform."""
        own_class = functional.one_hot(labels, groups.shape[1]).unsqueeze(2)
        shares = ((groups / self.temperature).softmax(2) * own_class).mean(0)
        return (shares * (math.prod(shares.shape) * shares + 1e-8).log()).sum()


def optimiser(network: nn.Module, rate: float = 0.1, *, fused: bool = False) -> torch.optim.SGD:
    """The built-in recipes' optimiser: Nesterov momentum, with decay on every parameter."""
    return torch.optim.SGD(
        network.parameters(), rate, momentum=0.9, nesterov=True, weight_decay=5e-4, fused=fused
    )
