"""Whole runs on the device: the encoders, `predict`, resuming and the stack networks."""

import csv
import importlib.util
import itertools
import json
import math
import os
import shutil
import signal
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

from .. import commands
from ..job import Job, Record, StageError
from ..settings import Settings
from ..table import Row, pass_count_row

PICTURES = 40
STACKS = ("cifar10-maxout", "cifar100-maxout", "cifar100-alexnet")


def obstacle(_settings: Settings) -> str | None:
    return None if importlib.util.find_spec("torchvision") else "torchvision is not installed"


def run(job: Job) -> None:
    write_pictures(job.folder / "photos")
    write_cifar(job.folder / "cifar")
    os.environ["XDG_CACHE_HOME"] = str(job.folder / "cache")
    job.record_checks(checks(job))


def checks(job: Job) -> Iterator[tuple[str, bool]]:
    for part in (backbones, own_network, resuming, stacks):
        try:
            yield from part(job)
        except StageError as error:
            yield f"{part.__name__} ({error})", False


def write_pictures(folder: Path) -> None:
    """Two classes of stripes, each in two colours."""
    import numpy as np
    from PIL import Image

    random = np.random.default_rng(0)
    for turn, name in enumerate(("across", "down")):
        (folder / name).mkdir(parents=True)
        for item in range(PICTURES):
            pixels = random.integers(0, 60, (64, 64, 3), np.uint8)
            pixels[np.arange(64) % 16 < 8, :, item % 2 * 2] += 190
            Image.fromarray(np.rot90(pixels, turn)).save(folder / name / f"{item:02}.png")


def write_cifar(folder: Path) -> None:
    """Noise in the layouts of both CIFAR sets."""
    import numpy as np

    folder.mkdir()
    items = np.arange(10, dtype=np.uint8)[:, None]
    pixels = np.random.default_rng(0).integers(0, 256, (10, 3072), np.uint8)
    for name in ("train", "test"):
        np.hstack([items // 5, items, pixels]).tofile(folder / f"{name}.bin")
    for name in ("data_batch_1", "test_batch"):
        np.hstack([items, pixels]).tofile(folder / f"{name}.bin")


def gsmax(job: Job, *arguments: object) -> None:
    command = job.settings.gsmax(*arguments)
    commands.require_success(commands.run(f"gsmax {arguments[0]}", command))


def subclasses(table: Path) -> list[str]:
    with table.open(newline="") as file:
        return [row["subclass"] for row in csv.DictReader(file)]


def predicts_itself(job: Job, out: Path) -> bool:
    # Without the cache, the device has to compute every feature again.
    shutil.rmtree(job.folder / "cache", ignore_errors=True)
    gsmax(job, "predict", out, job.folder / "photos", "--out", job.folder / "new.csv")
    return subclasses(job.folder / "new.csv") == subclasses(out / "assignments.csv")


def backbones(job: Job) -> Iterator[tuple[str, bool]]:
    import numpy as np
    import torch
    from PIL import Image
    from safetensors.torch import save_file
    from torchvision import models, transforms

    photos = job.folder / "photos"
    standardise = transforms.Normalize((0.485, 0.456, 0.406), (0.229, 0.224, 0.225))
    pixels = torch.tensor(np.array([Image.open(it) for it in sorted(photos.glob("*/*"))]))
    for name in job.settings.sizes.backbones:
        torch.manual_seed(0)
        network, weights = models.get_model(name).eval(), job.folder / f"{name}.safetensors"
        save_file(network.state_dict(), weights)
        out = job.folder / name
        gsmax(job, "discover", photos, "--backbone", weights, "--pixels", 64, "--out", out)
        network.fc = torch.nn.Identity()
        with torch.no_grad():
            theirs = network(standardise(pixels.permute(0, 3, 1, 2) / 255)).numpy()
        gap = np.abs(np.load(out / "features.npy") - theirs).max() / np.abs(theirs).max()
        print(f"{name}'s features are within {gap:.1e} of torchvision's")
        yield f"{name}'s features", bool(gap < 1e-3)
        yield f"predict with {name}", predicts_itself(job, out)


def own_network(job: Job) -> Iterator[tuple[str, bool]]:
    out, settings = job.folder / "own", ("--backbone", "none", "--pixels", 16, "--epochs", 3)
    gsmax(job, "discover", job.folder / "photos", *settings, "--subclasses", 2, "--out", out)
    yield "predict with a network from scratch", predicts_itself(job, out)
    # The training run inside has only the held-out pictures in its table.
    with (out / "assignments.csv").open(newline="") as file:
        are_held_out = [row["split"] == "held-out" for row in csv.DictReader(file)]
    gsmax(job, "predict", out / "network", job.folder / "photos", "--out", job.folder / "new.csv")
    found = list(itertools.compress(subclasses(job.folder / "new.csv"), are_held_out))
    yield "predict with a training run", found == subclasses(out / "network/assignments.csv")


def resuming(job: Job) -> Iterator[tuple[str, bool]]:
    settings = ("--epochs", 200, "--set", "batch=5", "--set", "data.whitening=")
    network = ("--set", "network.widths=[[8], [8]]", "--set", "network.dropout=0.3")
    train = ("train", "cifar100-small", "--data", job.folder / "cifar", *settings, *network)
    whole, broken = job.folder / "whole", job.folder / "broken"
    gsmax(job, *train, "--out", whole)
    command = job.settings.gsmax(*train, "--out", broken)
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        for line in process.stderr or ():
            if line.startswith("epoch   2/"):
                process.send_signal(signal.SIGINT)
    yield "a stop in mid-run", not (broken / "model.safetensors").exists()
    gsmax(job, *train, "--out", broken, "--resume")
    first, second = ((it / "model.safetensors").read_bytes() for it in (whole, broken))
    yield "a resumed run's bits", first == second


def stacks(job: Job) -> Iterator[tuple[str, bool]]:
    settings = ("--epochs", 1, "--limit", 4, "--set", "batch=2", "--set", "data.whitening=")
    for recipe in STACKS[-job.settings.sizes.stacks :]:
        out = job.folder / recipe
        data = ("--data", job.folder / "cifar", "--set", "optimiser.rate=0.001")
        gsmax(job, "train", recipe, *data, *settings, "--out", out)
        yield recipe, math.isfinite(json.loads((out / "log.jsonl").read_text())["loss"])


def rows(records: Sequence[Record], _settings: Settings) -> Iterator[Row]:
    yield pass_count_row("whole runs", records, "features as in PyTorch; predict and resume agree")
