"""The sets of the board: each source under each backbone, whole and made uneven."""

import csv
import re
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from .outside import OUTSIDE
from .sources import SOURCES, Array, Source, clinc

MOST_SUBCLASSES = 10
SIZES = [1000, 3000, 7000, 20_000]
FROZEN_BACKBONES = ["pixels", "resnet18"]


@dataclass
class Set:
    name: str
    features: Array
    coarse: Array
    fine: Array
    items: Array | None = None
    """The pictures or texts, where the backbone is one that can be tuned."""
    backbone: str = ""

    def classes(self) -> list[Array]:
        return [np.flatnonzero(self.coarse == label) for label in np.unique(self.coarse)]

    def counts(self) -> list[int]:
        return [len(np.unique(self.fine[items])) for items in self.classes()]

    def uneven(self, seed: int) -> "Set":
        """Each class keeps 1 to 10 sub-classes, whose sizes fall to a tenth."""
        random, kept = np.random.default_rng(seed), []
        for items, place in zip(self.classes(), self.spread(random), strict=True):
            fine, sizes = np.unique(self.fine[items], return_counts=True)
            count = 1 + int(place * min(MOST_SUBCLASSES, len(fine)))
            chosen = random.choice(fine, count, replace=False, p=sizes / sizes.sum())
            for label, share in zip(chosen, np.geomspace(1, 0.1, count), strict=True):
                members = random.permutation(np.flatnonzero(self.fine == label))
                kept.append(members[: max(1, round(share * len(members)))])
        return self.select("uneven", np.concatenate(kept))

    def thinned(self, size: int, seed: int) -> "Set":
        rows = np.random.default_rng(seed).choice(len(self.fine), size, replace=False)
        return self.select(f"{size:,} items", rows)

    def select(self, title: str, rows: Array) -> "Set":
        rows = np.sort(rows)
        columns = self.features[rows], self.coarse[rows], self.fine[rows]
        items = None if self.items is None else self.items[rows]
        return Set(f"{self.name}, {title}", *columns, items, self.backbone)

    def spread(self, random: np.random.Generator) -> Array:
        """A number below 1 for each class. Together they cover that range evenly."""
        count = len(np.unique(self.coarse))
        return (random.permutation(count) + random.random(count)) / count


def write_items(folder: Path, items: Array) -> Path:
    """A table of the texts, or of the pictures' files."""
    header, cells = "text", list(items)
    if items.dtype == np.uint8:
        header, cells = "path", [f"{at:06}.png" for at in range(len(items))]
        for name, picture in zip(cells, items, strict=True):
            Image.fromarray(picture).save(folder / name)
    with (folder / "items.csv").open("w", newline="") as file:
        csv.writer(file).writerows([cell] for cell in [header, *cells])
    return folder / "items.csv"


def embed(binary: Path, items: Array, backbone: str) -> Array:
    if backbone == "pixels":
        return items.reshape(len(items), -1).astype(np.float32) / 255
    with tempfile.TemporaryDirectory() as name:
        source, out = write_items(Path(name), items), Path(name, "features.npy")
        subprocess.run([binary, "embed", source, "--backbone", backbone, "--out", out], check=True)
        return np.asarray(np.load(out))


def embedded(binary: Path, name: str, source: Source, backbone: str, cache: Path) -> Set:
    file = cache / f"{name}.npz"
    if not file.exists():
        np.savez(file, features=embed(binary, source.items, backbone))
    items = None if backbone in FROZEN_BACKBONES else source.items
    return Set(name, np.load(file)["features"], source.coarse, source.fine, items, backbone)


def sets(binary: Path, data: Path, split: str, cache: Path, only: str) -> Iterator[Set]:
    """Those whose names match the pattern `only`."""
    for title, (read, backbones) in (OUTSIDE if split == "outside" else SOURCES).items():
        for backbone in backbones:
            if re.search(only, name := f"{title}, {Path(backbone).name}"):
                yield embedded(binary, name, read(data, split), backbone, cache)


def whole_clinc(binary: Path, data: Path, cache: Path) -> Set:
    """Its three splits together, to be thinned to the `SIZES`."""
    return embedded(binary, "CLINC150", clinc(data, "all"), "minilm", cache)
