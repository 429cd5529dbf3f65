"""What one run measures."""

from dataclasses import dataclass
from pathlib import Path

GROUPS = ("2", "5", "8", "11", "50", "ragged")
RAGGED = (3, 12, 5, 9, 4, 7, 11, 6, 2, 7)
DTYPES = ("f32", "bf16")
TORCH_MODES = ("whole-step", "reduce-overhead")
EXPERIMENTS = {
    "paper": "cifar100-wrn --head paper",
    "paper-normalised": "cifar100-wrn --head paper --set head.normalise_logits=true",
    "control": "cifar100-wrn --head control",
    "best": "cifar100-best",
    "filters": "cifar10-maxout",
}
ENCODERS = ("dinov2-small", "dinov2-base", "minilm")
MEGABYTE = 1 << 20


@dataclass(frozen=True)
class Sizes:
    effort: str
    megabytes: int
    network: str
    batch: int
    cifar_epochs: int
    cifar_items: int
    backbones: tuple[str, ...]
    stacks: int
    encoders: tuple[str, ...]


SIZES = {
    "cuda": Sizes(
        "full", 1024, "wrn-28-10", 128, 12, 50_000, ("resnet18", "resnet50"), 3, ENCODERS
    ),
    "cpu": Sizes("quick", 1, "wrn-10-1", 8, 1, 256, ("resnet18",), 1, ENCODERS[-1:]),
}


@dataclass(frozen=True)
class Settings:
    binary: Path
    stages: tuple[str, ...]
    device: str
    sizes: Sizes
    out: Path
    data: Path | None
    tests: Path | None
    experiments: tuple[str, ...]
    seed: int
    cpu_match: float | None
    groups: tuple[str, ...]
    dtypes: tuple[str, ...]
    compiler: str
    torch_modes: tuple[str, ...]
    deterministic: bool
    profile: bool

    @property
    def on_gpu(self) -> bool:
        return self.device == "cuda"

    def gsmax(self, *arguments: object) -> list[str]:
        """The command line that runs the binary on the chosen device."""
        freedom = [] if self.deterministic else ["--nondeterministic"]
        return [str(self.binary), *map(str, arguments), "--device", self.device, *freedom]


def group_sizes(group: str) -> tuple[int, ...]:
    """The sizes of the groups in the shortest row that repeats."""
    return RAGGED if group == "ragged" else (int(group),)
