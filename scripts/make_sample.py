#!/usr/bin/env python3
"""Remake the Fashion-MNIST sample that `gsmax demo` trains on.

Each split keeps the first items of every class of the official split, in their order.
The bytes are the same each time, given zlib's own deflate (zlib-ng packs differently).
"""

import argparse
import gzip
import struct
from collections import Counter
from pathlib import Path

PER_CLASS = {"train": 400, "t10k": 100}
SIDE = 28
SAMPLE = Path(__file__).resolve().parent.parent / "crates/datasets/sample"


def header(*sizes: int) -> bytes:
    """The IDX header of an array of bytes."""
    return struct.pack(f">HBB{len(sizes)}I", 0, 8, len(sizes), *sizes)


def read(path: Path, dimensions: int) -> bytes:
    return gzip.decompress(path.read_bytes())[4 + 4 * dimensions :]


def write(path: Path, content: bytes) -> None:
    # Without a name or a time in its header, the file depends on the content alone.
    with path.open("wb") as file, gzip.GzipFile("", "wb", 9, file, mtime=0) as packed:
        packed.write(content)


def first_of_each_class(labels: bytes, count: int) -> list[int]:
    seen: Counter[int] = Counter()
    items = []
    for item, label in enumerate(labels):
        seen[label] += 1
        if seen[label] <= count:
            items.append(item)
    return items


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="the folder of the four official .gz files")
    parser.add_argument("--out", type=Path, default=SAMPLE, help="where to write the sample")
    arguments = parser.parse_args()
    source: Path = arguments.source
    out: Path = arguments.out

    out.mkdir(parents=True, exist_ok=True)
    for split, count in PER_CLASS.items():
        images_name = f"{split}-images-idx3-ubyte.gz"
        labels_name = f"{split}-labels-idx1-ubyte.gz"
        images, labels = read(source / images_name, 3), read(source / labels_name, 1)
        items = first_of_each_class(labels, count)
        pixels = b"".join(images[item * SIDE**2 : (item + 1) * SIDE**2] for item in items)
        write(out / images_name, header(len(items), SIDE, SIDE) + pixels)
        write(out / labels_name, header(len(items)) + bytes(labels[item] for item in items))


if __name__ == "__main__":
    main()
