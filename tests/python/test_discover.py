"""`gsmax discover` and `gsmax predict`, as a user runs them."""

import shutil

import numpy as np
import pytest

DISCOVER = "discover x.npy --labels labels.txt --out run"


def places(rows):
    return [(row["item"], row["predicted"], row["subclass"], row["ground"]) for row in rows]


def test_embeddings_give_a_run_that_predicts_itself_and_can_be_repeated(desk):
    desk.embeddings({"=fish": [90, 40, 20], "-1": [60]})
    summary = desk.run(f"{DISCOVER} --truth truth.npy").stdout
    assert "Sub-classes: 4. Classes: 2." in summary and "warning" not in summary
    metrics, rows = desk.json("run/metrics.json"), desk.rows()
    assert metrics["fine"]["masked_match"] == 1 > metrics["baselines"]["random"]["masked_match"]
    assert [len(it["subclasses"]) for it in metrics["classes"]] == [1, 3]
    assert [rows[0]["label"], rows[-1]["label"], rows[-1]["item"]] == ["'=fish", "-1", "209"]

    desk.run("predict run x.npy --out new/rows.csv")
    assert places(desk.rows("new/rows.csv")) == places(rows)
    desk.run("train run/recipe.toml --data x.npy --out again --threads 1")
    desk.run("discover x.npy --labels run/assignments.csv --out relabelled")
    for other in ("again", "relabelled"):
        assert (desk / other / "model.safetensors").read_bytes() == (
            desk / "run/model.safetensors"
        ).read_bytes()


def test_an_arbitrary_split_and_a_class_of_one_are_warned_of(desk):
    desk.embeddings({"plain": [200], "single": [1]})
    summary = desk.run(f"{DISCOVER} --subclasses 3").stdout
    assert "its split is arbitrary" in summary and "too few distinct items" in summary
    assert desk.json("run/metrics.json")["neurons"] == 4


def counts(desk, run="run"):
    return [len(it["subclasses"]) for it in desk.json(f"{run}/metrics.json")["classes"]]


@pytest.mark.parametrize("asked", ["auto,2,auto", "Fish=2", "fish=2,trees=auto"])
def test_some_counts_are_given_and_a_recipe_keeps_them(desk, asked):
    desk.embeddings({"birds": [40, 40], "fish": [40] * 4, "trees": [40] * 3})
    summary = desk.run(f"{DISCOVER} --subclasses {asked}").stdout
    assert "fish  (other counts that fit: 4" in summary
    desk.run("train run/recipe.toml --data x.npy --out again")
    assert counts(desk) == counts(desk, "again") == [2, 2, 3]


def test_the_granularity_scales_the_counts(desk):
    desk.embeddings({"fish": [40] * 6})
    desk.run(f"{DISCOVER} --granularity 0.3")
    assert (
        counts(desk)[0] in (2, 3) and "granularity = 0.3" in (desk / "run/recipe.toml").read_text()
    )


def test_flaws_are_named_and_set_aside_in_predictions_too(desk):
    desk.embeddings({"fish": [60, 40], "trees": [50, 50]})
    x = np.column_stack([np.load(desk / "x.npy"), np.arange(200)])
    x[17, 4], x[3:6, :16] = -999, x[2, :16]
    np.save(desk / "x.npy", x)
    summary = desk.run(f"{DISCOVER} --truth truth.npy").stdout
    for words in ("row 17 in column 4: ", "column 16: it only numbers"):
        assert words in summary and words in (desk / "run/report.json").read_text()
    metrics = desk.json("run/metrics.json")
    assert (metrics["fine"]["masked_match"], metrics["copies"], counts(desk)) == (1, 3, [2, 2])
    desk.run("predict run x.npy --out new.csv")
    assert places(desk.rows("new.csv")) == places(desk.rows())


def test_items_without_a_label_go_to_their_predicted_class(desk):
    desk.embeddings({"a": [50], "b": [50]})
    (desk / "labels.txt").write_text(
        "item,label\n" + "".join(f"{at},{'ab'[at // 50]}\n" for at in range(1, 99))
    )
    desk.run(DISCOVER)
    ends = [(it["label"], it["predicted"], it["subclass"]) for it in desk.rows()[::99]]
    assert ends == [("", "a", "0"), ("", "b", "1")]


