"""Runs gsmax: the command for the board, and the `subclasses` example for the study."""

import csv
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from .sets import Set, write_items
from .sources import Array


def class_numbers(data: Set) -> Array:
    return np.unique(data.coarse, return_inverse=True)[1].astype(np.uint32)


def counts(data: Set, are_given: bool) -> str:
    return ",".join(map(str, data.counts())) if are_given else "auto"


def discover(
    binary: Path, data: Set, are_given: bool, seed: int, tunes: bool = False
) -> list[Array]:
    """From the features, or from the raw items if it `tunes` the backbone."""
    with tempfile.TemporaryDirectory() as folder:
        if tunes and data.items is not None:
            source = [
                write_items(Path(folder), data.items),
                "--tune",
                "on",
                "--backbone",
                data.backbone,
            ]
        else:
            np.save(Path(folder, "x.npy"), data.features)
            source = ["x.npy"]
        np.save(Path(folder, "y.npy"), class_numbers(data))
        options = f"--labels y.npy --out run --seed {seed} --subclasses {counts(data, are_given)}"
        command = [binary.resolve(), "discover", *source, *options.split()]
        subprocess.run(list(map(str, command)), cwd=folder, check=True, capture_output=True)
        with Path(folder, "run/assignments.csv").open(newline="") as file:
            parts = np.array([row["subclass"] for row in csv.DictReader(file)])
    return [parts[items] for items in data.classes()]


def search(example: Path, data: Set, are_given: bool, seed: int) -> list[Array]:
    rows = np.column_stack([class_numbers(data), data.features.astype(np.float32).view(np.uint32)])
    command = [example, data.features.shape[1], seed, counts(data, are_given)]
    done = subprocess.run(
        list(map(str, command)), input=rows.tobytes(), stdout=subprocess.PIPE, check=True
    )
    parts = np.frombuffer(done.stdout, np.uint32)
    return [parts[items] for items in data.classes()]
