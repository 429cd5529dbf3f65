"""Times a transformer's training step in gsmax and in PyTorch, with the same shapes.

MiniLM trains all its blocks, and DINOv2-small its top three on stored tokens. Both sides have
random weights, frozen embeddings, no dropout, clipping and fused AdamW, and batch texts by length.
"""

import argparse
import csv
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

WIDTH, NEURONS, CLASSES = 384, 160, 10
WAYS = ["f32", "bf16", "f32-compiled", "bf16-compiled"]
SECONDS = 3


def token_counts(table: Path) -> list[int]:
    from transformers import AutoTokenizer

    with table.open(newline="") as file:
        texts = [row["text"] for row in csv.DictReader(file)]
    tokenise = AutoTokenizer.from_pretrained("sentence-transformers/all-MiniLM-L6-v2")
    return [len(ids) for ids in tokenise(texts)["input_ids"]]


def minilm(lengths: list[int], batch: int) -> tuple[Any, Callable[..., Any], list[Any]]:
    import torch
    from transformers import BertConfig, BertModel

    sizes = {"hidden_size": WIDTH, "intermediate_size": 1536, "num_attention_heads": 12}
    no_dropout = {"hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0}
    config = BertConfig.from_dict({"num_hidden_layers": 6, **sizes, **no_dropout})
    model = BertModel(config, add_pooling_layer=False)
    model.embeddings.requires_grad_(False)

    def features(ids: torch.Tensor, mask: torch.Tensor) -> Any:
        tokens = model(input_ids=ids, attention_mask=mask).last_hidden_state
        return (tokens * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)

    parts = torch.tensor(sorted(lengths)).split(batch)
    masks = [(torch.arange(int(part.max())) < part[:, None]).long() for part in parts]
    return model, features, [(torch.randint(30_522, mask.shape), mask) for mask in masks]


def dinov2(batch: int) -> tuple[Any, Callable[..., Any], list[Any]]:
    import torch
    from transformers import Dinov2Config, Dinov2Model

    sizes = {"hidden_size": WIDTH, "num_attention_heads": 6, "num_hidden_layers": 3}
    model = Dinov2Model(Dinov2Config.from_dict(sizes))
    model.embeddings.requires_grad_(False)
    model.layernorm.requires_grad_(False)

    def features(tokens: torch.Tensor) -> Any:
        return model.layernorm(model.encoder(tokens).last_hidden_state[:, 0])

    return model, features, [(torch.randn(batch, 257, WIDTH),)]


def time_pytorch(settings: argparse.Namespace) -> dict[str, float]:
    import torch

    lengths = [int(word) for word in settings.lengths.read_text().split()]
    is_text = settings.network == "minilm"
    model, features, batches = (
        minilm(lengths, settings.batch) if is_text else dinov2(settings.batch)
    )
    model, last = model.to(settings.device), torch.nn.Linear(WIDTH, NEURONS, device=settings.device)
    batches = [[it.to(settings.device) for it in inputs] for inputs in batches]
    labels = torch.arange(settings.batch, device=settings.device) % CLASSES
    trained = [it for it in [*model.parameters(), *last.parameters()] if it.requires_grad]
    optimiser = torch.optim.AdamW(trained, 1e-4, weight_decay=0.01, fused=True)

    def loss(*inputs: torch.Tensor) -> torch.Tensor:
        with torch.autocast(settings.device, torch.bfloat16, settings.way.startswith("bf16")):
            rows = features(*inputs)
        logits = last(torch.nn.functional.normalize(rows.float())) / 0.25
        log_odds = logits.view(len(rows), CLASSES, -1).logsumexp(2)
        return torch.nn.functional.cross_entropy(log_odds, labels[: len(rows)])

    mode = "reduce-overhead" if settings.device == "cuda" else None
    objective = torch.compile(loss, mode=mode) if settings.way.endswith("compiled") else loss

    def epoch() -> int:
        for inputs in batches:
            optimiser.zero_grad()
            objective(*inputs).backward()
            torch.nn.utils.clip_grad_norm_(trained, 1.0)
            optimiser.step()
        return sum(len(inputs[0]) for inputs in batches)

    def seconds() -> float:
        if settings.device == "cuda":
            torch.cuda.synchronize()
        return time.perf_counter()

    resident = int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()
    # CUDA graphs are recorded only after a few calls.
    for _ in range(5 if settings.device == "cuda" else 1):
        epoch()
    start, items = seconds(), 0
    while items == 0 or time.perf_counter() - start < SECONDS:
        items += epoch()
    return {"items_per_second": items / (seconds() - start), "resident_before": resident >> 20}


def measured(command: list[Any]) -> tuple[dict[str, Any], int]:
    """What a command prints as JSON, and the peak of its resident memory in MiB."""
    with tempfile.TemporaryFile("w+") as output:
        process = subprocess.Popen(list(map(str, command)), stdout=output)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"{command[0]} failed")
        output.seek(0)
        return json.load(output), usage.ru_maxrss >> 10


def table(rows: list[dict[str, Any]]) -> str:
    lines = ["| | items/s | gsmax's lead | resident MiB | of those, before the first step |"]
    lines.append("| --- | --- | --- | --- | --- |")
    for row in rows:
        speed, before = row["items_per_second"], row.get("resident_before", "")
        lead = rows[0]["items_per_second"] / speed
        lines.append(f"| {row['by']} | {speed:.1f} | {lead:.2f} | {row['resident']} | {before} |")
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", default="target/release/gsmax")
    parser.add_argument("--network", choices=["minilm", "dinov2-small"], default="minilm")
    parser.add_argument("--texts", type=Path, help="a CSV file with a column called text")
    parser.add_argument("--lengths", type=Path, help="or each text's number of tokens")
    parser.add_argument("--batch", type=int, default=64)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--ways", nargs="+", choices=WAYS, default=WAYS)
    parser.add_argument("--way", choices=WAYS, help=argparse.SUPPRESS)
    parser.add_argument("--json", action="store_true")
    settings = parser.parse_args()
    if settings.way:
        print(json.dumps(time_pytorch(settings)))
        return

    with tempfile.NamedTemporaryFile("w") as file:
        print(*token_counts(settings.texts) if settings.texts else [12] * settings.batch, file=file)
        file.flush()
        shared = ["--network", settings.network, "--batch", settings.batch]
        shared += ["--lengths", settings.lengths or file.name, "--device", settings.device]
        found, peak = measured([settings.binary, "bench", "--only", "tuning", "--json", *shared])
        rows = [{"by": "gsmax", "resident": peak, **found["tuning"]}]
        for way in settings.ways:
            found, peak = measured([sys.executable, __file__, "--way", way, *shared])
            rows.append({"by": f"PyTorch, {way}", "resident": peak, **found})
    print(json.dumps(rows) if settings.json else table(rows))


if __name__ == "__main__":
    main()
