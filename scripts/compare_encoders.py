"""Times `gsmax embed` on the CPU beside its peers, from files to features.

It needs the packages `openvino` and `nncf` too.

The peers' times leave out starting Python and loading the model; ours includes everything.
The peers resize with Pillow, so the cosines are near 1 only for pictures of 224 pixels.
"""

import argparse
import csv
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import nncf
import numpy as np
import onnxruntime
import openvino
import torch
import transformers
from onnxruntime.quantization import quantize_dynamic
from onnxruntime.transformers import optimizer
from PIL import Image

from hub_models import IMAGENET, Array

PICTURES, TEXTS = "facebook/dinov2-small", "sentence-transformers/all-MiniLM-L6-v2"
# A peer counts as accurate if its features have this mean cosine with PyTorch's in f32.
ACCURATE = 0.999
PICTURE_BATCH, BATCH_TOKENS, THREADS = 4, 1024, len(os.sched_getaffinity(0))
Inputs = dict[str, torch.Tensor]
Network = Callable[[Inputs], torch.Tensor]


class Tokens(torch.nn.Module):
    """A model that takes its inputs in order, and gives its last tokens."""

    def __init__(self, name: str, inputs: list[str]) -> None:
        super().__init__()
        self.model, self.inputs = transformers.AutoModel.from_pretrained(name), inputs

    def forward(self, *values: torch.Tensor) -> torch.Tensor:
        tokens: torch.Tensor = self.model(**dict(zip(self.inputs, values, strict=True)))[0]
        return tokens


def in_pytorch(name: str, example: Inputs, dtype: torch.dtype) -> Network:
    model = Tokens(name, list(example)).eval().to(dtype)
    return lambda inputs: model(
        *(it.to(dtype) if it.is_floating_point() else it for it in inputs.values())
    ).float()


def exported(name: str, example: Inputs, folder: Path) -> dict[str, str]:
    """ONNX files: plain, with ONNX Runtime's rewriting for transformers, and that in 8 bits."""
    paths = {it: str(folder / f"{it}.onnx") for it in ("plain", "fused", "int8")}
    model = Tokens(name, list(example)).eval()
    axes = {0: "batch"} if name == PICTURES else {0: "batch", 1: "length"}
    torch.onnx.export(
        model,
        tuple(example.values()),
        paths["plain"],
        input_names=list(example),
        dynamic_axes=dict.fromkeys(example, axes),
        dynamo=False,
    )
    heads, kind = model.model.config.num_attention_heads, "vit" if name == PICTURES else "bert"
    optimizer.optimize_model(paths["plain"], kind, heads, 384).save_model_to_file(paths["fused"])
    options = {"op_types_to_quantize": ["MatMul", "Attention"], "per_channel": True}
    floats = {"DefaultTensorType": 1}
    quantize_dynamic(paths["fused"], paths["int8"], extra_options=floats, **options)
    return paths


def in_onnx(path: str) -> Network:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = THREADS
    session = onnxruntime.InferenceSession(path, options)
    return lambda inputs: torch.from_numpy(
        session.run(None, {key: it.numpy() for key, it in inputs.items()})[0]
    )


def in_openvino(model: openvino.Model) -> Network:
    """What is not in 8 bits is in bf16, where the processor has that."""
    request = openvino.compile_model(model, "CPU", {"INFERENCE_NUM_THREADS": THREADS})
    return lambda inputs: torch.from_numpy(request(as_arrays(inputs))[0])


def as_arrays(inputs: Inputs) -> dict[str, Array]:
    return {key: it.numpy() for key, it in inputs.items()}


