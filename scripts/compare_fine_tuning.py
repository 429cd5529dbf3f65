"""Times the fine-tuning of ResNet-18 from JPEG files: `gsmax train images`, and PyTorch in f32."""

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path

import torch
from torch import nn
from torch.utils.data import DataLoader
from torchvision import datasets, models
from torchvision.transforms import v2

BATCH, PIXELS = 32, 160
# The recipe `images` without its searches, its neighbours and its held-out items.
PLAIN = ["search=", "head.neighbours=", "data.hold_out_share="]


def ours(binary: str, folder: Path, epochs: int) -> tuple[float, float]:
    """Seconds for the epochs alone, and for the whole command with its search and its report."""
    with tempfile.TemporaryDirectory() as out:
        command = [binary, "train", "images", "--data", str(folder), "--out", out]
        command += f"--device cpu --subclasses 2 --epochs {epochs}".split()
        start = time.perf_counter()
        subprocess.run([*command, *(f"--set={it}" for it in PLAIN)], check=True)
        whole = time.perf_counter() - start
        log = (Path(out) / "log.jsonl").read_text().splitlines()
    return sum(json.loads(line)["seconds"] for line in log), whole


def theirs(pictures: datasets.ImageFolder, epochs: int, workers: int) -> float:
    """Channels last with fused SGD."""
    model = models.resnet18(num_classes=len(pictures.classes))
    model.to(memory_format=torch.channels_last)
    optimiser = torch.optim.SGD(model.parameters(), 0.01, 0.9, nesterov=True, fused=True)
    loader = DataLoader(pictures, BATCH, shuffle=True, num_workers=workers, drop_last=True)
    start = time.perf_counter()
    for _ in range(epochs):
        for images, labels in loader:
            optimiser.zero_grad()
            logits = model(images.contiguous(memory_format=torch.channels_last))
            nn.functional.cross_entropy(logits, labels).backward()
            optimiser.step()
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("folder", type=Path, help="with a sub-folder of JPEG files for each class")
    parser.add_argument("--epochs", type=int, default=3)
    options = parser.parse_args()

    augment = [v2.RandomResizedCrop(PIXELS, (0.6, 1)), v2.RandomHorizontalFlip()]
    augment += [v2.ColorJitter(0.2, 0.2, 0.2), v2.ToImage(), v2.ToDtype(torch.float32, scale=True)]
    pictures = datasets.ImageFolder(options.folder, v2.Compose(augment))
    steps, whole = ours(options.binary, options.folder, options.epochs)
    seconds = {"gsmax, its epochs": steps, "gsmax, the whole command": whole}
    for workers in (0, 2):
        seconds[f"PyTorch, {workers} workers"] = theirs(pictures, options.epochs, workers)
    for name, time_taken in seconds.items():
        print(
            f"{name}: {len(pictures) // BATCH * BATCH * options.epochs / time_taken:.1f} images/s"
        )


if __name__ == "__main__":
    main()
