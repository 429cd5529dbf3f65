"""Training steps of a Wide ResNet beside PyTorch at its best, each side in a process of its own."""

from collections.abc import Iterator, Sequence

from .. import commands, footprint
from ..job import Job, Record
from ..settings import MEGABYTE, Settings
from ..table import UNMEASURED, Row

MEMORIES = {
    "peak_bytes": "allocator's peak",
    "warm_footprint_bytes": "whole footprint once warm, as the driver sees it",
}


def run(job: Job) -> None:
    settings, sizes = job.settings, job.settings.sizes
    arguments = ("--only", "training", "--network", sizes.network, "--batch", sizes.batch)
    sides = {"gsmax": settings.gsmax("bench", "--json", *arguments)}
    sides |= {
        mode: job.command("baselines.training:measure", mode) for mode in settings.torch_modes
    }
    runs = []
    for name, command in sides.items():
        if settings.on_gpu:
            finished, memory = footprint.run(name, command)
        else:
            finished, memory = commands.run(name, command), {}
        runs.append(finished)
        if finished.output:
            result = finished.json()
            for entry in result["training"]:
                job.record(by=name, device=result["device"], **entry, **memory)
    commands.require_success(*runs)


def rows(records: Sequence[Record], settings: Settings) -> Iterator[Row]:
    rivals = [record for record in records if record["by"] != "gsmax"]
    dtype = "bf16" if settings.on_gpu else "f32"
    ours = next((r for r in records if r["by"] == "gsmax" and r["dtype"] == dtype), {})
    is_complete = len(rivals) == len(settings.torch_modes)

    def sides(key: str, unit: float) -> str:
        named = [("gsmax", ours), *((f"PyTorch {rival['by']}", rival) for rival in rivals)]
        figures = [f"{name} {side[key] / unit:,.0f}" for name, side in named if side.get(key)]
        return "; ".join(figures) or UNMEASURED

    sizes, key = settings.sizes, "images_per_second"
    freedom = "deterministic" if settings.deterministic else "nondeterministic"
    what = f"{sizes.network.upper()}, batch {sizes.batch}, {dtype}, {freedom}: images per second"
    result, met = sides(key, 1), None
    if ours and rivals:
        ratio = ours[key] / max(rival[key] for rival in rivals)
        result, met = f"{ratio:.2f} times: {result}", ratio > 1 if is_complete else None
    yield Row(what, result, "ahead of PyTorch, toward 1.7 times", met)

    for key, what in MEMORIES.items():
        theirs = [rival[key] for rival in rivals if rival.get(key)]
        met = ours[key] <= min(theirs) if ours.get(key) and theirs and is_complete else None
        yield Row(f"MiB, {what}", sides(key, MEGABYTE), "no more than PyTorch", met)
    if ours:
        yield Row("gsmax trained on", ours["device"])
