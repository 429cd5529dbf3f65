"""A run's model as a PyTorch module."""

import json
import os
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from .. import _native
from ._columns import Reorder, Scale
from ._joined import Joined, JoinedTokeniser
from ._searched import SearchedLayer
from ._steps import Linear, module_of
from ._texts import TextFeatures, Tokeniser
from ._traced import Traced


class Standardise(nn.Module):
    """From colours between 0 and 1 to a network's input. The settings are for bytes."""

    mean: Tensor
    scale: Tensor

    def __init__(self, mean: list[float], scale: list[float]) -> None:
        super().__init__()
        self.register_buffer("mean", torch.tensor(mean).view(-1, 1, 1))
        self.register_buffer("scale", torch.tensor(scale).view(-1, 1, 1))

    def forward(self, images: Tensor) -> Tensor:
        return (images * 255 - self.mean) * self.scale


class Whiten(nn.Module):
    """Contrast normalisation and ZCA, rounded to 16 bits as gsmax stores the result."""

    mean: Tensor
    matrix: Tensor

    def __init__(self, length: float, tensors: Mapping[str, Tensor]) -> None:
        super().__init__()
        self.length = length
        self.register_buffer("mean", tensors["whitening.mean"])
        self.register_buffer("matrix", tensors["whitening.matrix"])

    def forward(self, images: Tensor) -> Tensor:
        pixels = images.permute(0, 2, 3, 1) * 255
        centred = pixels.flatten(1) - pixels.flatten(1).mean(1, keepdim=True)
        spread = centred.square().sum(1, keepdim=True).sqrt()
        # A flat image has no contrast, but its mean is rounded.
        centred = centred * torch.where(spread > 0.1, self.length / spread.clamp(min=0.1), 0.0)
        whitened: Tensor = ((centred - self.mean) @ self.matrix.T).half().float()
        return whitened.reshape(pixels.shape).permute(0, 3, 1, 2)


class BothWays(nn.Module):
    """The mean over each image and its mirror image."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, images: Tensor) -> Tensor:
        mean: Tensor = (self.network(images) + self.network(images.flip(3))) / 2
        return mean


class Model(nn.Module):
    """A run's model: `features` and then `head`, which gives a logit for each sub-class.

    `classes` are the coarse classes' names, and `groups` has the number of sub-classes in each.
    `image` is the channels, height and width that it takes, if it takes pictures. If it takes
    texts, `tokenise` turns a list of them into its input. `numbers` has each logit's sub-class.
    """

    owners: Tensor
    numbers: Tensor
    tokenise: Tokeniser | JoinedTokeniser

    def __init__(
        self,
        features: nn.Module,
        head: nn.Module,
        description: Mapping[str, Any],
        image: tuple[int, int, int] | None,
    ) -> None:
        super().__init__()
        self.features, self.head, self.image = features, head, image
        self.classes: list[str] = description["classes"]
        self.groups: list[int] = description["groups"]
        owners = torch.arange(len(self.groups)).repeat_interleave(torch.tensor(self.groups))
        self.register_buffer("owners", owners)
        self.register_buffer(
            "numbers", torch.tensor(description.get("numbers", range(len(owners))))
        )
        settings = description["layer"].get("head", {"kind": "discover", "temperature": 1.0})
        self._kind = settings["kind"]
        self._temperature = settings.get("temperature") or (0.25 if self._kind == "discover" else 1)

    def forward(self, items: Tensor) -> Tensor:
        logits: Tensor = self.head(self.features(items))
        return logits

    def predicted(self, logits: Tensor) -> Tensor:
        """The number of each item's likeliest coarse class."""
        scores = []
        for group in (logits / self._temperature).split(self.groups, 1):
            score = group.logsumexp(1) if self._kind == "discover" else group.amax(1)
            if self._kind == "paper":
                score = score - nn.functional.softplus(group.logsumexp(1))
            scores.append(score)
        return torch.stack(scores, 1).argmax(1)

    def shares(self, logits: Tensor) -> Tensor:
        """Each sub-class's share of its own class, which `gsmax predict` calls its confidence."""
        groups = (logits / self._temperature).split(self.groups, 1)
        return torch.cat([group.softmax(1) for group in groups], 1)

    def subclass(self, logits: Tensor, labels: Tensor | None = None) -> Tensor:
        """The best sub-class in the labelled or else the predicted class, without any edits."""
        classes = self.predicted(logits) if labels is None else labels
        inside = logits.masked_fill(self.owners != classes[:, None], -torch.inf)
        return self.numbers[inside.argmax(1)]


