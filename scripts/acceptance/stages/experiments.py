"""Long training runs. They are kept in the output folder, so the same command goes on with them."""

import json
from collections.abc import Iterator, Sequence

from .. import commands
from ..job import Job, Record
from ..settings import EXPERIMENTS, Settings
from ..table import Row
from .demo import scores

REHEARSAL = "--epochs 1 --limit 8 --set batch=4 --set data.whitening= --set network.name=wrn-10-1"


def obstacle(settings: Settings) -> str | None:
    if not settings.experiments:
        return "it needs --experiment"
    return None if settings.data else "it needs --data"


def run(job: Job) -> None:
    settings = job.settings
    for name in settings.experiments:
        arguments = EXPERIMENTS[name] if settings.on_gpu else f"{EXPERIMENTS[name]} {REHEARSAL}"
        folder = settings.out / name
        places = ("--data", settings.data, "--out", folder, "--resume")
        command = settings.gsmax("train", *arguments.split(), *places)
        commands.require_success(commands.run(name, command, echo=True))
        job.record(name=name, metrics=json.loads((folder / "metrics.json").read_text()))


def rows(records: Sequence[Record], _settings: Settings) -> Iterator[Row]:
    for record in records:
        metrics, fine = record["metrics"], record["metrics"]["fine"]
        others = f"masked vote {fine['masked_vote']:.1%}, free match {fine['free_match']:.1%}"
        yield Row(f"`{EXPERIMENTS[record['name']]}`", f"{scores(metrics)}, {others}")
