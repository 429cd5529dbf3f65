"""Calls a function in a fresh interpreter, which writes down each result as soon as it has it."""

import fcntl
import json
import pickle
import pkgutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .settings import Settings

Record = dict[str, Any]
SCRIPTS = Path(__file__).resolve().parent.parent


class StageError(Exception):
    """A failure that needs no traceback."""


@dataclass(frozen=True)
class Job:
    """One stage's share of a run. Its folder is deleted when the run ends."""

    settings: Settings
    folder: Path

    @classmethod
    def create(cls, settings: Settings, folder: Path) -> "Job":
        job = cls(settings, folder)
        folder.mkdir()
        (folder / "records.jsonl").touch()
        (folder / "job.pickle").write_bytes(pickle.dumps(job))
        return job

    def record(self, **fields: object) -> None:
        with (self.folder / "records.jsonl").open("a") as file:
            file.write(json.dumps(fields) + "\n")

    def record_checks(self, checks: Iterable[tuple[str, bool]]) -> None:
        """Records whether each named check passed, and then fails the stage if any did not."""
        for name, passed in checks:
            self.record(check=name, passed=passed)
        if failed := [record["check"] for record in self.records() if not record["passed"]]:
            raise StageError(f"{len(failed)} checks failed")

    def records(self) -> list[Record]:
        *whole_lines, _cut_short = (self.folder / "records.jsonl").read_text().split("\n")
        return [json.loads(line) for line in whole_lines]

    @contextmanager
    def alone(self) -> Iterator[None]:
        """Keeps out the stage's other processes that also ask for this."""
        with (self.folder / "lock").open("w") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield

    def command(self, function: str, *arguments: str) -> list[str]:
        """The command line that calls `module:function` of this package with the job."""
        entry = f"import sys; sys.path[0] = {str(SCRIPTS)!r}; import {__name__} as job; job.enter()"
        job = str(self.folder / "job.pickle")
        return [sys.executable, "-u", "-c", entry, job, f"{__package__}.{function}", *arguments]


def enter() -> None:
    """The other end of `Job.command`."""
    _, job, function, *arguments = sys.argv
    try:
        pkgutil.resolve_name(function)(pickle.loads(Path(job).read_bytes()), *arguments)
    except StageError as error:
        sys.exit(str(error))
