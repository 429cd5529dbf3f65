"""`discover` trains its backbone further on the items."""

import re
import shutil
import subprocess
import time

import numpy as np
import pytest
from safetensors.numpy import load_file

import gsmax

LETTERS = list("abcdefghijklmnopqrstuvwx")


def tickets(count=480, seed=0, own_share=0.6):
    """Rows of a text, one of two queues, and one of six topics. A topic favours four letters."""
    random = np.random.default_rng(seed)
    for item in range(count):
        own, topic = random.random(16) < own_share, item % 6
        letters = np.where(
            own, random.choice(LETTERS[4 * topic :][:4], 16), random.choice(LETTERS, 16)
        )
        yield [" ".join(letters), f"queue {topic % 2}", f"topic {topic}"]


@pytest.fixture
def discover(desk, tiny_bert):
    desk.table("t.csv", ["text", "label", "topic"], *tickets())

    def run(flags="", out="run", table="t.csv", code=0, **environment):
        line = f"discover {table} --backbone {tiny_bert} --text-column text --out {out} {flags}"
        return desk.run(line, code, **environment).stderr

    return run


def spread_within_topics(features):
    """As a share of all the variance."""
    within = sum(features[topic::6].var(0).sum() for topic in range(6)) / 6
    return within / features.var(0).sum()


def stabilities(desk, run="run"):
    classes = desk.json(f"{run}/metrics.json")["classes"]
    return [[part["stability"] for part in it["subclasses"]] for it in classes]


def test_texts_are_tuned_unless_that_is_turned_off(desk, discover, tiny_bert):
    assert "top 1 blocks are tuned on 442 texts" in discover("--truth-column topic --epochs 60")
    assert "tuned" not in discover("--truth-column topic --tune off", "frozen")
    tuned, frozen = (np.load(desk / it / "features.npy") for it in ("run", "frozen"))
    assert spread_within_topics(tuned) < 0.7 * spread_within_topics(frozen)
    tuned_score, frozen_score = (desk.json(f"{it}/metrics.json") for it in ("run", "frozen"))
    # Counts of letters leave tuning nothing to gain, so this only shows that the topics survive it.
    assert tuned_score["neurons"] == 6 and tuned_score["fine"]["masked_match"] > 0.99
    assert tuned_score["coarse_accuracy"] == pytest.approx(
        frozen_score["coarse_accuracy"], abs=0.01
    )
    assert (desk.embed(f"t.csv --text-column text --backbone {tiny_bert}")[0] == frozen).all()


def test_the_run_keeps_the_tuned_weights_and_no_others_for_those_blocks(desk, discover):
    discover()
    names = list(load_file(desk / "run/model.safetensors"))
    assert any("tuned.blocks.1." in it for it in names) and any("layer.0." in it for it in names)
    assert not any("layer.1." in it or "tuned.blocks.0." in it for it in names)
    shutil.rmtree(desk / "cache")
    desk.run("predict run t.csv --out new.csv")
    columns = ["subclass", "predicted", "confidence", "ground"]
    for new, old in zip(desk.rows("new.csv"), desk.rows(), strict=True):
        assert [new[it] for it in columns] == [old[it] for it in columns]
    assert "tuned" not in desk.run("discover t.csv --from run --out next").stderr
    assert (np.load(desk / "next/features.npy") == np.load(desk / "run/features.npy")).all()
    assert (
        "--tune does not apply" in desk.run("discover t.csv --from run --tune on --out x", 1).stderr
    )


def test_the_threads_and_the_fine_labels_change_nothing(desk, discover):
    discover("--truth-column topic", RAYON_NUM_THREADS="1", GSMAX_CACHE_MB="0")
    discover(out="again", RAYON_NUM_THREADS="3", GSMAX_CACHE_MB="0")
    assert (np.load(desk / "run/features.npy") == np.load(desk / "again/features.npy")).all()


def test_a_tuning_that_is_killed_goes_on_to_the_same_weights(desk, discover, tiny_bert):
    line = f"discover t.csv --backbone {tiny_bert} --text-column text --epochs 60 --device cpu"
    command = [desk.binary, *line.split(), "--out", "run"]
    with subprocess.Popen(command, cwd=desk.path, env=desk.environment) as process:
        cache = desk / "cache/gsmax/features.v2.sqlite"
        journal = cache.with_name(cache.name + "-journal")
        while not (cache.exists() and cache.stat().st_size > 100_000 and not journal.exists()):
            assert process.poll() is None
            time.sleep(0.002)
        process.kill()
    assert not (desk / "run/model.safetensors").exists()
    assert re.search(r"going on after round \d+ of 60", discover("--epochs 60"))
    discover("--epochs 60", "whole", GSMAX_CACHE_MB="0")
    assert (np.load(desk / "run/features.npy") == np.load(desk / "whole/features.npy")).all()
    assert "the tuned weights are in the cache" in discover("--epochs 60", "third")
    assert desk.rows("third/assignments.csv") == desk.rows()


