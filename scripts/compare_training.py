"""Times training steps on the CPU: gsmax, and PyTorch's eager kernels in f32 and in bf16."""

import argparse
import json
import statistics
import subprocess
import time

import torch
import torch.nn.functional as functional

import torch_networks

BATCH, CLASSES, SUBCLASSES, TEMPERATURE = 128, 20, 5, 0.25
ROUNDS = 9


def ours(binary: str, network: str, threads: int) -> float:
    flags = f"bench --only training --json --device cpu --network {network} --threads {threads}"
    output = subprocess.check_output([binary, *flags.split()])
    return float(json.loads(output)["training"][0]["images_per_second"])


def theirs(network: str, is_bf16: bool, seconds: float) -> float:
    """Channels last with fused SGD, on a batch that is already in memory."""
    model = torch_networks.named_network(network)
    model.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimiser = torch_networks.optimiser(model, 0.01, fused=True)
    images = torch.randn(BATCH, 3, 32, 32).contiguous(memory_format=torch.channels_last)
    labels, times = torch.arange(BATCH) % CLASSES, list[float]()
    while len(times) < 4 or sum(times) < seconds:
        start = time.perf_counter()
        with torch.autocast("cpu", enabled=is_bf16):
            logits = model(images).float().view(BATCH, CLASSES, SUBCLASSES)
        optimiser.zero_grad()
        functional.cross_entropy(
            TEMPERATURE * (logits / TEMPERATURE).logsumexp(2), labels
        ).backward()
        optimiser.step()
        times.append(time.perf_counter() - start)
    return BATCH / statistics.median(times[1:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("--threads", type=int, default=torch.get_num_threads())
    arguments = parser.parse_args()
    binary, threads = arguments.binary, arguments.threads
    torch.set_num_threads(threads)
    print("| images/s | gsmax | PyTorch, f32 | PyTorch, bf16 | gsmax on one thread | speed-up |")
    print("| --- " * 6 + "|")
    for network in ("small", "wrn-16-4"):
        # They take turns, so that a change in the machine's load hits them all.
        rounds = [
            (
                ours(binary, network, threads),
                theirs(network, False, 3),
                theirs(network, True, 3),
                ours(binary, network, 1),
            )
            for _ in range(ROUNDS)
        ]
        rates = [statistics.median(own) for own in zip(*rounds, strict=True)]
        cells = " | ".join(f"{rate:,.0f}" for rate in rates)
        print(f"| {network} | {cells} | {rates[0] / rates[-1]:.2f} |", flush=True)


if __name__ == "__main__":
    main()
