"""Each op of the tape as a PyTorch module. `crates/autograd/src/trace.rs` lists them."""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from ._operator import GSMax

Step = Mapping[str, Any]


def module_of(step: Step, tensors: Mapping[str, Tensor]) -> nn.Module:
    match step["op"]:
        case "parameter":
            return Value(tensors[step["name"]])
        case "add":
            return Add()
        case "multiply":
            return Multiply()
        case "relu":
            return nn.ReLU()
        case "gelu":
            return nn.GELU("tanh" if step["by_tanh"] else "none")
        case "dropout":
            return nn.Dropout(step["rate"])
        case "gsmax":
            sizes = step["sizes"]
            return GSMax(sizes[0] if len(set(sizes)) == 1 else sizes, step["temperature"])
        case "group_max":
            return GroupMax(step["sizes"])
        case "conv":
            return _conv(step, tensors)
        case "linear":
            return Linear(tensors[step["weight"]], tensors[step["bias"]])
        case "batch_norm":
            return _batch_norm(step, tensors)
        case "layer_norm":
            affine = tensors[step["affine"]]
            return _with_affine(nn.LayerNorm(affine.shape[1], step["epsilon"]), affine)
        case "max_pool":
            window, stride, padding = step["window"], step["stride"], step["padding"]
            return nn.MaxPool2d(window, stride, padding, ceil_mode=step["round_up"])
        case "average_pool":
            return AveragePool()
        case "embedding":
            return Embedding(tensors[step["words"]], tensors[step["places"]])
        case "patches":
            return Patches(step["patch"], step["width"], step["centre"], step["has_class"])
        case "attention":
            return Attention(step["heads"], tensors[step["bias"]] if step["bias"] else None)
        case "rotate":
            return Rotate(step["heads"], tensors[step["angles"]])
        case "token_pool":
            return TokenPool(step["takes_first"])
    raise NotImplementedError(f"the op {step['op']} has no PyTorch module")


def _conv(step: Step, tensors: Mapping[str, Tensor]) -> nn.Module:
    weight = tensors[step["weight"]].permute(0, 3, 1, 2)
    filters, channels, kernel, _ = weight.shape
    stride, padding = step["stride"], step["padding"]
    conv = nn.Conv2d(channels, filters, kernel, stride, padding, bias=False, device="meta")
    conv.weight = nn.Parameter(weight.contiguous())
    if step["bias"]:
        conv.bias = nn.Parameter(tensors[step["bias"]])
    return conv


def _batch_norm(step: Step, tensors: Mapping[str, Tensor]) -> nn.Module:
    mean, variance = tensors[step["running"]]
    kind = nn.BatchNorm2d if step["has_pixels"] else nn.BatchNorm1d
    norm = kind(len(mean), affine=step["affine"] is not None)
    norm.running_mean, norm.running_var = mean.clone(), variance.clone()
    return _with_affine(norm, tensors[step["affine"]]) if norm.affine else norm


def _with_affine(norm: nn.Module, affine: Tensor) -> nn.Module:
    norm.weight, norm.bias = (nn.Parameter(it.clone()) for it in affine)
    return norm


class Value(nn.Module):
    def __init__(self, value: Tensor) -> None:
        super().__init__()
        self.value = nn.Parameter(value)

    def forward(self) -> Tensor:
        return self.value


class Add(nn.Module):
    def forward(self, a: Tensor, b: Tensor) -> Tensor:
        return a + b


class Multiply(nn.Module):
    def forward(self, a: Tensor, b: Tensor) -> Tensor:
        return a * b


class Linear(nn.Linear):
    """It takes all of a map as one row, in gsmax's order, which has the channels last."""

    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        super().__init__(weight.shape[1], weight.shape[0], device="meta")
        self.weight, self.bias = nn.Parameter(weight), nn.Parameter(bias)

    def forward(self, x: Tensor) -> Tensor:
        return super().forward(x.permute(0, 2, 3, 1).flatten(1) if x.dim() == 4 else x)


