"""Prints how near each backbone's features in 8 bits stay to those in f32."""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

from hub_models import Array

PICTURES = ["dinov2-small", "dinov2-base", "siglip", "google/vit-base-patch16-224"]
TEXTS = [
    "minilm",
    "multilingual",
    "mpnet",
    "modernbert",
    "siglip",
    "sentence-transformers/all-MiniLM-L12-v2",
    "intfloat/e5-small-v2",
    "FacebookAI/xlm-roberta-base",
]


def embed(binary: str, source: Path, backbone: str, precision: str) -> tuple[Array, float]:
    """Rows of length 1, and the seconds that they took if they were not in the cache."""
    with tempfile.TemporaryDirectory() as folder:
        out, start = Path(folder, "x.npy"), time.perf_counter()
        flags = ["--backbone", backbone, "--precision", precision, "--out", str(out)]
        subprocess.run([binary, "embed", source, *flags], check=True, capture_output=True)
        seconds, rows = time.perf_counter() - start, np.load(out).astype(float)
    return rows / np.linalg.norm(rows, axis=1, keepdims=True), seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("input", type=Path, help="a folder of pictures, or a table of texts")
    parser.add_argument("backbones", nargs="*", help="default: all that take the input")
    arguments = parser.parse_args()
    print("| backbone | mean cosine in int8 | least | seconds | in f32 |\n" + "| --- " * 5 + "|")
    for backbone in arguments.backbones or (PICTURES if arguments.input.is_dir() else TEXTS):
        (rounded, seconds), (exact, longer) = (
            embed(arguments.binary, arguments.input, backbone, it) for it in ("int8", "f32")
        )
        cosines = (rounded * exact).sum(1)
        cells = f"{cosines.mean():.5f} | {cosines.min():.4f} | {seconds:.1f} | {longer:.1f}"
        print(f"| {backbone} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
