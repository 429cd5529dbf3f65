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
CHANNELS = 2200
PLANE = 16 * 16
ROUNDS = 7

Function = Callable[[Tensor], Tensor]


def formula(x: Tensor, size: int) -> Tensor:
    logits: Tensor = x.unflatten(1, (-1, size))
    shift = logits.detach().amax(2, keepdim=True).clamp(min=0)
    weights = (logits - shift).exp()
    return (weights / (weights.sum(2, keepdim=True) + (-shift).exp())).flatten(1, 2)


def milliseconds(functions: list[Function], x: Tensor, dy: Tensor | None) -> list[float]:
    """Each one's median. They take turns, so that a change in the machine's load hits them all."""
    x = x.detach().requires_grad_(dy is not None)
    times: list[list[float]] = [[] for _ in functions]
    for _ in range(ROUNDS):
        for function, own in zip(functions, times, strict=True):
            # The first call of a turn compiles, or waits out the last one's spinning threads.
            for _ in range(2):
                start = time.perf_counter()
                y = function(x)
                if dy is not None:
                    torch.autograd.grad(y, x, dy)
                took = time.perf_counter() - start
                del y
            own.append(1e3 * took)
    return [statistics.median(own) for own in times]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=64, help="the size of each f32 tensor")
    parser.add_argument("--threads", type=int, default=torch.get_num_threads())
    parser.add_argument("--nchw", action="store_true", help="planes of 16 by 16, and not rows")
    arguments = parser.parse_args()
    torch.set_num_threads(arguments.threads)
    images = max(1, round(arguments.megabytes * 2**18 / CHANNELS / PLANE))
    x = torch.randn((images, CHANNELS, PLANE) if arguments.nchw else (images * PLANE, CHANNELS))
    dy = torch.randn_like(x)

    print("| group | pass | gsmax, ms | eager | `torch.compile` | the faster, over gsmax |")
    print("| --- " * 6 + "|")
    for size in GROUPS:
        torch.compiler.reset()
        eager, ours = (
            functools.partial(formula, size=size),
            functools.partial(gsmax, groups=size, dim=1),
        )
        torch.testing.assert_close(ours(x[:1]), eager(x[:1]))
        functions: list[Function] = [ours, eager, torch.compile(eager, dynamic=False)]
        for name, gradient in (("forward", None), ("both", dy)):
            own, *theirs = times = milliseconds(functions, x, gradient)
            cells = " | ".join(f"{it:.1f}" for it in times)
            print(f"| {size} | {name} | {cells} | {min(theirs) / own:.1f} |", flush=True)


if __name__ == "__main__":
    main()