def load(run: str | os.PathLike[str]) -> Model:
    """The model of a run, from any release, in evaluation mode.

    It takes NCHW floats from 0 to 1, what its `tokenise` gives for texts, or the rows of numbers
    that the run was made from.
    """
    described, stored = _native.export_model(os.fspath(run))
    model, traces = json.loads(described)
    if any("measure" in it for it in model.get("features", [])):
        raise ValueError(f"{os.fspath(run)} takes categories or dates, so use gsmax.load")
    tensors = {
        name: torch.from_numpy(np.frombuffer(data, "<f4").reshape(shape).copy())
        for name, (dtype, shape, data) in stored.items()
        if dtype == "F32"
    }
    encoder = model["encoder"] or {"family": None, "settings": {}}
    is_joined = encoder["family"] == "joined"
    parts = encoder["settings"]["parts"] if is_joined else [encoder]
    features, tokenisers = [], []
    for at, part in enumerate(parts):
        prefix = f"parts.{at}." if is_joined else ""
        own = {it.removeprefix(prefix): tensors[it] for it in tensors if it.startswith(prefix)}
        features.append(_features(model, part, Traced(traces[at], own) if traces else None, own))
        if part["family"] == "bert":
            file = stored[f"{prefix}tokenizer.json"][2]
            tokenisers.append(Tokeniser(part["settings"], model["texts"], file))
    network = Joined(features, bool(tokenisers)) if is_joined else features[0]
    module = Model(network, _layer(model, tensors), model, _image(parts[0]["settings"]))
    if tokenisers:
        module.tokenise = JoinedTokeniser(tokenisers) if is_joined else tokenisers[0]
    return module.eval()


def _features(
    model: Mapping[str, Any],
    encoder: Mapping[str, Any],
    network: nn.Module | None,
    tensors: Mapping[str, Tensor],
) -> nn.Module:
    """The `network`, if there is one, with all that comes before it."""
    family, settings = encoder["family"], encoder["settings"]
    if network is None:
        columns = nn.Sequential(*[Reorder(model["features"])] if "features" in model else [])
        if family == "measurements":
            columns.append(Scale(settings["columns"], tensors["measurements.precision"]))
        return columns
    if family == "bert":
        return TextFeatures(network, settings)
    if family == "vit":
        return nn.Sequential(Standardise([0.0] * 3, [1.0] * 3), network)
    if family == "resnet":
        means, deviations = settings["colours"]["means"], settings["colours"]["deviations"]
        scales = [1 / (255 * it) for it in deviations]
        return nn.Sequential(Standardise([255 * it for it in means], scales), network)
    whitening, colours = settings.get("whitening"), settings["standardisation"]
    start = (
        Whiten(whitening["length"], tensors)
        if whitening
        else Standardise(colours["mean"], colours["scale"])
    )
    return nn.Sequential(start, BothWays(network) if settings["flip_scored"] else network)


def _layer(model: Mapping[str, Any], tensors: Mapping[str, Tensor]) -> nn.Module:
    if model["layer"]["formula"] == "centres":
        return SearchedLayer(model["layer"], model["groups"], tensors)
    layer = nn.Sequential(Linear(tensors["linear.weight"], tensors["linear.bias"]))
    if "logit_norm.running" in tensors:
        norm = {"running": "logit_norm.running", "affine": None, "has_pixels": False}
        layer.append(module_of({"op": "batch_norm", **norm}, tensors))
    return layer


def _image(settings: Mapping[str, Any]) -> tuple[int, int, int] | None:
    if "image" in settings:
        height, width, channels = settings["image"]
        return channels, height, width
    return (3, settings["pixels"], settings["pixels"]) if "pixels" in settings else None
