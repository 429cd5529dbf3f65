"""Scores every method on every set, and prints the tables."""

import json
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import numpy as np
from sklearn.preprocessing import normalize

from .peers import Peer
from .scores import Score, score
from .sets import Set


def peer_score(name: str, peer: Peer, data: Set, seed: int, cache: Path) -> Score:
    """The peers take most of the time and never change, so their scores are kept."""
    file = cache / f"{data.name}, {name}, seed {seed}.json"
    if not file.exists():
        points = normalize(data.features - data.features.mean(0))
        classes = zip(data.classes(), data.counts(), strict=True)
        parts = [peer(points[items], count, seed) for items, count in classes]
        file.write_text(json.dumps(score(data, parts)))
    return Score(*json.loads(file.read_text()))


class Board:
    """For each method and set, a score for each seed."""

    def __init__(self, title: str, shows_counts: bool = False) -> None:
        self.title, self.shows_counts = title, shows_counts
        self.scores: dict[str, dict[str, list[Score]]] = defaultdict(lambda: defaultdict(list))

    def add(self, method: str, data: Set, result: Score) -> None:
        self.scores[data.name][method].append(result)

    def markdown(self) -> str:
        sets = list(self.scores)
        methods = list(dict.fromkeys(method for name in sets for method in self.scores[name]))

        def cell(method: str, names: list[str], value: Callable[[Score], float]) -> str:
            runs = [self.scores[name].get(method, []) for name in names]
            return f"{np.mean([value(it) for own in runs for it in own]):.1f}" if all(runs) else ""

        def row(title: str, names: list[str], value: Callable[[Score], float]) -> list[str]:
            return [title, *(cell(method, names, value) for method in methods)]

        rows = [[self.title, *methods], ["---", *["---:"] * len(methods)]]
        rows += [row(name, [name], lambda it: it.masked_match) for name in sets]
        if self.shows_counts:
            rows += [row(f"{name}: parts", [name], lambda it: it.parts) for name in sets]
        rows += [row("mean", sets, lambda it: it.masked_match)]
        rows += [row("mean adjusted Rand index", sets, lambda it: it.rand_index)]
        return "".join(f"| {' | '.join(cells)} |\n" for cells in rows)
