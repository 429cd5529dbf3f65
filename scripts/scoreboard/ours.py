"""Runs gsmax: the command for the board, and the `ablation` example to leave a stage out."""

import csv
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from .sets import Set
from .sources import Array

STAGES = ["Metric", "Smoothing", "Consensus", "Polish", "Training", "Groups"]


def class_numbers(data: Set) -> Array:
    return np.unique(data.coarse, return_inverse=True)[1].astype(np.uint32)


def counts(data: Set, are_given: bool) -> str:
    return ",".join(map(str, data.counts())) if are_given else "auto"


def discover(binary: Path, data: Set, are_given: bool, seed: int) -> list[Array]:
    with tempfile.TemporaryDirectory() as folder:
        np.save(Path(folder, "x.npy"), data.features)
        np.save(Path(folder, "y.npy"), class_numbers(data))
        options = f"--labels y.npy --out run --seed {seed} --subclasses {counts(data, are_given)}"
        command = [binary.resolve(), "discover", "x.npy", *options.split()]
        subprocess.run(list(map(str, command)), cwd=folder, check=True, capture_output=True)
        with Path(folder, "run/assignments.csv").open(newline="") as file:
            parts = np.array([row["subclass"] for row in csv.DictReader(file)])
    return [parts[items] for items in data.classes()]


def without(stage: str, example: Path, data: Set, are_given: bool, seed: int) -> list[Array]:
    rows = np.column_stack([class_numbers(data), data.features.astype(np.float32).view(np.uint32)])
    command = [example, data.features.shape[1], seed, counts(data, are_given), stage]
    done = subprocess.run(
        list(map(str, command)), input=rows.tobytes(), stdout=subprocess.PIPE, check=True
    )
    parts = np.frombuffer(done.stdout, np.uint32)
    return [parts[items] for items in data.classes()]
