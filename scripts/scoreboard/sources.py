"""Public data sets with coarse and fine labels, as their makers publish them."""

import csv
import gzip
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Array = NDArray[Any]
# The demo's three classes: tops, footwear and the rest.
FASHION_CLASSES = np.array([0, 2, 0, 2, 0, 1, 0, 1, 2, 1])


@dataclass
class Source:
    """Pictures or texts, with both labels."""

    items: Array
    coarse: Array
    fine: Array


def cifar(data: Path, split: str) -> Source:
    records = np.fromfile(data / f"cifar-100-binary/{split}.bin", np.uint8).reshape(-1, 3074)
    if split == "train":
        records = records[records[:, 0] % 2 == 0][:4000]
    pictures = records[:, 2:].reshape(-1, 3, 32, 32).transpose(0, 2, 3, 1)
    return Source(pictures, records[:, 0], records[:, 1])


def fashion(data: Path, split: str) -> Source:
    def read(kind: str, header: int) -> Array:
        name = f"fashion-mnist/{'train' if split == 'train' else 't10k'}-{kind}-ubyte.gz"
        return np.frombuffer(gzip.decompress((data / name).read_bytes()), np.uint8)[header:]

    fine = read("labels-idx1", 8)[:5000]
    return Source(read("images-idx3", 16).reshape(-1, 28, 28)[:5000], FASHION_CLASSES[fine], fine)


def omniglot(data: Path, _split: str) -> Source:
    """It has no splits."""
    files = sorted((data / "omniglot-small/images").glob("*/*/*.png"))
    pictures = np.array([Image.open(file).convert("L") for file in files])
    alphabets = np.array([file.parent.parent.name for file in files])
    return Source(pictures, alphabets, np.array([str(file.parent) for file in files]))


def clinc(data: Path, split: str) -> Source:
    with (data / "clinc150.csv").open(newline="") as file:
        rows = [row for row in csv.DictReader(file) if split in (row["split"], "all")]
    if split == "train":
        rows = rows[::3]
    return Source(*(np.array([row[key] for row in rows]) for key in ("text", "domain", "intent")))


def trec(data: Path, split: str) -> Source:
    """Its test split has only 500 questions, so half of the training split joins them."""
    train, test = (
        (data / f"qc/{name}.txt").read_text("latin-1").splitlines() for name in ("train", "test")
    )
    lines = train[::2] if split == "train" else train[1::2] + test
    fine, texts = np.array([line.split(" ", 1) for line in lines]).T
    return Source(texts, np.array([label.split(":")[0] for label in fine]), fine)


def reuters(data: Path, split: str) -> Source:
    """Up to 100 news stories on each topic that has 15 to itself. They are all of one class."""
    stories, folder = defaultdict(list), {"train": "training", "test": "test"}[split]
    for line in (data / "reuters/cats.txt").read_text().splitlines():
        name, *topics = line.split()
        if name.startswith(folder) and len(topics) == 1:
            stories[topics[0]].append((data / "reuters" / name).read_text("latin-1"))
    kept = [(text, topic) for topic, own in stories.items() if len(own) >= 15 for text in own[:100]]
    texts, fine = (np.array(column) for column in zip(*kept, strict=True))
    return Source(texts, np.zeros(len(fine), int), fine)


# Each source, with the backbones that make features of it.
SOURCES: dict[str, tuple[Callable[[Path, str], Source], list[str]]] = {
    "CLINC150": (clinc, ["minilm", "intfloat/e5-small-v2"]),
    "TREC": (trec, ["minilm"]),
    "Reuters": (reuters, ["minilm"]),
    "Fashion-MNIST": (fashion, ["pixels", "resnet18"]),
    "Omniglot": (omniglot, ["resnet18", "dinov2-small"]),
    "CIFAR-100": (cifar, ["resnet18", "dinov2-small"]),
}
