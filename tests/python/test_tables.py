"""Tables as pandas, Polars, DuckDB, `datasets` and spreadsheets save them, and what comes out."""

import datetime
import json

import datasets
import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import gsmax

OURS = ["item", "label", "predicted", "subclass", "confidence", "ground"]


@pytest.fixture
def frame(desk):
    desk.embeddings({"cat": [40, 25], "dog": [30, 20]})
    x = np.load(desk / "x.npy").astype(np.float32)
    np.save(desk / "x.npy", x)
    return pd.DataFrame({"embedding": list(x), "label": (desk / "labels.txt").read_text().split()})


def spread(frame):
    """A column for each number."""
    return pd.DataFrame(np.stack(frame["embedding"])).add_prefix("e").assign(label=frame["label"])


def listed(frame):
    return frame.assign(embedding=[it.tolist() for it in frame["embedding"]])


def shards(frame, path):
    path.mkdir()
    for at, start in enumerate(range(0, len(frame), 10)):
        frame[start : start + 10].to_parquet(path / f"part-{at}.parquet", index=False)
    (path / "_SUCCESS").touch()


def arrays(frame):
    return {"X": np.stack(frame["embedding"]), "y": frame["label"].to_numpy(str)}


def polars(frame):
    return pl.DataFrame({"embedding": np.stack(frame["embedding"]), "label": list(frame["label"])})


def duck(kind, options):
    def write(frame, path):
        table = duckdb.from_arrow(pa.Table.from_pandas(frame))
        query = f"copy (select embedding::{kind} as embedding, label from t) to '{path}' {options}"
        table.query("t", query)

    return write


def hugging(frame):
    return datasets.Dataset.from_dict(listed(frame).to_dict("list")).class_encode_column("label")


WRITERS = {
    "plain.npz": lambda it, path: np.savez(path, **arrays(it)),
    "compressed.npz": lambda it, path: np.savez_compressed(path, **arrays(it)),
    **{
        f"pandas-{codec}.parquet": lambda it, path, c=codec: it.to_parquet(path, compression=c)
        for codec in ("none", "snappy", "gzip", "zstd", "lz4", "brotli")
    },
    "doubles.parquet": lambda it, path: listed(it).to_parquet(path, data_page_version="2.0"),
    "categories.parquet": lambda it, path: it.astype({"label": "category"}).to_parquet(path),
    "columns.parquet": lambda it, path: spread(it).to_parquet(path, row_group_size=7),
    "shards": shards,
    "partitions": lambda it, path: it.to_parquet(path, partition_cols=["label"]),
    "polars.parquet": lambda it, path: polars(it).write_parquet(path),
    "polars.jsonl": lambda it, path: polars(it).write_ndjson(path),
    "duckdb-list.parquet": duck("float[]", ""),
    "duckdb-array.parquet": duck("float[16]", "(parquet_version v2)"),
    "duckdb.csv": duck("float[]", ""),
    "duckdb.jsonl": duck("double[]", "(format json)"),
    "datasets.parquet": lambda it, path: hugging(it).to_parquet(path),
    "lists.csv": lambda it, path: listed(it).to_csv(path, index=False),
    "indexed.csv": lambda it, path: spread(it).to_csv(path),
    "tabs.tsv": lambda it, path: spread(it).to_csv(path, sep="\t", index=False),
    "spreadsheet.csv": lambda it, path: spread(it).to_csv(
        path, sep=";", decimal=",", index=False, encoding="utf-8-sig", lineterminator="\r\n"
    ),
    "lines.jsonl": lambda it, path: path.write_text(
        "".join(json.dumps(row) + "\n" for row in listed(it).to_dict("records"))
    ),
}


def ours(desk, run):
    return [[row[name] for name in OURS] for row in desk.rows(f"{run}/assignments.csv")]


