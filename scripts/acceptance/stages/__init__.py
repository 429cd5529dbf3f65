"""The stages, in order. Each module's `run` works in a process of its own and leaves records."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from ..job import Record
from ..settings import Settings
from ..table import Row
from . import (
    check,
    cifar,
    demo,
    encoders,
    experiments,
    kernels,
    operator,
    runs,
    sanitizers,
    suite,
    training,
    tuning,
)


@dataclass(frozen=True)
class Stage:
    limit: int
    """In seconds."""
    rows: Callable[[Sequence[Record], Settings], Iterable[Row]] = lambda _records, _settings: ()
    """Sums up the records, of which there may be only the first few."""
    obstacle: Callable[[Settings], str | None] = lambda _settings: None
    """Why the stage cannot run."""
    shares_machine: bool = False
    """It times nothing, so it may run beside another such stage."""
    serves: tuple[str, ...] = ()
    """The stages that bring this one with them."""
    is_default: bool = True
    """It runs unless other stages are named. Together such stages end within ten minutes."""


STAGES = {
    "check": Stage(60, check.rows),
    "operator": Stage(60, operator.rows, operator.obstacle),
    "runs": Stage(200, runs.rows, runs.obstacle, shares_machine=True),
    "suite": Stage(120, suite.rows, suite.obstacle, shares_machine=True),
    "sanitizers": Stage(160, sanitizers.rows, sanitizers.obstacle, shares_machine=True),
    "precompile": Stage(100, shares_machine=True, serves=("kernels", "training")),
    "kernels": Stage(110, kernels.rows),
    "training": Stage(100, training.rows),
    "encoders": Stage(240, encoders.rows, encoders.obstacle, is_default=False),
    "tuning": Stage(400, tuning.rows, encoders.obstacle, is_default=False),
    "demo": Stage(30, demo.rows),
    "cifar": Stage(20, cifar.rows, cifar.obstacle),
    "experiments": Stage(3600, experiments.rows, experiments.obstacle),
}
