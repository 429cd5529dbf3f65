"""Times the operators of `gsmax.torch` beside the same formulas in PyTorch, eager and compiled."""

import argparse
import functools
import statistics
import time
from collections.abc import Callable

import torch
from torch import Tensor

import gsmax.torch

MEMBERS = ("gsmax", "log_gsmax", "ground", "log_odds")
GROUPS = [[2], [4], [5], [8], [11], [50], [11, 29, 3, 50, 7]]
CHANNELS = 2200
PLANE = 16 * 16
ROUNDS = 7

Function = Callable[[Tensor], Tensor]


def formula(x: Tensor, member: str, sizes: list[int]) -> Tensor:
    """Along axis 1, as a user would write it. One size stands for all the groups."""
    if len(sizes) > 1:
        return torch.cat([formula(it, member, [it.size(1)]) for it in x.split(sizes, 1)], 1)
    logits: Tensor = x.unflatten(1, (-1, sizes[0]))
    if member == "log_odds":
        return logits.logsumexp(2)
    shift = logits.detach().amax(2, keepdim=True).clamp(min=0)
    weights = (logits - shift).exp()
    total = weights.sum(2, keepdim=True) + (-shift).exp()
    if member == "log_gsmax":
        return (logits - shift - total.log()).flatten(1, 2)
    return ((weights if member == "gsmax" else (-shift).exp()) / total).flatten(1, 2)


def seconds(functions: list[Function], x: Tensor, dy: Tensor | None, calls: int) -> list[float]:
    """Each one's median. They take turns, so that a change in the machine's load hits them all."""
    x = x.detach().requires_grad_(dy is not None)
    times: list[list[float]] = [[] for _ in functions]
    for _ in range(ROUNDS):
        for function, own in zip(functions, times, strict=True):
            for call in range(1 + calls):
                start = time.perf_counter()
                y = function(x)
                if dy is not None:
                    torch.autograd.grad(y, x, dy)
                if x.is_cuda:
                    torch.cuda.synchronize()
                # The first call of a turn compiles, or waits out the last one's spinning threads.
                if call > 0:
                    own.append(time.perf_counter() - start)
                del y
    return [statistics.median(own) for own in times]


def logits(arguments: argparse.Namespace, sizes: list[int]) -> Tensor:
    if arguments.small:
        return torch.randn(128, 100 // sum(sizes) * sum(sizes), device=arguments.device)
    channels = CHANNELS if len(sizes) == 1 else sum(sizes)
    images = max(1, round(arguments.megabytes * 2**18 / channels / PLANE))
    shape = (images, channels, PLANE) if arguments.nchw else (images * PLANE, channels)
    return torch.randn(shape, device=arguments.device)


def compare(arguments: argparse.Namespace, member: str, sizes: list[int]) -> list[str]:
    """A cell for each contender, forward and for both passes, and one for the ratio."""
    torch.compiler.reset()
    x, operator = logits(arguments, sizes), getattr(gsmax.torch, member)
    ours = functools.partial(operator, groups=sizes if len(sizes) > 1 else sizes[0], dim=1)
    eager = functools.partial(formula, member=member, sizes=sizes)
    torch.testing.assert_close(ours(x[:1]), eager(x[:1]))
    functions: list[Function] = [ours, eager, torch.compile(eager, dynamic=False)]
    if arguments.small:
        functions.append(torch.compile(ours, dynamic=False))
    calls, unit = (300, 1e6) if arguments.small else (1, 1e3)
    passes = [seconds(functions, x, dy, calls) for dy in (None, torch.randn_like(ours(x)))]
    leads = [it[2] / it[3] if arguments.small else min(it[1:]) / it[0] for it in passes]
    cells = [f"{unit * one:.3g}, {unit * both:.3g}" for one, both in zip(*passes, strict=True)]
    return [*cells, "{:.2f}, {:.2f}".format(*leads)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--op", action="append", choices=MEMBERS, help="repeatable; default: gsmax")
    parser.add_argument("--device", choices=("cpu", "cuda"), default="cpu")
    parser.add_argument("--megabytes", type=float, default=64, help="the size of each f32 tensor")
    parser.add_argument("--threads", type=int, default=torch.get_num_threads())
    parser.add_argument("--nchw", action="store_true", help="planes of 16 by 16, and not rows")
    parser.add_argument("--small", action="store_true", help="128 rows of about 100 channels")
    arguments = parser.parse_args()
    torch.set_num_threads(arguments.threads)

    small = ["gsmax, µs", "eager", "compiled", "gsmax, compiled", "compiled, over gsmax compiled"]
    large = ["gsmax, ms", "eager", "compiled", "the faster, over gsmax"]
    heads = ["op", "group", *(small if arguments.small else large)]
    print("Each cell is for the forward pass, and then for both passes.\n")
    print(f"| {' | '.join(heads)} |\n" + "| --- " * len(heads) + "|")
    for member in arguments.op or MEMBERS[:1]:
        for sizes in GROUPS:
            cells = [member, str(sizes[0]) if len(sizes) == 1 else "ragged"]
            print(f"| {' | '.join(cells + compare(arguments, member, sizes))} |", flush=True)


if __name__ == "__main__":
    main()
