"""Hides one fine class from a classifier, and counts how well each method finds it again.

The table has the columns `label` and `truth`, and a row for each row of the features.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import softmax
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

Array = NDArray[Any]
FOLDS, RARE, TOP, SLICES = 3, 0.05, 10, 3
# A classifier often gets a hidden class right anyway. A trial counts if its errors rise so far.
HARM = 0.25


def predictions(x: Array, labels: Array, is_seen: Array) -> Array:
    """Each item's chances, by a linear classifier that was trained on the other folds."""
    chances = np.zeros((len(x), labels.max() + 1))
    folds = np.random.default_rng(0).integers(FOLDS, size=len(x))
    for fold in range(FOLDS):
        rows = is_seen & (folds != fold)
        model = LogisticRegression(C=10, tol=1e-3).fit(x[rows], labels[rows])
        chances[folds == fold] = model.predict_proba(x[folds == fold])
    return chances


def ours(binary: str, features: Path, labels: Array, guesses: Array) -> list[Array]:
    """The slices in their order, each with its items as the page has them."""
    with tempfile.TemporaryDirectory() as folder:
        np.save(f"{folder}/labels.npy", labels)
        np.save(f"{folder}/guesses.npy", guesses)
        flags = (
            f"--labels {folder}/labels.npy --predictions {folder}/guesses.npy --out {folder}/run"
        )
        subprocess.run(
            [binary, "discover", features, *flags.split()], check=True, capture_output=True
        )
        report = json.loads(Path(f"{folder}/run/report.json").read_text())
    rows = np.array(report["listed"]["ids"], int)
    return [rows[places] for places in report["failures"]["members"]]


def k_means(x: Array, labels: Array, truth: Array) -> list[Array]:
    """The clusters of each class at its true count, each from its centre outward."""
    clusters = []
    for label in np.unique(labels):
        rows = np.flatnonzero(labels == label)
        own = normalize(x[rows] - x[rows].mean(0))
        distances = KMeans(len(set(truth[rows])), n_init=10, random_state=0).fit_transform(own)
        for cluster in range(distances.shape[1]):
            order = distances[:, cluster].argsort()
            clusters.append(rows[order[distances[order].argmin(1) == cluster]])
    return clusters


def mixture(x: Array, labels: Array, chances: Array, start: list[Array]) -> list[Array]:
    """Domino's model: Gaussians in the features, whose items share a label and a prediction."""
    weights = np.zeros((len(x), len(start)))
    for component, rows in enumerate(start):
        weights[rows, component] = 1
    classes = (np.eye(chances.shape[1])[labels], chances)
    for _ in range(30):
        sizes = weights.sum(0)[:, None] + 1e-6
        means = weights.T @ x / sizes
        variances = weights.T @ x**2 / sizes - means**2 + 0.1 * x.var(0).mean()
        fits = x @ (means / variances).T - x**2 @ (0.5 / variances).T
        fits += np.log(sizes[:, 0]) - 0.5 * (means**2 / variances + np.log(variances)).sum(1)
        fits += 10 * sum(np.log(it @ (weights.T @ it / sizes).T + 1e-9) for it in classes)
        weights = softmax(fits, 1)
    orders = (-fits).argsort(0).T
    return [order[fits[order].argmax(1) == at] for at, order in enumerate(orders)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("features", type=Path)
    parser.add_argument("table", type=Path)
    options = parser.parse_args()
    table, features = pd.read_csv(options.table), np.load(options.features)
    labels, truth = (pd.factorize(table[name])[0] for name in ("label", "truth"))
    x = normalize(features - features.mean(0))
    clusters, reduced = k_means(x, labels, truth), PCA(128, random_state=0).fit_transform(x)

    random, results, harmless = np.random.default_rng(0), list[dict[str, float]](), 0
    was_wrong = predictions(x, labels, np.ones(len(x), bool)).argmax(1) != labels
    for hidden in random.permutation(truth.max() + 1):
        # The class is left out in one trial, and made rare in the next.
        trial = len(results)
        is_seen = (truth != hidden) | (random.random(len(x)) < RARE * (trial % 2))
        chances = predictions(x, labels, is_seen)
        is_wrong = chances.argmax(1) != labels
        if is_wrong[truth == hidden].mean() < was_wrong[truth == hidden].mean() + HARM:
            harmless += 1
            continue
        found = {"gsmax": ours(options.binary, options.features, labels, chances)}
        peers = {"k-means": clusters, "mixture": mixture(reduced, labels, chances, clusters)}
        for name, slices in peers.items():
            large = [rows for rows in slices if len(rows) >= TOP]
            found[name] = [large[at] for at in np.argsort([-is_wrong[it].mean() for it in large])]
        precisions = {
            name: max(
                [(truth[rows[:TOP]] == hidden).sum() / TOP for rows in slices[:SLICES]] or [0]
            )
            for name, slices in found.items()
        }
        results.append({"its error rate": is_wrong[truth == hidden].mean()} | precisions)
        print(
            f"trial {trial}:",
            {name: round(float(it), 2) for name, it in results[-1].items()},
            flush=True,
        )
    print(f"{len(results)} trials, and {harmless} that did the classifier no harm")
    print(pd.DataFrame(results).mean().round(2).to_string())


if __name__ == "__main__":
    main()
