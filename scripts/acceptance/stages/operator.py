"""The PyTorch operators of the package `gsmax`, against a formula in f64."""

import importlib.util
import itertools
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from ..job import Job, Record
from ..settings import Settings
from ..table import Row, pass_count_row

if TYPE_CHECKING:
    from torch import Tensor

MEMBERS = ("gsmax", "log_gsmax", "ground", "log_odds")
SPLITS = ([2] * 6, [12], [3, 1, 8])


def obstacle(_settings: Settings) -> str | None:
    return None if importlib.util.find_spec("gsmax") else "the package gsmax is not installed"


def run(job: Job) -> None:
    job.record_checks(checks(job.settings.device))


def formula(
    x: "Tensor",
    sizes: Sequence[int],
    temperature: "float | Tensor",
    dim: int,
    member: str = "gsmax",
) -> "Tensor":
    """From a softmax over each group and a logit of 0 for the ground state."""
    import torch

    def of_group(logits: "Tensor") -> "Tensor":
        with_ground = torch.nn.functional.pad(logits, (0, 1))
        if member == "log_odds":
            return temperature * logits.logsumexp(-1, keepdim=True)
        if member == "log_gsmax":
            return with_ground.log_softmax(-1)[..., :-1]
        chances = with_ground.softmax(-1)
        return chances[..., -1:] if member == "ground" else chances[..., :-1]

    groups = (x.movedim(dim, -1) / temperature).split(list(sizes), -1)
    return torch.cat([of_group(it) for it in groups], -1).movedim(-1, dim)


def agrees(member: str, x: "Tensor", sizes: list[int], dim: int, learns: bool = False) -> bool:
    """Whether the value and the gradients are those of the formula in f64, at T = 0.5."""
    import torch

    import gsmax.torch

    tolerance = {torch.float32: 1e-5, torch.float16: 1e-3, torch.bfloat16: 1.6e-2}[x.dtype]
    ours = [x.requires_grad_(), torch.tensor(0.5, device=x.device, requires_grad=learns)]
    exact = [it.detach().double().requires_grad_() for it in ours]
    y = getattr(gsmax.torch, member)(x, sizes, ours[1] if learns else 0.5, dim)
    expected = formula(exact[0], sizes, exact[1], dim, member)
    dy = torch.rand(y.shape, device=x.device, dtype=x.dtype)
    found = torch.autograd.grad(y, ours[: 1 + learns], dy)
    slope, by_temperature = torch.autograd.grad(expected, exact, dy.double())

    # A logarithm's error is a chance's relative error. A gradient cancels, so its error is relative
    # to its terms.
    chances = formula(exact[0], sizes, 0.5, dim).detach()
    scale, terms = {
        "gsmax": (expected, 4 * chances),
        "log_gsmax": (expected.abs() + 0.1, 2 + 2 * max(sizes) * chances * (1 - chances.log())),
        "ground": (expected, slope.abs()),
        "log_odds": (expected.abs() + 0.1, slope.abs()),
    }[member]
    tiny = torch.finfo(x.dtype).tiny
    gaps = [(y - expected, scale), (found[0] - slope, terms)]
    if learns:
        moved = 2 * (terms * x.abs()).square().sum().sqrt()
        gaps.append((found[1] - by_temperature, by_temperature.abs() + 4 * moved))
    return all(bool((gap.abs() <= tolerance * size + 4 * tiny).all()) for gap, size in gaps)


def checks(device: str) -> Iterator[tuple[str, bool]]:
    import torch

    from gsmax.torch import gsmax

    torch.manual_seed(0)
    dtypes = (torch.float32, torch.float16, torch.bfloat16)
    for member, dtype, sizes in itertools.product(MEMBERS, dtypes, SPLITS):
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
            yield f"{member}, {name}, {dtype}, {sizes}", agrees(member, tensor.detach(), sizes, dim)
        yield f"{member} learns T, {dtype}, {sizes}", agrees(member, x[0].detach(), sizes, 1, True)

    x = torch.randn(3, 12, 5, device=device, requires_grad=True)
    for member, stored in zip(MEMBERS, [None, torch.tensor(0.7, device=device)] * 2, strict=True):
        settings = ([3, 9], 0.5, 1, member, stored)
        y = torch.ops.gsmax.forward(x, *settings)
        saved = y if y.shape == x.shape else x
        for op, tensors in (
            (torch.ops.gsmax.forward, (x,)),
            (torch.ops.gsmax.backward, (saved, y * 2)),
        ):
            leaves = [it.detach().requires_grad_() for it in tensors]
            outcomes = torch.library.opcheck(
                op.default, (*leaves, *settings), raise_exception=False
            )
            yield f"opcheck of {op} for {member}", set(outcomes.values()) == {"SUCCESS"}

    if x.is_cuda:
        # On any other stream the kernel would overtake the slow work that makes its input.
        with torch.cuda.stream(torch.cuda.Stream()):
            gsmax(torch.zeros(8192, 8192, device=device), 2)
            slow = torch.randn(8192, 8192, device=device)
            slow = slow @ slow / 90
            yield "the current stream", agrees("gsmax", slow, [4096, 4096], -1)

        stream, graph, fixed = (
            torch.cuda.Stream(),
            torch.cuda.CUDAGraph(),
            torch.zeros(8, 12, device=device),
        )
        temperature = torch.ones((), device=device)
        with torch.cuda.stream(stream):
            gsmax(fixed, [3, 9], temperature)
        with torch.cuda.graph(graph, stream=stream):
            y = gsmax(fixed, [3, 9], temperature)
        fixed.normal_()
        temperature.fill_(0.5)
        graph.replay()
        yield "a CUDA graph", torch.allclose(y, formula(fixed, [3, 9], 0.5, -1))
        yield "a bad temperature", bool(gsmax(fixed, 4, -temperature).isnan().all())


def rows(records: Sequence[Record], _settings: Settings) -> Iterator[Row]:
    yield pass_count_row(
        "the PyTorch operators", records, "opcheck, and values and gradients as in f64"
    )