def quantised(
    model: openvino.Model, embed: Callable[[Network], Array], network: Network
) -> Network:
    """In 8 bits, with scales from some of the very batches that `embed` will give it."""
    batches = []

    def noting(inputs: Inputs) -> torch.Tensor:
        batches.append(as_arrays(inputs))
        return network(inputs)

    embed(noting)
    sample = nncf.Dataset(batches[:: max(1, len(batches) // 8)])
    return in_openvino(nncf.quantize(model, sample, model_type=nncf.ModelType.TRANSFORMER))


def embed_pictures(folder: Path, network: Network) -> Array:
    mean, deviation = (torch.tensor(it) for it in IMAGENET.values())

    def read(path: Path) -> Array:
        return np.array(
            Image.open(path).convert("RGB").resize((224, 224), Image.Resampling.BICUBIC)
        )

    with ThreadPoolExecutor(THREADS) as pool:
        pictures = torch.from_numpy(np.stack(list(pool.map(read, sorted(folder.rglob("*.*"))))))
    batches = ((it / 255 - mean) / deviation for it in pictures.split(PICTURE_BATCH))
    rows = [network({"pixel_values": it.permute(0, 3, 1, 2).contiguous()})[:, 0] for it in batches]
    return torch.cat(rows).numpy()


def embed_texts(table: Path, tokenizer: Callable[..., Inputs], network: Network) -> Array:
    """Batches hold texts of one length, so that the peers pad nothing either."""
    with table.open(newline="") as file:
        texts = [row["text"] for row in csv.DictReader(file)]
    ids, rows = (
        tokenizer(texts, truncation=True, max_length=256)["input_ids"],
        torch.empty(len(texts), 384),
    )
    lengths = torch.tensor([len(it) for it in ids])
    for length in lengths.unique():
        for items in (lengths == length).nonzero()[:, 0].split(max(1, BATCH_TOKENS // int(length))):
            batch = torch.tensor([ids[it] for it in items.tolist()])
            rows[items] = network(
                {"input_ids": batch, "attention_mask": torch.ones_like(batch)}
            ).mean(1)
    return torch.nn.functional.normalize(rows).numpy()


def ours(binary: str, source: Path, folder: Path, *flags: str) -> Array:
    """With an empty cache, which it fills as usual."""
    with tempfile.TemporaryDirectory() as cache:
        homes = {"XDG_CACHE_HOME": cache, "HF_HOME": transformers.utils.hub.constants.HF_HOME}
        command = [binary, "embed", str(source), "--out", str(folder / "x.npy"), "--device", "cpu"]
        subprocess.run([*command, *flags], env=os.environ | homes, capture_output=True, check=True)
    return np.asarray(np.load(folder / "x.npy"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument(
        "input", type=Path, help="a folder of pictures, or a CSV with a column text"
    )
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--no-bf16", action="store_true", help="for a CPU on which it is very slow")
    arguments = parser.parse_args()
    source = arguments.input
    if source.is_dir():
        name, embed = PICTURES, partial(embed_pictures, source)
        example = {"pixel_values": torch.zeros(2, 3, 224, 224)}
    else:
        tokenizer = transformers.AutoTokenizer.from_pretrained(TEXTS)
        name, embed = TEXTS, partial(embed_texts, source, tokenizer)
        example = {it: torch.ones(2, 9, dtype=torch.long) for it in ("input_ids", "attention_mask")}

    with tempfile.TemporaryDirectory() as scratch, torch.no_grad():
        peers = {"PyTorch, f32": in_pytorch(name, example, torch.float32)}
        if not arguments.no_bf16:
            peers["PyTorch, bf16"] = in_pytorch(name, example, torch.bfloat16)
        paths = exported(name, example, Path(scratch))
        peers |= {f"ONNX Runtime, {form}": in_onnx(path) for form, path in paths.items()}
        model = openvino.convert_model(paths["plain"])
        peers["OpenVINO, bf16"] = in_openvino(model)
        peers["OpenVINO, int8"] = quantised(model, embed, peers["OpenVINO, bf16"])
        for network in peers.values():
            network(example)
        gsmax = partial(ours, arguments.binary, source, Path(scratch))
        sides: dict[str, Callable[[], Array]] = {
            peer: partial(embed, it) for peer, it in peers.items()
        }
        sides |= {"gsmax": gsmax, "gsmax, 16": partial(gsmax, "--precision", "16")}
        rates, results = {side: list[float]() for side in sides}, {}
        # They take turns, so that a change in the machine's load hits them all.
        for side in [*sides] * arguments.rounds:
            start = time.perf_counter()
            results[side] = sides[side]()
            rates[side].append(len(results[side]) / (time.perf_counter() - start))

    units = {side: torch.nn.functional.normalize(torch.tensor(it)) for side, it in results.items()}
    cosines = {side: (it * units["PyTorch, f32"]).sum(1) for side, it in units.items()}
    best = max(statistics.median(rates[it]) for it in peers if cosines[it].mean() >= ACCURATE)
    print("| | items/s | of the fastest accurate peer | mean cosine | least |")
    print("| --- " * 5 + "|")
    for side, own in cosines.items():
        rate = statistics.median(rates[side])
        print(f"| {side} | {rate:,.1f} | {rate / best:.2f} | {own.mean():.5f} | {own.min():.4f} |")


if __name__ == "__main__":
    main()
