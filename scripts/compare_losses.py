#!/usr/bin/env python3
"""Train a small Wide ResNet with gsmax and with PyTorch, and compare the loss of every step.

Both start from the same weights and see the same batches of the bundled Fashion-MNIST sample.
PyTorch runs on the CPU in f32 and in f64; the gap between those two shows what rounding alone
does. It needs torch, numpy and safetensors, and exits with 1 if the losses differ.
"""

import argparse
import gzip
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

import torch_networks

SAMPLE = Path(__file__).resolve().parent.parent / "crates/datasets/sample"
COARSE_OF_FINE = (0, 2, 0, 2, 0, 1, 0, 1, 2, 1)
STEPS, BATCH, SHIFT, SIDE, SUBCLASSES = 20, 128, 2, 28, 4
# Too few for a second batch: an epoch is one step, so the log has every loss.
ITEMS = 2 * BATCH - 1
# A ReLU that rounding tips over changes all later steps. With a deeper net or a higher rate,
# PyTorch in f32 parts from itself in f64 by more than the tolerance.
DEPTH, WIDTH, RATE = 10, 1, 0.005

RECIPE = f"""
batch = {BATCH}
precision = "f32"
subclasses = {SUBCLASSES}
data = {{ format = "fashion-mnist", limit = {ITEMS}, hold_out = {BATCH} }}
augment = {{ shift = {SHIFT}, border = "reflect", flip = true }}
network.name = "wrn-{DEPTH}-{WIDTH}"
optimiser.rate = {RATE}
schedule.kind = "constant"
"""


@dataclass(frozen=True)
class Case:
    head: torch_networks.HeadKind
    hidden_group: int | None = None

    @property
    def tolerance(self) -> float:
        return 1e-5 if self.hidden_group else 1e-3

    def __str__(self) -> str:
        return self.head + (f", hidden GSMax of {self.hidden_group}" if self.hidden_group else "")


CASES = (Case("paper"), Case("discover"), Case("discover", hidden_group=4))