@pytest.mark.parametrize(
    ("line", "code", "cause"),
    [
        (DISCOVER, 1, "add --overwrite"),
        ("discover x.npy --feature-columns a --out other", 1, "not a table"),
        ("discover nowhere --out other", 1, "nowhere: No such file"),
        (
            "discover x.npy --labels short.txt --out run --overwrite",
            1,
            "1 labels, but there are 40",
        ),
        (f"{DISCOVER} --overwrite --subclasses 2,2,2", 1, "3 counts for 2 classes"),
        (f"{DISCOVER} --overwrite --subclasses cod=2", 1, '"cod" is not among the 2 classes'),
        (f"{DISCOVER} --overwrite --granularity nan", 1, "--granularity is NaN"),
        (f"{DISCOVER} --overwrite --backbone resnet18", 1, "--backbone applies to images"),
        (f"{DISCOVER} --subclasses 0", 2, "expected auto"),
        ("discover x.npy --labels run/assignments.csv --out run --overwrite", 1, "would replace"),
        ("predict run narrow.npy --out new.csv", 1, "narrow.npy holds embeddings of 3 features"),
        ("predict run x.npy --out run/assignments.csv", 1, "belongs to the run"),
        (
            "predict run x.npy --out new.csv --names short.txt",
            1,
            "short.txt: it is not a file of names",
        ),
        ("predict nowhere x.npy --out new.csv", 1, "nowhere/model.safetensors"),
        ("report nowhere", 1, "nowhere/report.json"),
    ],
)
def test_a_refusal_names_its_cause_and_leaves_the_run_alone(desk, line, code, cause):
    desk.embeddings({"a": [20], "b": [20]})
    (desk / "short.txt").write_text("a")
    np.save(desk / "narrow.npy", np.ones((2, 3)))
    desk.run(DISCOVER)
    before = {path: path.read_bytes() for path in (desk / "run").iterdir()}
    assert cause in desk.run(line, code).stderr
    assert {path: path.read_bytes() for path in (desk / "run").iterdir()} == before


def test_a_backbone_s_features_are_cached_and_its_run_needs_nothing_else(desk, tiny_resnet):
    desk.photos()
    shutil.copy(tiny_resnet, desk / "net.safetensors")
    line = "discover photos --backbone net.safetensors --pixels 32 --out run --overwrite"
    assert "Sub-classes: 4." in desk.run(line).stdout
    (cache,) = (desk / "cache/gsmax").glob("features.*")
    assert cache.parent.stat().st_mode & 0o077 == 0
    rows, size = desk.rows(), cache.stat().st_size
    desk.run(line)
    assert (desk.rows(), cache.stat().st_size) == (rows, size)

    shutil.rmtree(desk / "cache")
    (desk / "net.safetensors").unlink()
    desk.run("predict run photos --out all.csv")
    assert desk.placed("all.csv") == rows
    desk.run("predict run photos/down/01.png --out one.csv")
    assert desk.rows("one.csv")[0]["subclass"] == rows[41]["subclass"]


def test_a_network_from_scratch_finds_the_colours_and_predicts_too(desk):
    desk.photos()
    (desk / "truth.txt").write_text("".join(f"{at // 40}-{at % 2}\n" for at in range(80)))
    quickly = "--backbone none --pixels 16 --epochs 3"
    desk.run(f"discover photos {quickly} --subclasses 2 --truth truth.txt --out run")
    assert desk.json("run/metrics.json")["fine"]["masked_match"] == 1
    assert len((desk / "run/log.jsonl").read_text().splitlines()) == 3
    desk.run("predict run photos --out new.csv")
    assert places(desk.rows("new.csv")) == places(desk.rows())
    # The training run inside is a run like any other, which is scored on the held-out items.
    desk.run("predict run/network photos --out new.csv")
    pairs = zip(places(desk.rows("new.csv")), desk.rows(), strict=True)
    found = [place[1:3] for place, row in pairs if row["split"] == "held-out"]
    assert found == [it[1:3] for it in places(desk.rows("run/network/assignments.csv"))]
    desk.embeddings({"a": [20]})
    desk.run(f"{DISCOVER} --overwrite")
    assert not {"network", "features.npy"} & {path.name for path in (desk / "run").iterdir()}
    assert "one class" in desk.run("discover photos/down --backbone none --out other", 1).stderr


def test_completions_know_the_commands(desk):
    assert "--subclasses" in desk.run("completions bash").stdout
