"""Shows how far the native code has come, and passes its warnings on."""

import sys
import time
import warnings
from collections.abc import Iterable
from pathlib import Path
from types import TracebackType

QUIET_SECONDS = 2.0


class Progress:
    """One line on standard error. Unless `shown` says otherwise, only long work has one."""

    def __init__(self, shown: bool | None) -> None:
        wait = {True: 0.0, None: QUIET_SECONDS, False: float("inf")}[shown]
        self._due = time.monotonic() + wait
        self._task, self._total, self._done, self._width = "", 0, 0, 0
        # In their order, each once.
        self._warnings: dict[str, None] = {}

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, kind: type | None, _: object, __: TracebackType | None) -> None:
        if self._width:
            print(file=sys.stderr)
        warn(self._warnings if kind is None else ())

    def started(self, task: str, total: int) -> None:
        self._task, self._total, self._done = task, total, 0
        self._show(task)

    def advanced(self, _: str, units: int) -> None:
        self._done += units
        self._show(f"{self._task}: {self._done / max(self._total, 1):.0%}")

    def noted(self, line: str, _: int) -> None:
        self._show(line)

    def warned(self, line: str, _: int = 0) -> None:
        self._warnings[line] = None

    def _show(self, line: str) -> None:
        if time.monotonic() >= self._due:
            print(f"\r{line:<{self._width}}", end="", file=sys.stderr, flush=True)
            self._width = max(len(line), 1)


def warn(lines: Iterable[str]) -> None:
    """Warns on behalf of the first caller outside this package."""
    level, frame = 1, sys._getframe()
    while frame.f_back and Path(frame.f_code.co_filename).parent == Path(__file__).parent:
        level, frame = level + 1, frame.f_back
    for line in lines:
        warnings.warn(line, stacklevel=level)
