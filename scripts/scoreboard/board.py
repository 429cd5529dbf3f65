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

    def __init__(self, title: str) -> None:
        self.title = title
        self.scores: dict[str, dict[str, list[Score]]] = defaultdict(lambda: defaultdict(list))

    def add(self, method: str, data: Set, result: Score) -> None:
        self.scores[data.name][method].append(result)

    def markdown(self) -> str:
        sets = list(self.scores)
        methods = list(self.scores[sets[0]])

        def row(title: str, names: list[str], value: Callable[[Score], float]) -> list[str]:
            runs = [[it for name in names for it in self.scores[name][by]] for by in methods]
            return [title, *(f"{np.mean([value(it) for it in column]):.1f}" for column in runs)]

        rows = [[self.title, *methods], ["---", *["---:"] * len(methods)]]
        rows += [row(name, [name], lambda it: it.masked_match) for name in sets]
        rows += [row("mean", sets, lambda it: it.masked_match)]
        rows += [row("mean adjusted Rand index", sets, lambda it: it.rand_index)]
        return "".join(f"| {' | '.join(cells)} |\n" for cells in rows)
