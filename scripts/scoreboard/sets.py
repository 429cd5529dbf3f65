"""The sets of the board: each source under each backbone, whole and made uneven."""

import csv
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from .sources import SOURCES, Array

MOST_SUBCLASSES = 10


@dataclass
class Set:
    name: str
    features: Array
    coarse: Array
    fine: Array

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
        rows = np.sort(np.concatenate(kept))
        return Set(f"{self.name}, uneven", self.features[rows], self.coarse[rows], self.fine[rows])

    def spread(self, random: np.random.Generator) -> Array:
        """A number below 1 for each class. Together they cover that range evenly."""
        count = len(np.unique(self.coarse))
        return (random.permutation(count) + random.random(count)) / count


def embed(binary: Path, items: Array, backbone: str) -> Array:
    if backbone == "pixels":
        return items.reshape(len(items), -1).astype(np.float32) / 255
    with tempfile.TemporaryDirectory() as name:
        source, out = Path(name, "items"), Path(name, "features.npy")
        if items.dtype == np.uint8:
            source.mkdir()
            for at, picture in enumerate(items):
                Image.fromarray(picture).save(source / f"{at:06}.png")
        else:
            source = source.with_suffix(".csv")
            with source.open("w", newline="") as file:
                csv.writer(file).writerows([["text"], *items[:, None]])
        subprocess.run([binary, "embed", source, "--backbone", backbone, "--out", out], check=True)
        return np.asarray(np.load(out))


def sets(binary: Path, data: Path, split: str, cache: Path) -> Iterator[Set]:
    for title, (read, backbones) in SOURCES.items():
        for backbone in backbones:
            name = f"{title}, {Path(backbone).name}"
            file = cache / f"{name}.npz"
            if not file.exists():
                source = read(data, split)
                features = embed(binary, source.items, backbone)
                np.savez(file, features=features, coarse=source.coarse, fine=source.fine)
            yield Set(name, **np.load(file))
