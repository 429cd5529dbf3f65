"""Shows how much each stage and constant matters, by building a copy of gsmax in which it differs.

So the product needs no switches. Choose defaults by it on the training sets.
"""

import os
import re
import shutil
import subprocess
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from . import ours
from .scores import score
from .sets import Set

ROOT = Path(__file__).resolve().parents[2]


class Change(NamedTuple):
    title: str
    file: str
    """Within `crates`."""
    pattern: str
    replacement: str

    def is_of_tuning(self) -> bool:
        return self.file.startswith("tune/") or "TUNED" in self.title


def constant(file: str, name: str, value: str, title: str = "") -> Change:
    title = title or f"`{Path(file).stem}::{name}` = {value}"
    return Change(title, file, rf"(const {name}: \w+ = )[^;]+", rf"\g<1>{value}")


STAGES = [
    Change("no metric", "search/src/search.rs", r"untuned\.is_none\(\)", "false"),
    constant("search/src/draft.rs", "SMOOTHINGS", "0", "no smoothing"),
    constant("search/src/survey.rs", "DRAFTS", "1", "one draft"),
    constant("search/src/consensus.rs", "TIE_TREES", "0", "no trees of ties"),
    constant("search/src/survey.rs", "ENOUGH", "9999", "no thinning"),
    constant("search/src/count.rs", "POOLING", "0.0", "no pooling"),
    constant("search/src/count.rs", "LEAD_PER_ITEM", "1e3", "no small parts"),
    constant("search/src/polish.rs", "ROUNDS", "0", "no polish"),
    constant("search/src/training.rs", "STEPS", "0", "no training"),
    Change(
        "tuning under a plain softmax",
        "tune/src/start.rs",
        r"(?s)let groups = .*?\.collect\(\);",
        """let all = found.layer.groups();
        let groups = Groups::uniform(all.count(), 1).unwrap();
        let class = |neuron: u32| all.ranges().position(|it| it.contains(&(neuron as usize)));
        let parts: Vec<_> = found.placements.iter().flat_map(|it| class(it.subclass)).collect();""",
    ),
    Change(
        "tuning with no layer",
        "tune/src/trainer.rs",
        r"tape\.add_gradient\(&logits[^;]+;",
        "drop(coarse);",
    ),
]
# The values to try beside each constant's own.
VALUES = {
    "search/src/count.rs": {
        "COHESION": "1.5 3.0",
        "ENTROPY": "0.22 0.34",
        "CLEAR_ENTROPY": "0.0 0.6",
        "TUNED_ENTROPY": "0.15 0.3",
        "LOW_COHESION": "0.0 0.7",
        "ASKED_ENTROPY": "0.2 0.4",
        "LEAD_PER_ITEM": "0.0",
    },
    "search/src/consensus.rs": {"TAKEN": "400"},
    "search/src/draft.rs": {"SMOOTHINGS": "1 3", "NEARLY_AS_FAR": "0.05 0.2"},
    "search/src/survey.rs": {
        "TAKEN": "0.9",
        "ENOUGH": "300 500",
        "ENOUGH_FOR_A_PART": "16 40",
        "NEIGHBOURS": "7 14",
        "NEIGHBOUR_GROWTH": "0.6 1.1",
    },
    "search/src/polish.rs": {"VOTES": "0.0 1.0", "OWN_MISFIT": "0.0 0.5"},
    "search/src/training.rs": {"STEPS": "200", "RATE": "3.0", "BALANCE": "0.0", "DOUBTED": "1e9"},
    "search/src/metric.rs": {
        "NEIGHBOURS": "10",
        "WHITENING_ROUNDS": "1",
        "SHRINKAGE": "0.1 1.0",
        "HALF_AGREEMENT": "0.01",
        "MIN_WEIGHT": "0.0 1.0",
    },
    "search/src/neighbours.rs": {"REACH": "1e9"},
    "search/src/sample.rs": {"OUTNUMBERED": "1e9"},
    "tune/src/plan.rs": {
        "SEEN": "0.35 1.0",
        "TEXT_ROUNDS": "4",
        "TEXT_RATE": "2.5e-4 1e-3",
        "TEXT_UNDONE": "0.0 0.3 0.65",
        "FULL_RATE_STEPS": "280.0",
    },
    "tune/src/start.rs": {"REACH": "0.55 0.9", "FOUND_TOO_FINE": "1.0", "ASKED_TOO_FINE": "1.0"},
    "tune/src/goal.rs": {"FALL": "2.0 20.0"},
    "tune/src/rounds.rs": {"REMEMBERED": "0.4"},
    "tune/src/trainer.rs": {"TEMPERATURE": "0.12"},
    "tune/src/trust.rs": {"AGREEMENT": "0.0"},
}
CHANGES = STAGES + [
    constant(file, name, value)
    for file, constants in VALUES.items()
    for name, values in constants.items()
    for value in values.split()
]