@pytest.mark.parametrize("name", WRITERS)
def test_every_form_gives_the_assignments_of_the_array(desk, frame, name):
    WRITERS[name](frame, desk / name)
    desk.run("discover x.npy --labels labels.txt --out array")
    desk.run(f"discover {name} --out run")
    assert ours(desk, "run") == ours(desk, "array")
    assert [int(row[3]) for row in ours(desk, "run")] == np.load(desk / "truth.npy").tolist()
    desk.run(f"predict array {name} --out new/assignments.csv")
    assert [row[:4] for row in ours(desk, "new")] == [row[:4] for row in ours(desk, "array")]


@pytest.mark.parametrize("form", [lambda it: it, spread, polars, pa.Table.from_pandas])
def test_a_data_frame_gives_them_too(desk, frame, form):
    desk.run("discover x.npy --labels labels.txt --out array")
    gsmax.Discoverer().fit(form(frame), "label").save(desk / "run")
    assert ours(desk, "run") == ours(desk, "array")


def test_the_user_s_columns_follow_ours_and_keep_their_types(desk, frame):
    rows = range(len(frame))
    own = {
        "id": pa.array([2**60 + at for at in rows]),
        "day": pa.array([datetime.date(2024, 1, 1 + at % 28) for at in rows]),
        "weight": pa.array([None if at % 3 else at / 4 for at in rows], pa.float32()),
        "note": pa.array([["=1+1", "+A1", "@b", "<b>é"][at % 4] for at in rows]),
        "tags": pa.array([["a", "b"][: at % 3] for at in rows]),
        "confidence": pa.array([at % 2 == 0 for at in rows]),
    }
    table = pa.table({"embedding": list(frame["embedding"]), "label": frame["label"], **own})
    pq.write_table(table, desk / "t.parquet", row_group_size=50)
    desk.run("discover t.parquet --out run")
    desk.run("predict run t.parquet --out new.csv")
    names = [*list(own)[:-1], "input_confidence"]
    for stem, more in (("run/assignments", []), ("new", ["novelty", "new"])):
        texts, typed = desk.rows(f"{stem}.csv"), pq.read_table(desk / f"{stem}.parquet")
        assert list(texts[0]) == typed.column_names == OURS + more + names
        assert [row["note"] for row in texts[:4]] == ["'=1+1", "'+A1", "'@b", "<b>é"]
        assert (texts[1]["item"], texts[1]["day"]) == (str(2**60 + 1), "2024-01-02")
        assert [typed[name].to_pylist() for name in names] == [
            it.to_pylist() for it in own.values()
        ]
        assert [typed[name].type for name in names] == [it.type for it in own.values()]
        assert typed["subclass"].to_pylist() == [int(row["subclass"]) for row in texts]


def test_pictures_inside_a_table_are_those_of_the_folder(desk, tiny_resnet):
    desk.photos(each=14)
    files = sorted((desk / "photos").glob("*/*"))
    columns = {
        "image": [{"bytes": it.read_bytes(), "path": None} for it in files],
        "label": [int(it.parent.name == "down") for it in files],
    }
    kinds = {"image": datasets.Image(), "label": datasets.ClassLabel(names=["across", "down"])}
    datasets.Dataset.from_dict(columns, datasets.Features(kinds)).to_parquet(desk / "t.parquet")
    for items, run in (("photos", "files"), ("t.parquet", "run")):
        desk.run(f"discover {items} --backbone {tiny_resnet} --pixels 32 --out {run}")
    assert [row[1:] for row in ours(desk, "run")] == [row[1:] for row in ours(desk, "files")]
    assert "data:image/" in (desk / "run/report.html").read_text()


