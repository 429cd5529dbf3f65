"""Measures examples, novelty and groups against known fine labels.

The table has the columns `label` and `truth`. It has `text` too, or a row for each of the features.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import KMeans, kmeans_plusplus
from sklearn.preprocessing import normalize

Array = NDArray[Any]
EACH, WRONG, KEPT_OUT, UNSEEN = 3, 0.1, 1 / 8, 0.3


class Trial:
    """One seed's runs, in a folder of their own."""

    def __init__(self, options: argparse.Namespace, seed: int, folder: Path) -> None:
        self.binary, self.seed, self.folder = options.binary, seed, folder
        self.table = pd.read_csv(options.table, keep_default_na=False)
        self.features = np.load(options.features) if options.features else None
        self.labels, self.truth = (pd.factorize(self.table[it])[0] for it in ("label", "truth"))
        self.random, self.all = np.random.default_rng(seed), np.ones(len(self.table), bool)

    def written(self, rows: Array) -> Path:
        if self.features is None:
            self.table[["text"]][rows].to_csv(self.folder / "items.csv", index=False)
            return self.folder / "items.csv"
        np.save(self.folder / "items.npy", self.features[rows])
        return self.folder / "items.npy"

    def run(self, *arguments: object) -> None:
        line = [self.binary, *map(str, arguments), "--overwrite"]
        subprocess.run(line, check=True, capture_output=True, cwd=self.folder)

    def discover(self, rows: Array, *flags: object, labelled: bool = True) -> pd.DataFrame:
        np.save(self.folder / "labels.npy", self.labels[rows])
        flags += ("--labels", "labels.npy") if labelled else ()
        self.run("discover", self.written(rows), "--out", "run", "--seed", self.seed, *flags)
        return pd.read_csv(self.folder / "run/assignments.csv")

    def directions(self) -> Array:
        """Those of the last run's features."""
        x = np.load(self.folder / "run/features.npy") if self.features is None else self.features
        return np.asarray(normalize(x - x.mean(0)))

    def taught(self, names: Array) -> Array:
        pd.DataFrame({"example": names}).reset_index(names="item").to_csv(
            self.folder / "examples.csv", index=False
        )
        return np.asarray(self.discover(self.all, "--examples", "examples.csv")["subclass"])

    def some(self, among: Array, count: int) -> Array:
        return self.random.permutation(np.flatnonzero(among))[:count]

    def examples(self) -> dict[str, float]:
        kinds = self.random.permutation(self.truth.max() + 1)[: (self.truth.max() + 1) // 3]
        names = np.full(len(self.truth), "", object)
        for kind in kinds:
            names[self.some(self.truth == kind, EACH)] = f"kind {kind}"
        flawed = names.copy()
        for item in self.some(names != "", int(WRONG * EACH * len(kinds))):
            is_sibling = (self.labels == self.labels[item]) & (self.truth != self.truth[item])
            flawed[self.some(is_sibling & (flawed == ""), 1)], flawed[item] = names[item], ""
        flawed[self.some((self.truth == kinds[0]) & (flawed == ""), EACH)] = "a second name"
        first = np.flatnonzero(names != "")[0]
        flawed[self.some((self.labels != self.labels[first]) & (flawed == ""), 1)] = names[first]

        found = {"without": np.asarray(self.discover(self.all)["subclass"])}
        found["seeded k-means"] = self.seeded_k_means(found["without"], names)
        found |= {"with": self.taught(names), "flawed": self.taught(flawed)}
        is_scored, is_other = (names == "") & (flawed == ""), ~np.isin(self.truth, kinds)
        scores = {}
        for title, parts in found.items():
            is_right = matched(parts[is_scored], self.truth[is_scored])
            scores[f"examples: {title}"] = is_right.mean()
            scores[f"examples: {title}, the other kinds"] = is_right[is_other[is_scored]].mean()
        return scores

    def seeded_k_means(self, found: Array, names: Array) -> Array:
        """With as many clusters as `found` has. The named ones start at their examples."""
        x, parts = self.directions(), np.zeros(len(names), int)
        for label in np.unique(self.labels):
            own = self.labels == label
            seeds = [x[names == name].mean(0) for name in sorted(set(names[own]) - {""})]
            count = max(len(seeds), len(set(found[own])))
            starts = list(kmeans_plusplus(x[own], count, random_state=self.seed)[0])
            for seed in seeds:
                starts.pop(int(np.argmax(np.array(starts) @ seed)))
            clusters = KMeans(count, init=np.array(seeds + starts), n_init=1).fit_predict(x[own])
            parts[own] = parts.max() + 1 + clusters
        return parts

    def novelty(self) -> dict[str, float]:
        kinds = self.random.permutation(self.truth.max() + 1)
        is_new = np.isin(self.truth, kinds[: round(KEPT_OUT * len(kinds))])
        is_unseen = is_new | (self.random.random(len(is_new)) < UNSEEN)
        self.discover(~is_unseen)
        self.run("predict", "run", self.written(is_unseen), "--out", "new.csv")
        flags, is_new = pd.read_csv(self.folder / "new.csv")["new"], is_new[is_unseen]
        return {"new: caught": flags[is_new].mean(), "new: false alarms": flags[~is_new].mean()}

    def groups(self) -> dict[str, float]:
        count = self.labels.max() + 1
        ours = self.discover(self.all, "--groups", count, labelled=False)["group"].to_numpy()
        ward = fcluster(linkage(self.directions(), "ward"), count, "maxclust")
        scores = {"groups": ours, "groups: Ward": ward}
        return {title: matched(it, self.labels).mean() for title, it in scores.items()}


def matched(parts: Array, truth: Array) -> Array:
    """Whether each item is right, once parts and kinds are paired in the best way."""
    counts = np.zeros((parts.max() + 1, truth.max() + 1))
    np.add.at(counts, (parts, truth), 1)
    kinds = np.full(len(counts), -1)
    rows, columns = linear_sum_assignment(-counts)
    kinds[rows] = columns
    return np.asarray(kinds[parts] == truth)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=lambda it: Path(it).resolve())
    parser.add_argument("table", type=Path)
    parser.add_argument("--features", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    options, results = parser.parse_args(), []
    for seed in range(options.seeds):
        with tempfile.TemporaryDirectory() as folder:
            trial = Trial(options, seed, Path(folder))
            results.append(trial.examples() | trial.novelty() | trial.groups())
    print((100 * pd.DataFrame(results).mean()).round(1).to_string())


if __name__ == "__main__":
    main()
