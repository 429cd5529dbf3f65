"""A transformer's training step beside PyTorch's, by `compare_tuning.py`."""

import sys
from collections.abc import Iterator, Sequence

from .. import commands
from ..job import SCRIPTS, Job, Record
from ..settings import Settings
from ..table import Row


def run(job: Job) -> None:
    settings = job.settings
    networks = ("minilm", "dinov2-small") if settings.on_gpu else ("minilm",)
    ways, batch = (("bf16", "bf16-compiled"), "64") if settings.on_gpu else (("f32",), "2")
    for network in networks:
        command = [sys.executable, str(SCRIPTS / "compare_tuning.py"), "--json", "--batch", batch]
        command += ["--binary", str(settings.binary), "--network", network, "--ways", *ways]
        finished = commands.run(
            network, [*command, "--device", "cuda" if settings.on_gpu else "cpu"]
        )
        commands.require_success(finished)
        job.record(network=network, speeds=finished.json())


def rows(records: Sequence[Record], _settings: Settings) -> Iterator[Row]:
    for record in records:
        ours, *theirs = (it["items_per_second"] for it in record["speeds"])
        each = "; ".join(f"{it['by']} {it['items_per_second']:,.0f}" for it in record["speeds"])
        ratio, name = ours / max(theirs), f"tuning {record['network']}: items per second"
        yield Row(name, f"{ratio:.2f} times: {each}", "1.3 times PyTorch", ratio >= 1.3)
