"""`gsmax.Discoverer`, `gsmax.load` and `gsmax.embed`, beside the command."""

import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import gsmax

ROOT = Path(__file__).resolve().parents[2]
EXPECTED_FAILURES = {}


@parametrize_with_checks([gsmax.Discoverer()], expected_failed_checks=lambda _: EXPECTED_FAILURES)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_scikit_learn_s_checks(estimator, check):
    check(estimator)


@pytest.fixture
def data(desk):
    desk.embeddings({"cat": [40, 25], "dog": [30, 20]})
    labels = np.array((desk / "labels.txt").read_text().split())
    return np.load(desk / "x.npy"), labels, np.load(desk / "truth.npy")


def subclasses(desk, name):
    return [int(row["subclass"]) for row in desk.rows(name)]


def test_it_works_in_a_pipeline(data):
    x, labels, truth = data
    pipeline = clone(make_pipeline(PCA(8), gsmax.Discoverer()))
    assert (pipeline.fit_predict(x, labels) == truth).all() and (pipeline.predict(x) == truth).all()


def test_gaps_are_placed_and_a_given_class_is_kept_to(data):
    x, labels, truth = data
    gaps = pd.Series(labels == "dog").astype("Int64").mask(np.arange(len(x)) % 9 == 0)
    model = gsmax.Discoverer().fit(torch.tensor(x, requires_grad=True), gaps)
    assert (model.labels_ == truth).all() and model.subclass_classes_.tolist() == [0, 0, 1, 1]
    assert set(model.predict(x, np.ones(len(x)))) == {2, 3}
    assert model.to_frame()["label"].isna().tolist() == gaps.isna().tolist()


def test_python_and_the_command_open_each_other_s_runs(desk, data):
    x, labels, _ = data
    model, new = (
        gsmax.Discoverer().fit(x, labels),
        6 * np.random.default_rng(1).normal(size=x.shape),
    )
    np.save(desk / "new.npy", new)
    model.save(desk / "saved")
    desk.run("report saved")
    desk.run("discover x.npy --labels labels.txt --out run")
    for run in ("saved", "run"):
        desk.run(f"predict {run} new.npy --out {run}.csv")
        for opened in (model, gsmax.load(desk / run)):
            copy = pickle.loads(pickle.dumps(opened))
            assert copy.predict(new).tolist() == subclasses(desk, f"{run}.csv")
            assert copy.labels_.tolist() == subclasses(desk, f"{run}/assignments.csv")
    with pytest.raises(FileExistsError, match="saved"):
        model.save(desk / "saved")
    model.save(desk / "saved", overwrite=True)


def test_a_frame_comes_back_with_its_index_and_types(data):
    x, labels, truth = data
    days = pd.date_range("2024-01-01", periods=len(x))
    frame = pd.DataFrame({"vector": list(x), "day": days, "note": "=1+1"}, index=days[::-1])
    model = gsmax.Discoverer().fit(frame, [f"<{it}>" for it in labels])
    result = model.to_frame()
    pd.testing.assert_frame_equal(result[["day", "note"]], frame[["day", "note"]])
    assert (result["subclass"] == truth).all()
    assert "4 sub-classes" in model._repr_html_() and "&lt;cat&gt;" in model._repr_html_()


def test_pictures_and_texts_get_the_command_s_features(desk, tiny_resnet, tiny_bert, capsys):
    desk.photos(each=14)
    files, labels = sorted((desk / "photos").glob("*/*")), ["across"] * 14 + ["down"] * 14
    expected, _ = desk.embed(f"photos --backbone {tiny_resnet} --pixels 32")
    found = gsmax.embed(files, tiny_resnet, pixels=32, device="cpu", progress=True)
    assert np.array_equal(found, expected) and "100%" in capsys.readouterr().err

    files[3].write_bytes(b"no picture")
    model = gsmax.Discoverer(2, backbone=tiny_resnet, pixels=32, device="cpu")
    with pytest.warns(UserWarning, match=files[3].name):
        assert np.flatnonzero(model.fit(files, labels).labels_ < 0).tolist() == [3]
    assert (model.predict(files[4:], labels[4:]) == model.labels_[4:]).all()

    texts = ["a cat", "", "two dogs, at play"]
    desk.table("texts.csv", ["text", "n"], *zip(texts, range(3), strict=True))
    expected, _ = desk.embed(f"texts.csv --backbone {tiny_bert}")
    assert np.array_equal(gsmax.embed(pd.Series(texts), tiny_bert, device="cpu"), expected)


def test_the_ray_example_gives_the_rows_of_one_process(desk, tiny_bert):
    (desk / "shards").mkdir()
    rows = pd.DataFrame({"id": range(240)}).assign(label=lambda it: it["id"] % 2)
    rows["text"] = ["abcd"[at % 4] * 20 + " " + "xyz"[at % 3] * (at % 7) for at in rows["id"]]
    for at in range(4):
        rows[60 * at : 60 * at + 60].to_parquet(desk / f"shards/{at}.parquet", index=False)
    arguments = f"shards placed --run run --backbone {tiny_bert} --sample 120 --workers 2".split()
    example = [sys.executable, ROOT / "examples/on_ray.py", *arguments]
    environment = desk.environment | {"RAY_ADDRESS": "local", "RAY_USAGE_STATS_ENABLED": "0"}
    subprocess.run(example, cwd=desk.path, env=environment, check=True)

    placed = pd.read_parquet(desk / "placed").sort_values("id")
    features = gsmax.embed(rows["text"], tiny_bert, device="cpu")
    expected = gsmax.load(desk / "run").predict(features, rows["label"])
    assert placed["subclass"].tolist() == expected.tolist() and len(set(expected)) >= 4
    assert placed["text"].tolist() == rows["text"].tolist()
