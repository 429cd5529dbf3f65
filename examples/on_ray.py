"""Finds sub-classes in more texts than one machine can encode, on Ray Data.

    python examples/on_ray.py shards placed --run run

`shards` is a folder of Parquet files with the columns `text` and `label`. Every worker encodes its
part, this process searches a sample, and the workers then place every row. Set `RAY_ADDRESS` to
use a cluster, whose machines must all reach both folders.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
import ray

import gsmax


def encode(rows: pd.DataFrame, backbone: str) -> pd.DataFrame:
    return rows.assign(embedding=list(gsmax.embed(rows["text"], backbone, progress=False)))


def place(rows: pd.DataFrame, model: gsmax.Discoverer) -> pd.DataFrame:
    subclasses = model.predict(np.stack(list(rows["embedding"])), rows["label"])
    return rows.drop(columns="embedding").assign(subclass=subclasses)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shards", type=Path)
    parser.add_argument("out", type=Path, help="a folder for the rows, with their sub-classes")
    parser.add_argument("--run", type=Path, required=True, help="a folder for the sample's run")
    parser.add_argument("--backbone", default="minilm")
    parser.add_argument("--sample", type=int, default=100_000, help="about so many are searched")
    parser.add_argument("--workers", type=int, help="for a local Ray [default: one for each core]")
    options = parser.parse_args()

    ray.init(num_cpus=options.workers, include_dashboard=False)
    rows = ray.data.read_parquet(str(options.shards.resolve()))
    encoded = rows.map_batches(
        encode, fn_args=[options.backbone], batch_format="pandas", batch_size=None
    ).materialize()

    share = min(1.0, options.sample / encoded.count())
    sample = encoded.random_sample(share, seed=0).to_pandas()
    sample["embedding"] = [np.asarray(row) for row in sample["embedding"]]
    model = gsmax.Discoverer(embedding_column="embedding").fit(sample, "label")
    model.save(options.run)

    # Ray pickles the model for its workers.
    placed = encoded.map_batches(place, fn_args=[model], batch_format="pandas", batch_size=None)
    placed.write_parquet(str(options.out.resolve()))


if __name__ == "__main__":
    main()