def test_embeddings_are_shown_by_the_paths_or_texts_beside_them(desk, frame):
    desk.photos(["cat"], each=len(frame))
    paths = [f"photos/cat/{at:02}.png" for at in range(len(frame))]
    desk.table("paths.csv", ["path", "label"], *zip(paths, frame["label"], strict=True))
    desk.run("discover x.npy --labels paths.csv --out run")
    assert "data:image/" in (desk / "run/report.json").read_text()
    frame.assign(text=[f"a story of {it} and more" for it in paths]).to_parquet(
        desk / "texts.parquet"
    )
    desk.run("discover texts.parquet --out texts")
    assert "a story of photos/cat" in (desk / "texts/report.json").read_text()


def test_an_item_with_a_null_label_is_placed(desk, frame):
    frame.loc[[3, 70], "label"] = None
    frame.to_parquet(desk / "t.parquet")
    desk.run("discover t.parquet --out run")
    assert [ours(desk, "run")[at][1:4] for at in (3, 70)] == [["", "cat", "0"], ["", "dog", "2"]]


@pytest.mark.parametrize("name", ["t.parquet", "t.jsonl", "t.csv"])
@pytest.mark.parametrize("cell", [None, [], [0.5] * 15, [0.5] * 17, [None] + [0.5] * 15])
def test_a_bad_embedding_is_named_by_file_row_and_column(desk, frame, name, cell):
    frame = listed(frame)
    frame.at[57, "embedding"] = cell
    frame.to_parquet(desk / "t.parquet")
    frame.to_json(desk / "t.jsonl", orient="records", lines=True)
    frame.to_csv(desk / "t.csv", index=False)
    message = desk.run(f"discover {name} --out run", 1).stderr
    place = {"t.parquet": "row 57", "t.jsonl": "line 58", "t.csv": "line 59"}[name]
    assert name in message and place in message and '"embedding"' in message


@pytest.mark.parametrize("name", ["pandas-snappy.parquet", "plain.npz"])
@pytest.mark.parametrize("kept", [0.01, 0.5, 0.999])
def test_a_truncated_file_is_named(desk, frame, name, kept):
    WRITERS[name](frame, desk / name)
    whole = (desk / name).read_bytes()
    (desk / name).write_bytes(whole[: int(kept * len(whole))])
    message = desk.run(f"discover {name} --out run", 1).stderr
    assert name in message and "truncated" in message


def test_damage_anywhere_in_a_parquet_file_causes_no_panic(desk, frame):
    frame.assign(tags=[["a"]] * len(frame)).to_parquet(desk / "t.parquet", compression="none")
    whole, random = (desk / "t.parquet").read_bytes(), np.random.default_rng(0)
    for at in [*random.integers(len(whole), size=20), *range(len(whole) - 2600, len(whole), 65)]:
        (desk / "t.parquet").write_bytes(whole[:at] + b"\xff\x7f\xff" + whole[at + 3 :])
        done = desk.run("discover t.parquet --out run --overwrite", None)
        assert done.returncode in (0, 1) and "panicked" not in done.stderr, (at, done.stderr)


def test_a_shard_with_other_columns_is_named(desk, frame):
    shards(frame, desk / "shards")
    frame[:10].rename(columns={"label": "kind"}).to_parquet(desk / "shards/part-4.parquet")
    message = desk.run("discover shards --out run", 1).stderr
    assert "part-4.parquet" in message and '"label"' in message


def test_a_doubt_lists_the_columns_and_the_flag(desk, frame):
    both = frame.rename(columns={"embedding": "old"}).assign(new=frame["embedding"])
    both.assign(key=[f"k{at}" for at in range(len(frame))]).to_parquet(desk / "t.parquet")
    message = desk.run("discover t.parquet --out run", 1).stderr
    assert all(word in message for word in ("old", "new", "--embedding-column"))
    desk.run("discover t.parquet --embedding-column new --id-column key --out run")
    desk.run("predict run t.parquet --out new.csv")
    assert desk.rows()[5]["item"] == desk.rows("new.csv")[5]["item"] == "k5"
    assert (
        "id of its own" in desk.run("predict run t.parquet --id-column label --out n.csv", 1).stderr
    )
