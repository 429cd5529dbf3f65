"""Long training runs. They are kept in the output folder, so the same command goes on with them."""

import json
from collections.abc import Iterator, Sequence

from .. import commands
from ..job import Job, Record
from ..settings import EXPERIMENTS, Settings
from ..table import Row
from .demo import scores

REHEARSAL = "--epochs 1 --limit 8 --set batch=4 --set data.whitening="


def obstacle(settings: Settings) -> str | None:
    if not settings.experiments:
        return "it needs --experiment"
    return None if settings.data else "it needs --data"


def run(job: Job) -> None:
    settings = job.settings
    for name in settings.experiments:
        arguments = EXPERIMENTS[name]
        if not settings.on_gpu:
            smaller = "optimiser.rate=0.001" if name == "filters" else "network.name=wrn-10-1"
            arguments += f" {REHEARSAL} --set {smaller}"
        folder = settings.out / f"{name}-{settings.seed}"
        places = ("--data", settings.data, "--out", folder, "--seed", settings.seed, "--resume")
        command = settings.gsmax("train", *arguments.split(), *places)
        commands.require_success(commands.run(name, command, echo=True))
        if name == "filters":
            angles = commands.run("gsmax filters", settings.gsmax("filters", folder))
            commands.require_success(angles)
            job.record(name=name, angles=angles.output)
        else:
            job.record(name=name, metrics=json.loads((folder / "metrics.json").read_text()))


def rows(records: Sequence[Record], settings: Settings) -> Iterator[Row]:
    for record in records:
        what = f"`{EXPERIMENTS[record['name']]}`, seed {settings.seed}"
        if "angles" in record:
            yield Row(what, " ".join(record["angles"].split()))
            continue
        metrics, fine = record["metrics"], record["metrics"]["fine"]
        others = f"masked vote {fine['masked_vote']:.1%}, free match {fine['free_match']:.1%}"
        yield Row(what, f"{scores(metrics)}, {others}")