def test_wrong_labels_are_not_learnt(desk, discover):
    rows = list(tickets(own_share=0.8))
    wrong = range(0, len(rows), 19)
    for item in wrong:
        rows[item][1] = f"queue {1 - item % 2}"
    desk.table("t.csv", ["text", "label", "topic"], *rows)
    assert "are tuned" in discover("--epochs 40")
    grounds = np.array([float(row["ground"]) for row in desk.rows()])
    assert set(np.argsort(-grounds)[: len(wrong)]) == set(wrong)


@pytest.mark.parametrize("counts", ["auto", "4"])
def test_noise_gets_no_stable_parts_beside_a_class_that_has_some(desk, discover, counts):
    noise = [[text, "noise", ""] for text, *_ in tickets(300, 1, own_share=0)]
    digits = str.maketrans("abcdefghijkl", "0123456789yz")
    real = [
        [it[0].translate(digits), "real", ""] for it in tickets(own_share=1) if it[2] < "topic 3"
    ]
    desk.table("t.csv", ["text", "label", "topic"], *noise, *real)
    assert "are tuned" in discover(f"--subclasses {counts},3 --epochs 30")
    of_noise, of_real = stabilities(desk)
    assert min(of_real) > 0.9
    # A part of a few items is not judged.
    judged = [it for it in of_noise if it is not None]
    assert len(of_noise) == 1 if counts == "auto" else max(judged) < 0.6

    desk.table("t.csv", ["text", "label", "topic"], *noise)
    assert "is not tuned, since no class has sub-classes" in discover(
        f"--subclasses {counts}", "alone"
    )


def test_one_class_and_items_without_labels(desk, discover):
    desk.table("bare.csv", ["text"], *(it[:1] for it in tickets(own_share=0.8)))
    assert "tuned on 442 texts" in discover(table="bare.csv")
    assert len(stabilities(desk)[0]) == 6
    rows = [[text, label if at < 360 else ""] for at, (text, label, _) in enumerate(tickets())]
    desk.table("some.csv", ["text", "label"], *rows)
    assert "tuned on 332 texts" in discover(table="some.csv", out="some")
    assert len(desk.rows("some/assignments.csv")) == 480


def test_a_recipe_from_before_tuning_repeats_its_frozen_search(desk, discover):
    discover("--tune off")
    recipe = (desk / "run/recipe.toml").read_text()
    assert 'tune = "off"' in recipe and "version = 2" in recipe
    (desk / "old.toml").write_text(
        recipe.replace('tune = "off"', "").replace("version = 2", "version = 1")
    )
    desk.run("train old.toml --data t.csv --out again")
    assert desk.rows("again/assignments.csv") == desk.rows()


def test_train_images_and_tune_on_are_one_path(desk, tiny_dinov2, tiny_resnet):
    desk.photos()
    (desk / "photos/down/torn.png").write_bytes(b"torn")
    for kind, backbone in enumerate((f"{tiny_dinov2} --pixels 42", f"{tiny_resnet} --pixels 32")):
        flags = f"--backbone {backbone} --subclasses 2 --epochs 2"
        desk.run(f"discover photos {flags} --tune on --out a{kind}")
        desk.run(f"train images --data photos {flags} --out b{kind}", GSMAX_CACHE_MB="0")
        assert (
            np.load(desk / f"a{kind}/features.npy") == np.load(desk / f"b{kind}/features.npy")
        ).all()
    assert "are tuned on 74 images" in " ".join(desk.json("a0/metrics.json")["choices"])
    assert (
        "tuned"
        not in desk.run(f"discover photos --backbone {tiny_dinov2} --pixels 42 --out c").stderr
    )
    line = f"train images --data photos --backbone {tiny_dinov2} --set batch=8 --out d"
    assert "takes no setting of a recipe" in desk.run(line, 1).stderr


def test_what_cannot_be_tuned_is_refused(desk, discover):
    desk.embeddings({"a": [20, 20]})
    assert (
        "--tune applies to images and texts"
        in desk.run("discover x.npy --tune on --out run", 1).stderr
    )
    assert "--epochs applies only where" in discover("--tune off --epochs 3", code=1)
    assert "must be 1 to 1000" in discover("--epochs 0", code=1)
    assert "expected auto, on or off" in discover("--tune yes", code=2)


def test_python_takes_the_same_path(desk, discover, tiny_bert, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(desk / "own-cache"))
    texts, labels, _ = zip(*tickets(), strict=True)
    for tune, flag in ((True, "on"), ("off", "off")):
        model = gsmax.Discoverer(backbone=tiny_bert, tune=tune, device="cpu").fit(texts, labels)
        discover(f"--tune {flag}", flag)
        rows = desk.rows(f"{flag}/assignments.csv")
        assert model.labels_.tolist() == [int(row["subclass"]) for row in rows]
        assert any("are tuned" in it for it in model.choices_) == (flag == "on")
    with pytest.raises(ValueError, match="tune is 'yes'"):
        gsmax.Discoverer(backbone=tiny_bert, tune="yes").fit(texts, labels)
