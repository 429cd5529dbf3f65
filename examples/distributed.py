"""Trains the discovery head on several processes, with NCCL on GPUs and gloo on the CPU.

    torchrun --standalone --nproc-per-node 2 examples/distributed.py

The data is made up: four classes, each of three clusters that the labels do not mention.
"""

import os

import torch
import torch.distributed as distributed
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel
from torch.utils.data import DataLoader, DistributedSampler, TensorDataset

from gsmax.torch import DiscoveryHead, DiscoveryLoss, GSMax

CLASSES, SUBCLASSES, FEATURES, ITEMS, EPOCHS = 4, 3, 32, 3072, 5


def clusters() -> tuple[Tensor, Tensor]:
    """Points, and the cluster of each."""
    fine = torch.arange(ITEMS) % (CLASSES * SUBCLASSES)
    return torch.randn(CLASSES * SUBCLASSES, FEATURES)[fine] + 0.3 * torch.randn(
        ITEMS, FEATURES
    ), fine


def main() -> None:
    device = torch.device("cpu")
    if torch.cuda.device_count() >= int(os.environ["LOCAL_WORLD_SIZE"]):
        device = torch.device("cuda", int(os.environ["LOCAL_RANK"]))
        torch.cuda.set_device(device)
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    torch.manual_seed(0)
    points, fine = clusters()
    labels = fine // SUBCLASSES

    head = DiscoveryHead(64, CLASSES, SUBCLASSES)
    network = nn.Sequential(nn.Linear(FEATURES, 64), GSMax(4), head).to(device)
    model, criterion = DistributedDataParallel(network), DiscoveryLoss(head, balance=1.0)
    optimiser = torch.optim.SGD(model.parameters(), lr=0.05, momentum=0.9)
    data = TensorDataset(points, labels)
    sampler: DistributedSampler[int] = DistributedSampler(data)
    for epoch in range(EPOCHS):
        sampler.set_epoch(epoch)
        for x, y in DataLoader(data, batch_size=64, sampler=sampler):
            optimiser.zero_grad()
            criterion(model(x.to(device)), y.to(device)).backward()
            optimiser.step()

    if distributed.get_rank() == 0:
        found = head.subclass(network.eval()(points.to(device)), labels.to(device)).cpu()
        pure = sum(int(fine[found == neuron].bincount().max()) for neuron in found.unique())
        print(f"{pure / ITEMS:.1%} of the points are in their neuron's commonest cluster")
    distributed.destroy_process_group()


if __name__ == "__main__":
    main()
