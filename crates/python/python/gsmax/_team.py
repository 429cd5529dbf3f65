"""What the trainer needs of its fellow processes, through `torch.distributed`."""

import ctypes
import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from types import SimpleNamespace

import torch
from torch import distributed

# The others wait while the first process searches or scores.
PATIENCE = timedelta(hours=24)


class Team:
    """The processes that `torchrun` has started."""

    def __init__(self) -> None:
        self.rank, self.size = distributed.get_rank(), distributed.get_world_size()
        self.gpu = int(os.environ.get("LOCAL_RANK", "0"))

    def sum(self, address: int, count: int, gpu: int | None) -> None:
        """Sums floats in place. The trainer lends them until this returns."""
        if gpu is None:
            memory = (ctypes.c_float * count).from_address(address)
            distributed.all_reduce(torch.frombuffer(memory, dtype=torch.float32))
            return
        layout = {"shape": (count,), "typestr": "<f4", "data": (address, False), "version": 2}
        with torch.cuda.device(gpu):
            lent = SimpleNamespace(__cuda_array_interface__=layout)
            distributed.all_reduce(torch.as_tensor(lent, device=f"cuda:{gpu}"))
            torch.cuda.current_stream().synchronize()

    def broadcast(self, message: bytes) -> bytes:
        """The first process's message."""
        length = torch.tensor([len(message)])
        distributed.broadcast(length, 0)
        received = bytearray(message) if self.rank == 0 else bytearray(int(length))
        distributed.broadcast(torch.frombuffer(received, dtype=torch.uint8), 0)
        return bytes(received)


@contextmanager
def joined() -> Iterator[Team]:
    has_nccl = torch.cuda.is_available() and distributed.is_nccl_available()
    distributed.init_process_group("cpu:gloo,cuda:nccl" if has_nccl else "gloo", timeout=PATIENCE)
    # The processes of one machine share its cores.
    share = (os.cpu_count() or 1) // int(os.environ.get("LOCAL_WORLD_SIZE", "1"))
    os.environ.setdefault("RAYON_NUM_THREADS", str(max(share, 1)))
    try:
        yield Team()
    finally:
        distributed.destroy_process_group()
