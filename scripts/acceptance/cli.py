"""Checks and times a prebuilt gsmax beside PyTorch. Needs neither Rust nor a network.

Writes acceptance.md (the tables), acceptance.json (every number) and acceptance.log. Exits with 1
if a stage fails or times out; a missed speed target only shows in the table.
"""

import argparse
import dataclasses
import os
import sys
import tempfile
from pathlib import Path

from . import machine, report
from .runner import Outcome, run_stages
from .settings import DTYPES, EXPERIMENTS, GROUPS, SIZES, TORCH_MODES, Settings
from .stages import STAGES


def _executable(text: str) -> Path:
    if not (os.path.isfile(text) and os.access(text, os.X_OK)):
        raise argparse.ArgumentTypeError(f"{text} is not an executable file")
    return Path(text).resolve()


def _existing(text: str) -> Path:
    if not os.path.exists(text):
        raise argparse.ArgumentTypeError(f"{text} does not exist")
    return Path(text).resolve()


def _limit(text: str) -> tuple[str, float]:
    stage, _, seconds = text.partition("=")
    if stage not in STAGES or not seconds.replace(".", "", 1).isdecimal():
        raise argparse.ArgumentTypeError(f"{text} is not like kernels=200")
    return stage, float(seconds)


def _fraction(text: str) -> float:
    if not 0 <= float(text) <= 1:
        raise argparse.ArgumentTypeError(f"{text} is not a fraction from 0 to 1")
    return float(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python3 scripts/acceptance", description=__doc__)
    add = parser.add_argument
    limits = ", ".join(f"{name}={stage.limit}" for name, stage in STAGES.items())
    add("--binary", required=True, type=_executable, help="the gsmax executable")
    selectable = [name for name, stage in STAGES.items() if not stage.serves]
    add(
        "--stage",
        action="append",
        choices=selectable,
        help="repeatable; default: all but encoders, tuning",
    )
    add("--out", type=Path, default=Path("runs/acceptance"), help="default: %(default)s")
    add("--device", choices=SIZES, default="cuda", help="cpu rehearses at small sizes")
    add("--data", type=_existing, metavar="CIFAR", help="CIFAR-100, or CIFAR-10 for the filters")
    add("--tests", type=_executable, help="the Rust tests' executable, for the suite stage")
    add("--experiment", action="append", choices=EXPERIMENTS, help="a long run; repeatable")
    add("--seed", type=int, default=0, help="of the experiments; each has its own folder")
    add("--cpu-match", type=_fraction, help="the CPU's masked match, for the cifar stage to meet")
    add("--commit", help="what the binary was built from; default: git's")
    add("--limit", action="append", type=_limit, metavar="STAGE=SECONDS", help=limits)
    add("--group", action="append", choices=GROUPS, help="repeatable; default: all")
    add("--dtype", action="append", choices=DTYPES, help="repeatable; default: all")
    add("--megabytes", type=int, help="the size of a tensor in the kernels stage")
    add("--network", help="small or wrn-DEPTH-WIDTH, for the training stage")
    add("--batch", type=int, help="images in a step of the training stage")
    add("--torch-mode", action="append", choices=TORCH_MODES, help="how PyTorch uses CUDA graphs")
    add("--compiler", choices=("inductor", "aot_eager"), default="inductor", help="torch.compile's")
    add("--nondeterministic", action="store_true", help="let both sides use any cuDNN algorithm")
    add("--profile", action="store_true", help="also write PyTorch's time per kernel")
    return parser


def _chosen(given: list[str] | None, choices: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(choice for choice in choices if not given or choice in given)


def _settings(arguments: argparse.Namespace) -> Settings:
    asked = set(arguments.stage or (name for name, stage in STAGES.items() if stage.is_default))
    modes = _chosen(arguments.torch_mode, TORCH_MODES)
    sizes = SIZES[arguments.device]
    network, batch = arguments.network or sizes.network, arguments.batch or sizes.batch
    megabytes = arguments.megabytes or sizes.megabytes
    return Settings(
        binary=arguments.binary,
        stages=tuple(name for name, stage in STAGES.items() if asked & {name, *stage.serves}),
        device=arguments.device,
        sizes=dataclasses.replace(sizes, network=network, batch=batch, megabytes=megabytes),
        out=arguments.out.resolve(),
        data=arguments.data,
        tests=arguments.tests,
        experiments=tuple(arguments.experiment or ()),
        seed=arguments.seed,
        cpu_match=arguments.cpu_match,
        groups=_chosen(arguments.group, GROUPS),
        dtypes=_chosen(arguments.dtype, DTYPES),
        compiler=arguments.compiler,
        # The modes differ only in CUDA graphs.
        torch_modes=modes if arguments.device == "cuda" else modes[:1],
        deterministic=not arguments.nondeterministic,
        profile=arguments.profile,
    )


def _announce(outcome: Outcome) -> None:
    print(f"{outcome.stage}: {outcome.status} after {outcome.seconds:.0f} s", file=sys.stderr)
    if outcome.is_failure:
        for line in outcome.log.splitlines()[-10:]:
            print(f"    {line[:200]}", file=sys.stderr)


def main() -> int:
    parser = _parser()
    arguments = parser.parse_args()
    settings = _settings(arguments)
    try:
        settings.out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        parser.error(f"cannot write to {settings.out}: {error.strerror}")
    # So that CUDA and nvidia-smi mean the same card by a number.
    os.environ["CUDA_DEVICE_ORDER"] = "PCI_BUS_ID"
    os.environ["TRITON_INTERPRET"] = "0" if settings.on_gpu else "1"

    limits = {name: float(STAGES[name].limit) for name in STAGES} | dict(arguments.limit or ())
    facts = machine.describe(settings, arguments.commit or machine.commit())
    outcomes: list[Outcome] = []
    with tempfile.TemporaryDirectory(prefix="gsmax-acceptance-") as scratch:
        for outcome in run_stages(settings, limits, Path(scratch)):
            outcomes.append(outcome)
            _announce(outcome)
            tables = report.write(settings, facts, outcomes)
    print(tables, end="")
    return int(any(outcome.is_failure for outcome in outcomes))
