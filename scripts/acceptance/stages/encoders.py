"""The transformers' features beside `transformers`, and their speed beside compiled PyTorch."""

import importlib.util
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

from .. import commands
from ..job import Job, Record, StageError
from ..settings import Settings
from ..table import UNMEASURED, Row

PICTURES, LONGEST = 5, 200


def obstacle(_settings: Settings) -> str | None:
    return None if importlib.util.find_spec("transformers") else "transformers is not installed"


def run(job: Job) -> None:
    os.environ["GSMAX_CACHE_MB"] = "0"
    settings = job.settings
    finished = commands.run("gsmax bench", settings.gsmax("bench", "--json", "--only", "encoders"))
    commands.require_success(finished)
    tasks = {}
    for ours in finished.json()["encoders"]["networks"]:
        if ours["network"] in settings.sizes.encoders:
            job.record(by="gsmax", **ours)
            for attention in ("flash", "cudnn") if settings.on_gpu else ("flash",):
                arguments = (ours["network"], attention, str(ours["batch"]), str(ours["tokens"]))
                tasks[arguments[:2]] = job.command("baselines.encoders:measure", *arguments)
    # They compile side by side, and are timed one by one.
    with ThreadPoolExecutor() as pool:
        runs = pool.map(commands.run, map(" ".join, tasks), tasks.values())
        compare_features(job)
        rivals = dict(zip(tasks, runs, strict=True))
    for (network, attention), rival in rivals.items():
        if rival.code == 0:
            job.record(by=attention, network=network, **rival.json())
    commands.require_success(*rivals.values())
    if not all(record.get("passed", True) for record in job.records()):
        raise StageError("some features are wrong")


def compare_features(job: Job) -> None:
    """Each network has its real shape and random weights, since the machine may have no network."""
    import numpy as np
    from PIL import Image

    import hub_models

    from ..baselines.encoders import NETWORKS

    random, pictures, table = (
        np.random.default_rng(0),
        job.folder / "pictures",
        job.folder / "t.csv",
    )
    pictures.mkdir()
    for item in range(PICTURES):
        noise = Image.fromarray(random.integers(0, 256, (9, 9, 3), np.uint8))
        noise.resize((224, 224)).save(pictures / f"{item}.png")
    texts = [" ".join(map(str, random.integers(0, 999, words))) for words in (1, 3, 9, 30, 50, 99)]
    table.write_text("\n".join(["text", *texts]))
    for network in job.settings.sizes.encoders:
        (kind, sizes), folder = NETWORKS[network], job.folder / network
        if kind == "bert":
            source, model = table, hub_models.text_model(folder, LONGEST, "mean", kind, **sizes)
            theirs = hub_models.text_features(model, texts, LONGEST)
        else:
            source, model = pictures, hub_models.picture_model(folder, kind, **sizes)
            theirs = hub_models.picture_features(model, sorted(pictures.iterdir()))
        for precision in ("auto", "f32"):
            flags = ("--backbone", model, "--precision", precision, "--out", folder / "x.npy")
            with job.alone():
                commands.require_success(
                    commands.run(network, job.settings.gsmax("embed", source, *flags))
                )
            gap, cosine = hub_models.agreement(np.load(folder / "x.npy"), theirs)
            passed = cosine >= 0.999 if precision == "auto" else gap <= 1e-3
            job.record(network=network, precision=precision, gap=gap, cosine=cosine, passed=passed)


def rows(records: Sequence[Record], settings: Settings) -> Iterator[Row]:
    for network in settings.sizes.encoders:
        own = [record for record in records if record["network"] == network]
        for it in (record for record in own if "passed" in record):
            target = "cosine 0.999" if it["precision"] == "auto" else "within 1e-3"
            result = f"within {it['gap']:.1e}, cosine {it['cosine']:.6f}"
            yield Row(f"{network}'s features in {it['precision']}", result, target, it["passed"])
        rates = {it["by"]: it["items_per_second"] for it in own if "by" in it}
        result, met = UNMEASURED, None
        if len(rates) > 1:
            ours = rates.pop("gsmax")
            theirs = "".join(
                f"; PyTorch with {by} attention {rate:,.0f}" for by, rate in rates.items()
            )
            ratio = ours / max(rates.values())
            result, met = f"{ratio:.2f} times: gsmax {ours:,.0f}{theirs}", ratio > 1
        yield Row(f"{network}: items per second", result, "ahead of PyTorch", met)
