"""Other ways to split one class. Each gets centred features of unit length."""

import warnings
from collections.abc import Callable

import evoc
import igraph
import leidenalg
import numpy as np
import umap
from sklearn.cluster import HDBSCAN, KMeans, SpectralClustering
from sklearn.neighbors import NearestNeighbors, kneighbors_graph

from .sources import Array

warnings.filterwarnings("ignore", module="evoc|sklearn|umap")


def kmeans(points: Array, count: int, seed: int) -> Array:
    return np.asarray(KMeans(count, n_init=10, random_state=seed).fit_predict(points))


def spectral(points: Array, count: int, seed: int) -> Array:
    if not 1 < count < len(points):
        return kmeans(points, count, seed)
    neighbours = min(10, len(points) - 1)
    method = SpectralClustering(
        count, affinity="nearest_neighbors", n_neighbors=neighbours, random_state=seed
    )
    return np.asarray(method.fit_predict(points))


def laid_out(points: Array, axes: int, seed: int) -> Array:
    if len(points) <= axes + 2:
        return points
    method = umap.UMAP(n_components=axes, min_dist=0.0, random_state=seed)
    return np.asarray(method.fit_transform(points))


def umap_kmeans(points: Array, count: int, seed: int) -> Array:
    return kmeans(laid_out(points, 10, seed) if count > 1 else points, count, seed)


def leiden(points: Array, _count: int, seed: int) -> Array:
    edges = kneighbors_graph(points, min(15, len(points) - 1)).nonzero()
    graph = igraph.Graph(len(points), list(zip(*edges, strict=True))).simplify()
    found = leidenalg.find_partition(graph, leidenalg.ModularityVertexPartition, seed=seed)
    return np.array(found.membership)


def without_noise(points: Array, parts: Array) -> Array:
    """An item that a method calls noise joins its nearest neighbour that is not."""
    if (placed := parts >= 0).any():
        nearest = NearestNeighbors(n_neighbors=1).fit(points[placed]).kneighbors(points)[1]
        return np.asarray(parts[placed][nearest[:, 0]])
    return parts


def umap_hdbscan(points: Array, _count: int, seed: int) -> Array:
    points = laid_out(points, 5, seed)
    method = HDBSCAN(min(10, len(points)), copy=True)
    return without_noise(points, np.asarray(method.fit_predict(points)))


def evoc_layers(points: Array, _count: int, seed: int) -> Array:
    """It needs more items than the 15 neighbours that it looks at."""
    if len(points) <= 16:
        return np.zeros(len(points), int)
    parts = evoc.EVoC(random_state=seed).fit_predict(points.astype(np.float32))
    return without_noise(points, np.asarray(parts))


Peer = Callable[[Array, int, int], Array]
WITH_COUNTS: dict[str, Peer] = {
    "k-means": kmeans,
    "spectral": spectral,
    "UMAP, k-means": umap_kmeans,
}
WITHOUT_COUNTS: dict[str, Peer] = {
    "Leiden": leiden,
    "UMAP, HDBSCAN": umap_hdbscan,
    "EVoC": evoc_layers,
}
