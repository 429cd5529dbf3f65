"""The first release's commands and stored runs, which every later one must take.

That release wrote everything in `tests/stored/1`, and nothing there is ever rewritten. In
`pictures.tar.xz` are a search with a backbone, one with a network of its own, and a training run,
each with the rows that it predicted for the pictures beside them.
"""

import shutil

import numpy as np
import pytest


def assert_same_rows(desk, found, expected):
    for ours, theirs in zip(desk.rows(found), desk.rows(expected), strict=True):
        # Other processors round differently.
        for column in ("confidence", "ground"):
            assert float(ours.pop(column)) == pytest.approx(float(theirs.pop(column)), abs=1e-3)
        assert ours == theirs


@pytest.mark.parametrize("run", ["run", "backbone", "own-network", "trained"])
def test_a_stored_run_predicts_its_own_rows_and_draws_its_page(stored, run):
    items, model = "run/x.npy" if run == "run" else "photos", stored / run / "model.safetensors"
    before = model.read_bytes()
    stored.run(f"predict {run} {items} --names {run}/names.json --out new.csv")
    assert_same_rows(stored, "new.csv", f"{run}/named.csv")
    stored.run(f"report {run} --names {run}/names.json")
    assert "shark" in (stored / run / "report.html").read_text()
    assert model.read_bytes() == before


def test_a_stored_recipe_repeats_its_search(stored):
    for run, items in (("run", "run/x.npy"), ("own-network", "photos")):
        stored.run(f"train {run}/recipe.toml --data {items} --out {run}-again")
        neurons = stored.json(f"{run}-again/metrics.json")["neurons"]
        assert neurons == 4


def test_a_stored_training_is_completed_under_its_own_names(stored):
    shutil.copy(stored / "trained/recipe.toml", stored / "recipe.toml")
    for name in ("report.json", "metrics.json"):
        (stored / "trained" / name).unlink()
    predict = "predict trained photos --names trained/names.json --out new.csv"
    assert "--resume" in stored.run(predict, 1).stderr
    stored.run("train recipe.toml --data data --out trained --resume")
    stored.run("report trained --names trained/names.json")
    stored.run(predict)
    assert_same_rows(stored, "new.csv", "trained/named.csv")


def test_a_stored_search_that_was_cut_off_after_its_training_goes_on(stored):
    shutil.copytree(stored / "own-network/network", stored / "cut/network")
    stored.run("discover photos --backbone none --pixels 8 --epochs 2 --subclasses 2 --out cut")
    # The search is today's, but the network is the stored one, and is not trained again.
    for name in ("network/model.safetensors", "network/log.jsonl"):
        assert (stored / "cut" / name).read_bytes() == (stored / "own-network" / name).read_bytes()
    features = [np.load(stored / run / "features.npy") for run in ("cut", "own-network")]
    np.testing.assert_allclose(*features, atol=1e-3)


def test_a_new_model_needs_no_other_file(stored):
    stored.run("train trained/recipe.toml --data data --out new")
    stored.run("predict new photos --out all.csv")
    (stored / "alone").mkdir()
    shutil.copy(stored / "new/model.safetensors", stored / "alone")
    stored.run("predict alone photos --out alone.csv")
    assert stored.rows("alone.csv") == stored.rows("all.csv")


def test_the_manual_s_commands(desk, tiny_resnet, tiny_dinov2):
    """`demo`, `reproduce`, `check` and `bench` take longer, and have tests of their own."""
    models = {"timm--resnet18.a1_in1k": tiny_resnet.parent, "facebook--dinov2-small": tiny_dinov2}
    for name, folder in models.items():
        shutil.copytree(folder, desk / f"hub/models--{name}/snapshots/0")
        (desk / f"hub/models--{name}/refs").mkdir()
        (desk / f"hub/models--{name}/refs/main").write_text("0")
    desk.photos(each=3)
    shutil.copytree(desk / "photos/down", desk / "new-photos")
    (desk / "names.json").write_text('{"version": 1, "names": [{"subclasses": [0], "name": "a"}]}')
    np.save(desk / "embeddings.npy", np.eye(3))
    (desk / "labels.csv").write_text("path,label\n1.jpg,a\n2.jpg,a\n3.jpg,b\n")
    (desk / "cifar-100-binary").mkdir()
    records = np.random.default_rng(0).integers(0, 20, (4, 3074), np.uint8)
    for name in ("train.bin", "test.bin"):
        records.tofile(desk / "cifar-100-binary" / name)

    cifar, quickly = "--data cifar-100-binary", "--epochs 1 --set data.whitening="
    for line in (
        "discover photos --backbone resnet18 --out quick",
        "discover photos --out run",
        "predict run new-photos --out new.csv",
        "predict run new-photos --names names.json --out new.csv",
        "report run --names names.json",
        "train run/recipe.toml --data photos --out again",
        "discover embeddings.npy --labels labels.csv --subclasses 4,3 --out embedded",
        f"train cifar100-small {cifar} --out run2 --head paper --set optimiser.rate=0.05 {quickly}",
        f"train run2/recipe.toml {cifar} --out run3 --seed 1",
        "filters run3",
        "completions bash",
    ):
        desk.run(line, HF_HUB_CACHE=str(desk / "hub"), HF_HUB_OFFLINE="1")
    assert len(desk.rows("new.csv")) == 3
