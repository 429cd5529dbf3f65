"""Trains a small random BERT and ViT in PyTorch, and writes what gsmax's own must come to.

The Rust tests read the files in `tests/twins`. With `--check`, this fails if they are out of date.
"""

import argparse
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor
from torch.nn import functional

FOLDER = Path(__file__).parent.parent / "tests" / "twins"
BLOCKS, WIDTH, HIDDEN, HEADS, EPSILON = 2, 16, 24, 2, 1e-6
WORDS, PLACES, LENGTHS = 11, 9, [3, 9, 1, 6]
PICTURES, PIXELS, PATCH = 3, 8, 4
STEPS, RATE, DECAY, CLIP, ADAM_EPSILON = 20, 2e-3, 0.1, 0.5, 1e-5

Weights = dict[str, Tensor]


def draw(is_vit: bool) -> Weights:
    weights = {}

    def layer(name: str, inputs: int, outputs: int, gain: float = 1.0) -> None:
        weights[f"{name}.weight"] = gain * torch.randn(outputs, inputs) / inputs**0.5
        weights[f"{name}.bias"] = 0.1 * torch.randn(outputs)

    def norm(name: str) -> None:
        weights[f"{name}.affine"] = torch.tensor([[1.0], [0.0]]) + 0.1 * torch.randn(2, WIDTH)

    norm("norm")
    if is_vit:
        layer("embed", 3 * PATCH**2, WIDTH, 1 / 64)
        weights["positions.weight"] = torch.randn(1 + (PIXELS // PATCH) ** 2, WIDTH)
    else:
        weights["words.weight"] = torch.randn(WORDS, WIDTH)
        weights["places.weight"] = torch.randn(PLACES, WIDTH)
    for block in (f"blocks.{number}" for number in range(BLOCKS)):
        layer(f"{block}.qkv", WIDTH, 3 * WIDTH)
        layer(f"{block}.mix", WIDTH, WIDTH)
        layer(f"{block}.expand", WIDTH, HIDDEN)
        layer(f"{block}.contract", HIDDEN, WIDTH)
        for branch in range(2):
            norm(f"{block}.norm{branch}")
            if is_vit:
                weights[f"{block}.scale{branch}.weight"] = torch.rand(WIDTH)
    return weights


def linear(w: Weights, name: str, x: Tensor) -> Tensor:
    return functional.linear(x, w[f"{name}.weight"], w[f"{name}.bias"])


def layer_norm(w: Weights, name: str, x: Tensor) -> Tensor:
    scales, shifts = w[f"{name}.affine"]
    return functional.layer_norm(x, [WIDTH], scales, shifts, EPSILON)


def attention(w: Weights, block: str, x: Tensor) -> Tensor:
    q, k, v = linear(w, f"{block}.qkv", x).view(len(x), 3, HEADS, -1).permute(1, 2, 0, 3)
    mixed = functional.scaled_dot_product_attention(q, k, v)
    return linear(w, f"{block}.mix", mixed.transpose(0, 1).flatten(1))


def mlp(w: Weights, block: str, x: Tensor) -> Tensor:
    return linear(w, f"{block}.contract", functional.gelu(linear(w, f"{block}.expand", x)))


def bert(w: Weights, words: Tensor) -> Tensor:
    x = layer_norm(w, "norm", w["words.weight"][words] + w["places.weight"][: len(words)])
    for block in (f"blocks.{number}" for number in range(BLOCKS)):
        x = layer_norm(w, f"{block}.norm0", x + attention(w, block, x))
        x = layer_norm(w, f"{block}.norm1", x + mlp(w, block, x))
    return x.mean(0)


def vit(w: Weights, picture: Tensor) -> Tensor:
    squares = picture.view(PIXELS // PATCH, PATCH, -1, PATCH, 3).transpose(1, 2)
    patches = functional.pad(squares.reshape(-1, 3 * PATCH**2) - 128.0, (0, 0, 1, 0))
    x = linear(w, "embed", patches) + w["positions.weight"]
    for block in (f"blocks.{number}" for number in range(BLOCKS)):
        for at, branch in enumerate((attention, mlp)):
            normalised = layer_norm(w, f"{block}.norm{at}", x)
            x = x + w[f"{block}.scale{at}.weight"] * branch(w, block, normalised)
    return layer_norm(w, "norm", x[0])


def train(is_vit: bool) -> Weights:
    """The input and the targets, the first weights and their gradients, and the last weights."""
    torch.manual_seed(0)
    weights = {name: it.requires_grad_() for name, it in draw(is_vit).items()}
    if is_vit:
        given = torch.randint(256, (PICTURES, PIXELS, PIXELS, 3))
        items = list(given)
    else:
        given = torch.randint(WORDS, (sum(LENGTHS),))
        items = list(given.split(LENGTHS))
    network = vit if is_vit else bert
    targets = functional.normalize(torch.randn(len(items), WIDTH))
    results = {"input": given.float(), "targets": targets}
    results |= {f"first.{name}": it.detach().clone() for name, it in weights.items()}

    biases = [it for name, it in weights.items() if not name.endswith("weight")]
    others = [it for name, it in weights.items() if name.endswith("weight")]
    groups: list[dict[str, Any]] = [
        {"params": others},
        {"params": biases, "lr": RATE / 2, "weight_decay": 0.0},
    ]
    optimiser = torch.optim.AdamW(groups, RATE, eps=ADAM_EPSILON, weight_decay=DECAY)
    losses = []
    for step in range(STEPS):
        optimiser.zero_grad()
        features = functional.normalize(torch.stack([network(weights, it) for it in items]))
        loss = functional.mse_loss(features, targets)
        loss.backward()
        if step == 0:
            gradients = {name: it.grad for name, it in weights.items() if it.grad is not None}
            results |= {f"gradient.{name}": it.clone() for name, it in gradients.items()}
        torch.nn.utils.clip_grad_norm_(weights.values(), CLIP)
        optimiser.step()
        losses.append(loss.item())
    results |= {f"last.{name}": it.detach() for name, it in weights.items()}
    return results | {"losses": torch.tensor(losses)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    checks = parser.parse_args().check
    for name in ("bert", "vit"):
        path, results = FOLDER / f"{name}.safetensors", train(name == "vit")
        if checks:
            torch.testing.assert_close(load_file(path), results, rtol=1e-4, atol=1e-5)
        else:
            save_file(results, path)


if __name__ == "__main__":
    main()