@dataclass(frozen=True)
class Rng:
    """The generator of crates/core/src/rng.rs."""

    key: int = 0

    def fork(self, branch: int) -> "Rng":
        key = (self.key + (branch + 1) * 0x9E3779B97F4A7C15) % 2**64
        key = (key ^ key >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        key = (key ^ key >> 27) * 0x94D049BB133111EB % 2**64
        return Rng(key ^ key >> 31)

    def bits(self, index: int) -> int:
        bits = (index + self.key) % 2**32
        bits = (bits ^ bits >> 16) * 0x7FEB352D % 2**32 ^ self.key >> 32
        bits = (bits ^ bits >> 15) * 0x846CA68B % 2**32
        return bits ^ bits >> 16

    def below(self, index: int, bound: int) -> int:
        return self.bits(index) * bound >> 32

    def shuffled(self, position: int, length: int) -> int:
        half = 1 << (length.bit_length() + 1) // 2
        while True:
            left, right = divmod(position, half)
            for turn in range(6):
                left, right = right, left ^ self.bits(turn << 16 | right) % half
            position = left * half + right
            if position < length:
                return position


def read_idx(name: str, header: int, count: int) -> Tensor:
    content = gzip.decompress((SAMPLE / name).read_bytes())
    return torch.tensor(np.frombuffer(content, np.uint8, count, header))


def batches() -> Iterator[tuple[Tensor, Tensor]]:
    """What gsmax draws with seed 0, by the rule in crates/core/src/ops/crop_flip.rs."""
    pixels = read_idx("train-images-idx3-ubyte.gz", 16, ITEMS * SIDE * SIDE).double()
    images = ((pixels - pixels.mean()) / pixels.std(correction=0)).view(ITEMS, 1, SIDE, SIDE)
    padded = functional.pad(images, [SHIFT] * 4, "reflect")
    labels = torch.tensor(COARSE_OF_FINE)[read_idx("train-labels-idx1-ubyte.gz", 8, ITEMS).long()]
    rng = Rng().fork(0).fork(1)
    for step in range(STEPS):
        items = [rng.fork(2 * step).shuffled(row, ITEMS) for row in range(BATCH)]
        draws, crops = rng.fork(2 * step + 1), []
        for row, item in enumerate(items):
            top, left = (draws.below(3 * row + axis, 2 * SHIFT + 1) for axis in range(2))
            crop = padded[item, :, top : top + SIDE, left : left + SIDE]
            crops.append(crop.flip(2) if draws.below(3 * row + 2, 2) else crop)
        yield torch.stack(crops), labels[items]


def run_gsmax(case: Case, binary: Path, device: str) -> tuple[dict[str, Tensor], Tensor]:
    """The first weights, and the losses."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        hidden = f"network.gsmax.group_size = {case.hidden_group}" if case.hidden_group else ""
        (folder / "recipe.toml").write_text(RECIPE + hidden)
        for name, epochs in (("start", 0), ("end", STEPS)):
            command: list[str | Path] = [binary, "train", folder / "recipe.toml", "--data", SAMPLE]
            command += ["--out", folder / name]
            flags = [f"--head={case.head}", f"--epochs={epochs}", f"--device={device}"]
            finished = subprocess.run([*command, *flags], capture_output=True, text=True)
            if finished.returncode:
                sys.exit(f"{binary} failed:\n{finished.stderr}")
        log = (folder / "end/log.jsonl").read_text().splitlines()
        losses = torch.tensor([json.loads(line)["loss"] for line in log], dtype=torch.float64)
        return load_file(folder / "start/model.safetensors"), losses


def run_torch(case: Case, weights: dict[str, Tensor], dtype: torch.dtype) -> Tensor:
    group = case.hidden_group
    network = torch_networks.WideResNet(
        DEPTH,
        WIDTH,
        dropout=0.0,
        outputs=3 * SUBCLASSES,
        channels=1,
        activation=lambda: torch_networks.GSMax(group) if group else torch.nn.ReLU(),
        normalise_logits=case.head == "discover",
    )
    network.load_gsmax(weights)
    network.to(dtype)
    head = torch_networks.Head(case.head, SUBCLASSES)
    optimiser = torch_networks.optimiser(network, RATE)
    losses = []
    for images, labels in batches():
        loss = head(network(images.to(dtype)), labels)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        losses.append(loss.item())
    return torch.tensor(losses, dtype=torch.float64)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gsmax", type=Path, help="the binary, such as target/release/gsmax")
    parser.add_argument("--device", default="cpu", help="where gsmax runs (default: cpu)")
    arguments = parser.parse_args()
    if not arguments.gsmax.is_file():
        parser.error(f"there is no file {arguments.gsmax}")

    print(f"The largest relative difference in {STEPS} losses of WRN-{DEPTH}-{WIDTH}:\n")
    print("| head | first and last loss | gsmax, PyTorch f32 | gsmax, f64 | PyTorch f32, f64 |")
    print("| --- | --- | --- | --- | --- |")
    failures = []
    for case in CASES:
        weights, ours = run_gsmax(case, arguments.gsmax.resolve(), arguments.device)
        single, double = (run_torch(case, weights, it) for it in (torch.float32, torch.float64))
        pairs = ((ours, single), (ours, double), (single, double))
        gaps = [(one / other - 1).abs().max().item() for one, other in pairs]
        cells = [str(case), f"{ours[0]:.4f}, {ours[-1]:.4f}", *(f"{gap:.1e}" for gap in gaps)]
        print(f"| {' | '.join(cells)} |", flush=True)
        if not gaps[0] <= case.tolerance:
            failures.append(f"{case}: the losses differ by more than {case.tolerance}")
    if failures:
        sys.exit("\n".join(failures))


if __name__ == "__main__":
    main()
