"""The tests of `cargo test` that take a real GPU when there is one, from their prebuilt binary."""

import re
from collections.abc import Iterator, Sequence

from .. import commands
from ..job import Job, Record
from ..settings import Settings
from ..table import Row

# The others need a compiler, or the checkout that they were built in.
TESTS = (
    "cuda::steps::a_data_set_in_pinned_host_memory",
    "kernels::example",
    "kernels::hard_cases",
    "training::devices",
    "training::knowledge",
    "training::networks",
)


def obstacle(settings: Settings) -> str | None:
    if not settings.on_gpu:
        return "it needs a GPU"
    return None if settings.tests else "it needs --tests"


def run(job: Job) -> None:
    finished = commands.run("tests", [str(job.settings.tests), *TESTS], echo=True)
    for passed, failed in re.findall(r"(\d+) passed; (\d+) failed", finished.output):
        job.record(passed=int(passed), failed=int(failed))
    commands.require_success(finished)


def rows(records: Sequence[Record], _settings: Settings) -> Iterator[Row]:
    (record,) = records
    passed, failed = record["passed"], record["failed"]
    result = f"{passed} passed, {failed} failed"
    yield Row("the Rust tests on this card", result, "all pass", passed > 0 and failed == 0)
