"""Times `gsmax.torch.gsmax` on the CPU beside the same formula in PyTorch, eager and compiled."""

import argparse
import functools
import statistics
import time
from collections.abc import Callable

import torch
from torch import Tensor

from gsmax.torch import gsmax

GROUPS = (2, 5, 8, 11, 50)
RAGGED = [11, 29, 3, 50, 7]
CHANNELS = 2200
PLANE = 16 * 16
ROUNDS = 7

Function = Callable[[Tensor], Tensor]


def formula(x: Tensor, sizes: list[int]) -> Tensor:
    """One size stands for all the groups."""
    if len(sizes) > 1:
        return torch.cat([formula(it, [it.size(1)]) for it in x.split_with_sizes(sizes, 1)], 1)
    logits: Tensor = x.unflatten(1, (-1, sizes[0]))
    shift = logits.detach().amax(2, keepdim=True).clamp(min=0)
    weights = (logits - shift).exp()
    return (weights / (weights.sum(2, keepdim=True) + (-shift).exp())).flatten(1, 2)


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
                # The first call of a turn compiles, or waits out the last one's spinning threads.
                if call > 0:
                    own.append(time.perf_counter() - start)
                del y
    return [statistics.median(own) for own in times]


def compare_small_calls() -> None:
    print("| group | pass | gsmax, µs | eager | gsmax, compiled | `torch.compile` |")
    print("| --- " * 6 + "|")
    for groups in (2, 4, 5, 8, 11, 50, RAGGED):
        torch.compiler.reset()
        sizes = [groups] if isinstance(groups, int) else groups
        x = torch.randn(128, 100 // sum(sizes) * sum(sizes))
        plain: list[Function] = [
            functools.partial(gsmax, groups=groups),
            functools.partial(formula, sizes=sizes),
        ]
        functions = [*plain, *(torch.compile(it, dynamic=False) for it in plain)]
        for name, gradient in (("forward", None), ("both", torch.randn_like(x))):
            cells = " | ".join(f"{1e6 * it:.0f}" for it in seconds(functions, x, gradient, 300))
            print(f"| {groups} | {name} | {cells} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=64, help="the size of each f32 tensor")
    parser.add_argument("--threads", type=int, default=torch.get_num_threads())
    parser.add_argument("--nchw", action="store_true", help="planes of 16 by 16, and not rows")
    parser.add_argument("--small", action="store_true", help="128 rows of about 100 channels")
    arguments = parser.parse_args()
    torch.set_num_threads(arguments.threads)
    if arguments.small:
        return compare_small_calls()
    images = max(1, round(arguments.megabytes * 2**18 / CHANNELS / PLANE))
    x = torch.randn((images, CHANNELS, PLANE) if arguments.nchw else (images * PLANE, CHANNELS))
    dy = torch.randn_like(x)

    print("| group | pass | gsmax, ms | eager | `torch.compile` | the faster, over gsmax |")
    print("| --- " * 6 + "|")
    for size in GROUPS:
        torch.compiler.reset()
        eager, ours = (
            functools.partial(formula, sizes=[size]),
            functools.partial(gsmax, groups=size, dim=1),
        )
        torch.testing.assert_close(ours(x[:1]), eager(x[:1]))
        functions: list[Function] = [ours, eager, torch.compile(eager, dynamic=False)]
        for name, gradient in (("forward", None), ("both", dy)):
            own, *theirs = times = seconds(functions, x, gradient, 1)
            cells = " | ".join(f"{1e3 * it:.1f}" for it in times)
            print(f"| {size} | {name} | {cells} | {min(theirs) / own:.1f} |", flush=True)


if __name__ == "__main__":
    main()
