"""Times how long gsmax and pandas take to read a wide CSV file of numbers."""

import argparse
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

SHAPES = [(10_000, 154), (10_000, 1_536), (48, 1_638), (48, 16_384)]


def read_by_gsmax(binary: Path, table: Path) -> None:
    """`embed` reads the whole table before it finds that those are embeddings already."""
    command = [binary, "embed", table, "--out", table.with_suffix(".npy"), "--device", "cpu"]
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
    if "embeddings already" not in done.stderr:
        raise RuntimeError(done.stderr)


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def compare(binary: Path, table: Path, rounds: int) -> list[float]:
    """The median times of gsmax and of pandas, which take turns."""
    readers = [lambda: read_by_gsmax(binary, table), lambda: pd.read_csv(table)]
    times = [[seconds(it) for it in readers] for _ in range(rounds)]
    return [statistics.median(it) for it in zip(*times, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="the gsmax executable")
    parser.add_argument("--rounds", type=int, default=5, help="default: %(default)s")
    arguments = parser.parse_args()
    print("| rows | columns | gsmax | pandas |\n| --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        for rows, columns in SHAPES:
            table = Path(folder, "table.csv")
            values = np.random.default_rng(0).standard_normal((rows, columns), np.float32)
            pd.DataFrame(values).add_prefix("x").assign(label="all").to_csv(table, index=False)
            ours, theirs = compare(arguments.binary, table, arguments.rounds)
            print(f"| {rows:,} | {columns:,} | {ours:.2f} s | {theirs:.2f} s |", flush=True)


if __name__ == "__main__":
    main()
