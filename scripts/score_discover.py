"""Scores the search on given features beside k-means, with the true counts and without them.

score_discover.py FEATURES.npy COARSE.npy FINE.npy
"""

import argparse
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score, roc_auc_score, silhouette_score
from sklearn.metrics.cluster import contingency_matrix
from sklearn.preprocessing import normalize

import gsmax

Array = NDArray[Any]


def kmeans(x: Array, count: int, starts: int = 10) -> Array:
    return np.asarray(KMeans(count, n_init=starts, random_state=0).fit_predict(x))


def by_silhouette(x: Array, _count: int) -> Array:
    return max(
        (kmeans(x, count, 3) for count in range(2, 11)), key=lambda it: silhouette_score(x, it)
    )


def scores(x: Array, coarse: Array, fine: Array) -> Array:
    """For each method, the masked match and the mean over classes of the adjusted Rand index."""
    classes = [coarse == label for label in np.unique(coarse)]
    counts, unit = [len(np.unique(fine[it])) for it in classes], normalize(x - x.mean(0))

    def ours(found: gsmax.Discovery) -> list[Array]:
        return [found.subclass[it] for it in classes]

    def theirs(split: Callable[[Array, int], Array]) -> list[Array]:
        return [split(unit[it], count) for it, count in zip(classes, counts, strict=True)]

    def score(parts: list[Array]) -> tuple[float, float]:
        pairs = [(fine[it], part) for it, part in zip(classes, parts, strict=True)]
        tables = [contingency_matrix(*pair) for pair in pairs]
        matched = sum(table[linear_sum_assignment(-table)].sum() for table in tables)
        return matched / len(x), float(np.mean([adjusted_rand_score(*pair) for pair in pairs]))

    searches = (gsmax.discover(x, coarse, counts), gsmax.discover(x, coarse))
    return np.array(
        [score(it) for it in (*map(ours, searches), theirs(kmeans), theirs(by_silhouette))]
    )


def uneven(coarse: Array, fine: Array, seed: int) -> Array:
    """The items of 1 to 5 fine classes in each class, whose sizes fall to a tenth."""
    random, kept = np.random.default_rng(seed), []
    for turn, label in enumerate(np.unique(coarse)):
        chosen = random.permutation(np.unique(fine[coarse == label]))[: turn % 5 + 1]
        for sub, share in zip(chosen, np.geomspace(1, 0.1, len(chosen)), strict=True):
            items = np.flatnonzero(fine == sub)
            kept.append(items[: round(share * len(items))])
    return np.concatenate(kept)


def swaps_found(x: Array, coarse: Array) -> float:
    """The area under the ROC curve with which the ground state finds 5% of swapped labels."""
    random, (classes, ids) = np.random.default_rng(0), np.unique(coarse, return_inverse=True)
    swapped = random.random(len(x)) < 0.05
    ids = (ids + swapped * random.integers(1, len(classes), len(x))) % len(classes)
    return float(roc_auc_score(swapped, gsmax.discover(x, ids).ground))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("arrays", nargs=3, type=np.load)
    parser.add_argument(
        "--uneven", type=int, default=0, help="also the mean over so many uneven draws"
    )
    arguments = parser.parse_args()
    x, coarse, fine = arguments.arrays
    draws = [uneven(coarse, fine, seed) for seed in range(arguments.uneven)]
    rows = {
        "all": [scores(x, coarse, fine)],
        "uneven": [scores(x[it], coarse[it], fine[it]) for it in draws],
    }
    print(
        "| masked match, ARI | true counts | `auto` | k-means, true counts | k-means, silhouette |"
    )
    for name, results in rows.items():
        if results:
            cells = (f"{100 * match:.1f}, {ari:.3f}" for match, ari in np.mean(results, 0))
            print(f"| {name} | {' | '.join(cells)} |")
    print(f"swapped labels: {swaps_found(x, coarse):.3f}")


if __name__ == "__main__":
    main()
