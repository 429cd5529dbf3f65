"""The PyTorch operator of the package `gsmax`, against a formula in f64."""

import importlib.util
import itertools
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from ..job import Job, Record
from ..settings import Settings
from ..table import Row, pass_count_row

if TYPE_CHECKING:
    from torch import Tensor

SPLITS = ([2] * 6, [12], [3, 1, 8])


def obstacle(_settings: Settings) -> str | None:
    return None if importlib.util.find_spec("gsmax") else "the package gsmax is not installed"


def run(job: Job) -> None:
    job.record_checks(checks(job.settings.device))


def formula(x: "Tensor", sizes: Sequence[int], temperature: float, dim: int) -> "Tensor":
    """A softmax over each group and a logit of 0, which is then dropped."""
    import torch

    groups = (x.movedim(dim, -1) / temperature).split(list(sizes), -1)
    shares = [torch.nn.functional.pad(it, (0, 1)).softmax(-1)[..., :-1] for it in groups]
    return torch.cat(shares, -1).movedim(-1, dim)


def checks(device: str) -> Iterator[tuple[str, bool]]:
    import torch

    from gsmax.torch import gsmax

    def agrees(x: "Tensor", sizes: list[int], dim: int) -> bool:
        tolerance = {torch.float32: 1e-5, torch.float16: 1e-3, torch.bfloat16: 1.6e-2}[x.dtype]
        x, exact = x.requires_grad_(), x.detach().double().requires_grad_()
        y, expected = gsmax(x, sizes, 0.5, dim), formula(exact, sizes, 0.5, dim)
        dy = torch.rand(y.shape, device=device, dtype=x.dtype)
        (dx,), (slope,) = (
            torch.autograd.grad(y, x, dy),
            torch.autograd.grad(expected, exact, dy.double()),
        )
        # The gradient cancels, so its error is relative to its terms: at most 2 y / T.
        room = tolerance * expected + torch.finfo(x.dtype).tiny
        return bool(((y - expected).abs() <= room).all() and ((dx - slope).abs() <= 4 * room).all())

    torch.manual_seed(0)
    for dtype, sizes in itertools.product((torch.float32, torch.float16, torch.bfloat16), SPLITS):
        x = torch.randn(12, 12, 12, 24, device=device, dtype=dtype)
        layouts = {
            "NCHW": (x, 1),
            "channels last": (x.contiguous(memory_format=torch.channels_last), 1),
            "last axis": (x[..., :12].contiguous(), -1),
            "first axis": (x, 0),
            "permuted": (x.permute(2, 3, 0, 1), 0),
            "strided": (x[..., 1::2], 3),
            "expanded": (x[:1].expand(3, -1, -1, -1), 2),
        }
        for name, (tensor, dim) in layouts.items():
            yield f"{name}, {dtype}, {sizes}", agrees(tensor.detach(), sizes, dim)

    x = torch.randn(3, 12, 5, device=device, requires_grad=True)
    for op, tensors in ((torch.ops.gsmax.forward, (x,)), (torch.ops.gsmax.backward, (x, x * 2))):
        leaves = [it.detach().requires_grad_() for it in tensors]
        outcomes = torch.library.opcheck(
            op.default, (*leaves, [3, 9], 0.5, 1), raise_exception=False
        )
        yield f"opcheck of {op}", set(outcomes.values()) == {"SUCCESS"}

    if x.is_cuda:
        # On any other stream the kernel would overtake the slow work that makes its input.
        with torch.cuda.stream(torch.cuda.Stream()):
            gsmax(torch.zeros(8192, 8192, device=device), 2)
            slow = torch.randn(8192, 8192, device=device)
            slow = slow @ slow / 90
            yield "the current stream", agrees(slow, [4096, 4096], -1)

        stream, graph, fixed = (
            torch.cuda.Stream(),
            torch.cuda.CUDAGraph(),
            torch.zeros(8, 12, device=device),
        )
        with torch.cuda.stream(stream):
            gsmax(fixed, [3, 9])
        with torch.cuda.graph(graph, stream=stream):
            y = gsmax(fixed, [3, 9])
        fixed.normal_()
        graph.replay()
        yield "a CUDA graph", torch.allclose(y, formula(fixed, [3, 9], 1, -1))


def rows(records: Sequence[Record], _settings: Settings) -> Iterator[Row]:
    yield pass_count_row(
        "`gsmax.torch.gsmax`", records, "opcheck, and values and gradients as in f64"
    )
