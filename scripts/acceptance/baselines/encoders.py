"""The transformers in PyTorch: bf16, fused attention, compiled, and in one CUDA graph."""

import json

import torch
import transformers
from torch.nn.attention import SDPBackend, sdpa_kernel

from ..job import Job
from .timing import median_seconds

SMALL = {"hidden_size": 384, "num_hidden_layers": 12, "num_attention_heads": 6}
NETWORKS = {
    "dinov2-small": ("dinov2", SMALL | {"patch_size": 14}),
    "dinov2-base": ("dinov2", {"patch_size": 14}),
    "minilm": (
        "bert",
        SMALL | {"num_hidden_layers": 6, "num_attention_heads": 12, "intermediate_size": 1536},
    ),
}
ATTENTIONS = {"flash": SDPBackend.FLASH_ATTENTION, "cudnn": SDPBackend.CUDNN_ATTENTION}


@torch.no_grad()
def measure(job: Job, network: str, attention: str, batch: str, tokens: str) -> None:
    """Prints the items per second, for inputs that are on the device in their final form."""
    settings, (kind, sizes), items = job.settings, NETWORKS[network], int(batch)
    device, dtype = settings.device, torch.bfloat16 if settings.on_gpu else torch.float32
    model = transformers.AutoModel.from_config(transformers.AutoConfig.for_model(kind, **sizes))
    model.eval().to(device, dtype)
    if kind == "bert":
        inputs = torch.randint(30_522, (items, int(tokens)), device=device)
    else:
        inputs = torch.randn(items, 3, 224, 224, device=device, dtype=dtype)

    def features(inputs: torch.Tensor) -> torch.Tensor:
        # A whole BERT makes a mask when it is compiled, which the fused attentions refuse.
        output = model.encoder(model.embeddings(inputs)) if kind == "bert" else model(inputs)
        last: torch.Tensor = output.last_hidden_state
        return last.mean(1) if kind == "bert" else last[:, 0].clone()

    with sdpa_kernel(ATTENTIONS[attention]):
        compiled = torch.compile(features) if settings.on_gpu else features
        compiled(inputs)
        if settings.on_gpu:
            with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
                compiled(inputs)
        call = graph.replay if settings.on_gpu else lambda: compiled(inputs)
        with job.alone():
            seconds = median_seconds(device, 1, lambda: call)
    print(json.dumps({"items_per_second": items / seconds}))
