"""gsmax's networks as PyTorch modules, built from a model file's settings and tensors."""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn

from ._operator import GSMax

Settings = Mapping[str, Any]


class Layers:
    """Makes each layer from the tensors that have its name."""

    def __init__(self, tensors: Mapping[str, Tensor]) -> None:
        self.tensors = tensors

    def has(self, name: str) -> bool:
        return any(f"{name}.{part}" in self.tensors for part in ("weight", "running"))

    def conv(self, name: str, stride: int = 1, padding: int | None = None) -> nn.Conv2d:
        weight = self.tensors[f"{name}.weight"].permute(0, 3, 1, 2)
        filters, channels, kernel, _ = weight.shape
        padding = kernel // 2 if padding is None else padding
        conv = nn.Conv2d(channels, filters, kernel, stride, padding, bias=False, device="meta")
        conv.weight = nn.Parameter(weight.contiguous())
        if f"{name}.bias" in self.tensors:
            conv.bias = nn.Parameter(self.tensors[f"{name}.bias"])
        return conv

    def linear(self, name: str) -> nn.Linear:
        weight = self.tensors[f"{name}.weight"]
        linear = nn.Linear(weight.shape[1], weight.shape[0], device="meta")
        linear.weight, linear.bias = (
            nn.Parameter(weight),
            nn.Parameter(self.tensors[f"{name}.bias"]),
        )
        return linear

    def norm(
        self, name: str, kind: type[nn.BatchNorm1d | nn.BatchNorm2d] = nn.BatchNorm2d
    ) -> nn.Module:
        mean, variance = self.tensors[f"{name}.running"]
        norm = kind(len(mean), affine=f"{name}.affine" in self.tensors)
        norm.running_mean, norm.running_var = mean.clone(), variance.clone()
        if norm.affine:
            norm.weight, norm.bias = (
                nn.Parameter(it.clone()) for it in self.tensors[f"{name}.affine"]
            )
        return norm


class Residual(nn.Module):
    def __init__(self, branch: nn.Module, shortcut: nn.Module) -> None:
        super().__init__()
        self.branch, self.shortcut = branch, shortcut

    def forward(self, x: Tensor) -> Tensor:
        total: Tensor = self.branch(x) + self.shortcut(x)
        return total


class Maxout(nn.Module):
    """The maximum of each group of channels, of which the last may be short."""

    def __init__(self, width: int, size: int) -> None:
        super().__init__()
        self.size = size
        self.register_buffer("order", torch.arange(width + -width % size).clamp(max=width - 1))

    def forward(self, x: Tensor) -> Tensor:
        groups: Tensor = x.index_select(1, self.get_buffer("order")).unflatten(1, (-1, self.size))
        return groups.amax(2)


class AsVector(nn.Module):
    """All of a map as the channels of one pixel, in gsmax's order, which has the channels last."""

    def forward(self, x: Tensor) -> Tensor:
        return x.permute(0, 2, 3, 1).flatten(1) if x.dim() == 4 else x


def body(layers: Layers, network: Settings) -> nn.Sequential:
    """From standardised images to the features."""
    name = network["name"]
    if name == "stack":
        return _stack(layers, network)
    maps = (
        resnet(layers)
        if name == "resnet"
        else (_small if name == "small" else _wide)(layers, network)
    )
    return pooled(maps)


def pooled(maps: list[nn.Module]) -> nn.Sequential:
    return nn.Sequential(*maps, nn.AdaptiveAvgPool2d(1), nn.Flatten())


def _activation(network: Settings) -> nn.Module:
    hidden = network.get("gsmax")
    return GSMax(hidden["group_size"], hidden["temperature"]) if hidden else nn.ReLU()


def _small(layers: Layers, network: Settings) -> list[nn.Module]:
    maps: list[nn.Module] = []
    for stage, widths in enumerate(network.get("widths") or [[32], [64], [128, 128], [128]]):
        maps += [nn.MaxPool2d(2)] if stage else []
        for name in (f"stages.{stage}.{layer}" for layer in range(len(widths))):
            maps += [layers.conv(f"{name}.conv"), layers.norm(f"{name}.norm"), _activation(network)]
    return [*maps, nn.Dropout(network["dropout"])]


def _wide(layers: Layers, network: Settings) -> list[nn.Module]:
    maps: list[nn.Module] = [layers.conv("stem")]
    per_stage = (int(network["name"].split("-")[1]) - 4) // 6
    for block in range(3 * per_stage):
        name, stride = f"blocks.{block}", 2 if block and block % per_stage == 0 else 1
        start = [layers.norm(f"{name}.norm1"), _activation(network)]
        branch = [layers.conv(f"{name}.conv1", stride), layers.norm(f"{name}.norm2")]
        branch += [
            _activation(network),
            nn.Dropout(network["dropout"]),
            layers.conv(f"{name}.conv2"),
        ]
        if layers.has(f"{name}.shortcut"):
            maps += [
                *start,
                Residual(nn.Sequential(*branch), layers.conv(f"{name}.shortcut", stride)),
            ]
        else:
            maps.append(Residual(nn.Sequential(*start, *branch), nn.Identity()))
    return [*maps, layers.norm("norm"), _activation(network)]


def resnet(layers: Layers) -> list[nn.Module]:
    maps = [layers.conv("conv1", 2), layers.norm("bn1"), nn.ReLU(), nn.MaxPool2d(3, 2, 1)]
    for stage in range(1, 5):
        block = 0
        while layers.has(f"layer{stage}.{block}.conv1"):
            name, stride = f"layer{stage}.{block}", 2 if stage > 1 and block == 0 else 1
            strides = (1, stride, 1) if layers.has(f"{name}.conv3") else (stride, 1)
            branch: list[nn.Module] = []
            for number, own in enumerate(strides, 1):
                branch += [layers.conv(f"{name}.conv{number}", own)]
                branch += [layers.norm(f"{name}.bn{number}"), nn.ReLU()]
            shortcut = nn.Sequential()
            if layers.has(f"{name}.downsample.0"):
                shortcut.append(layers.conv(f"{name}.downsample.0", stride))
                shortcut.append(layers.norm(f"{name}.downsample.1"))
            maps += [Residual(nn.Sequential(*branch[:-1]), shortcut), nn.ReLU()]
            block += 1
    return maps


def _stack(layers: Layers, network: Settings) -> nn.Sequential:
    stack, hidden = network["stack"], network.get("gsmax")
    steps: list[nn.Module] = [nn.Dropout(stack["input_dropout"])]
    for at, layer in enumerate(stack["layers"]):
        name, width, is_conv = f"layers.{at}", layer["width"], layer.get("kernel") is not None
        if is_conv:
            steps.append(layers.conv(name, padding=layer.get("padding")))
            steps += [nn.MaxPool2d(layer["pool"], 2, ceil_mode=True)] if layer.get("pool") else []
        else:
            steps += [AsVector(), layers.linear(name)]
        if stack["normalise"]:
            steps.append(layers.norm(f"{name}.norm", nn.BatchNorm2d if is_conv else nn.BatchNorm1d))
        size = layer.get("group") or (hidden["group_size"] if hidden else 2)
        if hidden:
            sizes = [min(size, width - start) for start in range(0, width, size)]
            steps.append(GSMax(sizes, hidden["temperature"]))
        else:
            steps.append(Maxout(width, size) if stack["maxout"] else nn.ReLU())
        steps.append(nn.Dropout(network["dropout"]))
    return pooled(steps) if is_conv else nn.Sequential(*steps)
