"""Embeds a folder of images with DINOv2, for `gsmax discover`. It needs `transformers` and Pillow.

python embed_with_dinov2.py photos
gsmax discover embeddings.npy --labels labels.csv --out run
"""

import argparse
import csv
from pathlib import Path

import numpy as np
import torch
from PIL import Image, ImageOps
from transformers import AutoModel

MEAN, DEVIATION = torch.tensor([0.485, 0.456, 0.406]), torch.tensor([0.229, 0.224, 0.225])
BATCH = 32


def pixels(path: Path, side: int) -> torch.Tensor:
    image = ImageOps.exif_transpose(Image.open(path)).convert("RGB")
    values = torch.tensor(np.array(image.resize((side, side), Image.Resampling.BICUBIC)))
    return ((values / 255 - MEAN) / DEVIATION).permute(2, 0, 1)


@torch.inference_mode()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="has a sub-folder for each class")
    parser.add_argument("--pixels", type=int, default=224, help="a multiple of 14")
    arguments = parser.parse_args()
    known = Image.registered_extensions()
    paths = sorted(it for it in arguments.folder.glob("[!._]*/[!.]*") if it.suffix.lower() in known)
    model, rows = AutoModel.from_pretrained("facebook/dinov2-small"), []
    for first in range(0, len(paths), BATCH):
        batch = torch.stack([pixels(it, arguments.pixels) for it in paths[first : first + BATCH]])
        rows.append(model(batch).pooler_output)
    np.save("embeddings.npy", torch.cat(rows).numpy())
    with open("labels.csv", "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("path", "label"), *((it, it.parent.name) for it in paths)])


if __name__ == "__main__":
    main()