class GroupMax(nn.Module):
    """A short group repeats its last channel."""

    order: Tensor

    def __init__(self, sizes: list[int]) -> None:
        super().__init__()
        self.shape = (len(sizes), max(sizes))
        ends = torch.tensor(sizes).cumsum(0)[:, None]
        places = ends - torch.tensor(sizes)[:, None] + torch.arange(max(sizes))
        self.register_buffer("order", places.minimum(ends - 1).flatten())

    def forward(self, x: Tensor) -> Tensor:
        return x.index_select(1, self.order).reshape(x.shape[0], *self.shape, *x.shape[2:]).amax(2)


class AveragePool(nn.Module):
    def forward(self, x: Tensor) -> Tensor:
        return x.mean((2, 3)) if x.dim() == 4 else x


def _first_rows(table: Tensor, count: int) -> Tensor:
    """Beside another backbone's, a text may be padded past the last place, which then repeats."""
    return table[torch.arange(count, device=table.device).clamp(max=len(table) - 1)]


class Embedding(nn.Module):
    def __init__(self, words: Tensor, places: Tensor) -> None:
        super().__init__()
        self.words, self.places = nn.Parameter(words), nn.Parameter(places)

    def forward(self, ids: Tensor) -> Tensor:
        return functional.embedding(ids, self.words) + _first_rows(self.places, ids.shape[1])


class Patches(nn.Module):
    """From colours of 0 to 255 to a row for each patch, after one of zeros for any class token."""

    def __init__(self, patch: int, width: int, centre: float, has_class: bool) -> None:
        super().__init__()
        self.patch, self.width, self.centre = patch, width, centre
        self.classes = int(has_class)

    def forward(self, images: Tensor) -> Tensor:
        patch, across = self.patch, images.shape[3] // self.patch
        cut = (images - self.centre).reshape(-1, 3, across, patch, across, patch)
        rows = cut.permute(0, 2, 4, 3, 5, 1).reshape(-1, across * across, 3 * patch * patch)
        return functional.pad(rows, (0, self.width - 3 * patch * patch, self.classes, 0))


class Rotate(nn.Module):
    angles: Tensor

    def __init__(self, heads: int, angles: Tensor) -> None:
        super().__init__()
        self.heads = heads
        self.register_buffer("angles", angles)

    def forward(self, qkv: Tensor) -> Tensor:
        items, tokens, channels = qkv.shape
        heads = qkv.reshape(items, tokens, 3 * self.heads, channels // 3 // self.heads)
        first, second = heads[:, :, : 2 * self.heads].chunk(2, 3)
        cosines, sines = _first_rows(self.angles, tokens)[:, None].chunk(2, 2)
        turned = torch.cat([first * cosines - second * sines, second * cosines + first * sines], 3)
        return torch.cat([turned, heads[:, :, 2 * self.heads :]], 2).reshape(qkv.shape)


class Attention(nn.Module):
    distances: Tensor | None

    def __init__(self, heads: int, distances: Tensor | None) -> None:
        super().__init__()
        self.heads = heads
        self.register_buffer("distances", distances)

    def forward(self, qkv: Tensor, is_token: Tensor | None) -> Tensor:
        items, tokens, channels = qkv.shape
        parts = qkv.reshape(items, tokens, 3, self.heads, channels // 3 // self.heads)
        queries, keys, values = parts.permute(2, 0, 3, 1, 4).unbind()
        # A finite penalty keeps a piece that is all padding from becoming NaN.
        mask = None if is_token is None else (is_token[:, None, None].to(qkv.dtype) - 1) * 3e4
        if self.distances is not None:
            places, reach = torch.arange(tokens, device=qkv.device), self.distances.shape[1] // 2
            bias = self.distances[:, (places[:, None] - places).clamp(-reach, reach) + reach]
            mask = bias if mask is None else mask + bias
        mixed = functional.scaled_dot_product_attention(queries, keys, values, mask)
        return mixed.transpose(1, 2).reshape(items, tokens, channels // 3)


class TokenPool(nn.Module):
    def __init__(self, takes_first: bool) -> None:
        super().__init__()
        self.takes_first = takes_first

    def forward(self, x: Tensor, is_token: Tensor | None) -> Tensor:
        if self.takes_first:
            return x[:, 0]
        if is_token is None:
            return x.mean(1)
        weights = is_token[:, :, None].to(x.dtype)
        return (x * weights).sum(1) / weights.sum(1).clamp(min=1)