def changed(change: Change) -> str:
    text = (ROOT / "crates" / change.file).read_text()
    text, count = re.subn(change.pattern, change.replacement, text)
    if count != 1:
        raise ValueError(f"{change.title} fits {count} places in {change.file}")
    return text


def build(copy: Path, tunes: bool, change: Change | None) -> Path:
    """The command if it `tunes`, and otherwise the search alone, which builds sooner."""
    if change:
        (copy / "crates" / change.file).write_text(changed(change))
    target = ["--bin", "gsmax"] if tunes else ["--example", "subclasses"]
    try:
        command = ["cargo", "build", "--quiet", "--release", "-p", "gsmax", "-p", "gsmax-search"]
        subprocess.run([*command, *target], cwd=copy, check=True)
    finally:
        if change:
            shutil.copy(ROOT / "crates" / change.file, copy / "crates" / change.file)
    return copy / "target/release" / ("gsmax" if tunes else "examples/subclasses")


def means(program: Path, tunes: bool, trials: list[tuple[Set, int]]) -> dict[str, float]:
    """The masked match in each mode, over all the sets and over each source's."""

    def one(job: tuple[bool, tuple[Set, int]]) -> float:
        are_given, (data, seed) = job
        if tunes:
            return score(data, ours.discover(program, data, are_given, seed, True)).masked_match
        return score(data, ours.search(program, data, are_given, seed)).masked_match

    jobs = list(product([True, False], trials))
    columns: dict[str, list[float]] = defaultdict(list, {"true counts": [], "`auto`": []})
    with ThreadPoolExecutor(1 if tunes else os.cpu_count()) as pool:
        for (are_given, (data, _)), match in zip(jobs, pool.map(one, jobs), strict=True):
            for column in ("true counts" if are_given else "`auto`", data.name.split(",")[0]):
                columns[column].append(match)
    return {name: float(np.mean(matches)) for name, matches in columns.items()}


def run(trials: list[tuple[Set, int]], pattern: str, copy: Path) -> None:
    """Prints a table for the search and one for the tuning, with each change's gain in points."""
    files = subprocess.run(
        ["git", "ls-files"], cwd=ROOT, check=True, capture_output=True, text=True
    )
    for name in files.stdout.splitlines():
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        if not (copy / name).exists() or (copy / name).read_bytes() != (ROOT / name).read_bytes():
            shutil.copy(ROOT / name, copy / name)
    # A cache would give one build's tuned weights to the next.
    os.environ["GSMAX_CACHE_MB"] = "0"
    texts = [it for it in trials if it[0].items is not None and it[0].items.dtype != np.uint8]
    for tunes, own in ((False, trials), (True, texts)):
        changes = [
            it for it in CHANGES if it.is_of_tuning() == tunes and re.search(pattern, it.title)
        ]
        if not changes:
            continue
        usual = means(build(copy, tunes, None), tunes, own)
        print("", "| | " + " | ".join(usual) + " |", "| --- |" + " ---: |" * len(usual), sep="\n")
        print("| as it is | " + " | ".join(f"{it:.1f}" for it in usual.values()) + " |", flush=True)
        for change in changes:
            found = means(build(copy, tunes, change), tunes, own)
            gains = " | ".join(f"{found[name] - usual[name]:+.1f}" for name in usual)
            print(f"| {change.title} | {gains} |", flush=True)
