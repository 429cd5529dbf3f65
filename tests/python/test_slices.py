"""`discover --predictions`."""

import numpy as np
import pandas as pd
import pytest

import gsmax

CLASSES = ["cat", "dog", "owl"]


@pytest.fixture
def frame(desk):
    """Thirty of the cats lie together, and most are taken for owls. Other errors are rare."""
    desk.embeddings({"cat": [200, 150, 30], "dog": [200], "owl": [150]})
    fine, labels = np.load(desk / "truth.npy"), np.array((desk / "labels.txt").read_text().split())
    chance = np.random.default_rng(0).random(len(fine))
    guesses = np.where(chance < np.where(fine == 2, 0.8, 0.05), "owl", labels)
    frame = pd.DataFrame({"id": [f"n{at}" for at in range(len(fine))], "label": labels})
    frame.assign(embedding=list(np.load(desk / "x.npy"))).to_parquet(desk / "t.parquet")
    return frame.assign(guess=guesses, hidden=fine == 2)


def chances(frame, prefix=""):
    return pd.DataFrame({prefix + it: 0.1 + 0.7 * (frame["guess"] == it) for it in CLASSES})


def test_a_small_group_of_failures_is_the_first_slice_and_opens_the_page(desk, frame, report):
    frame[["id", "guess"]].to_csv(desk / "p.csv", index=False)
    summary = desk.run("discover t.parquet --predictions p.csv --subclasses 1 --out run").stdout
    assert "cat, most often taken for owl" in summary
    (worst,) = pd.read_csv(desk / "run/slices.csv").query("significant").to_dict("records")
    assert list(worst) == [
        "slice",
        "label",
        "items",
        "errors",
        "error_rate",
        "low",
        "high",
        "significant",
    ]
    assert 0.2 < worst["low"] < worst["error_rate"] < worst["high"] < 1
    for table in (
        pd.read_csv(desk / "run/assignments.csv"),
        pd.read_parquet(desk / "run/assignments.parquet"),
    ):
        inside = frame[table["slice"] == 0]
        assert (len(inside), (inside["guess"] != "cat").sum()) == (worst["items"], worst["errors"])
        assert len(inside) > 20 and inside["hidden"].mean() > 0.9
    page = report("slices")
    assert page.locator("#findings li").first.inner_text().startswith("Your classifier fails on")
    assert page.locator("section:visible").first.get_attribute("id") == "slices"
    assert "Taken for owl" in page.inner_text("#slices")


def test_every_form_of_predictions_gives_the_same_slices(desk, frame):
    shuffled = frame.sample(frac=1, random_state=0)
    shuffled.rename(columns={"guess": "prediction"}).to_csv(desk / "keyed.csv", index=False)
    chances(shuffled, "p_").assign(id=shuffled["id"]).to_csv(desk / "chances.csv", index=False)
    chances(frame).to_csv(desk / "rows.csv", index=False)
    chances(shuffled).assign(id=shuffled["id"]).to_parquet(desk / "chances.parquet")
    np.save(desk / "chances.npy", chances(frame).to_numpy())
    (desk / "lines.txt").write_text("\n".join(frame["guess"].str.upper()))
    pd.read_parquet(desk / "t.parquet").assign(mine=frame["guess"]).to_parquet(
        desk / "with.parquet"
    )

    desk.run("discover with.parquet --prediction-column mine --out run")
    expected = (desk / "run/slices.csv").read_text()
    for file in (
        "keyed.csv",
        "chances.csv",
        "rows.csv",
        "chances.parquet",
        "chances.npy",
        "lines.txt",
    ):
        desk.run(f"discover t.parquet --predictions {file} --out run --overwrite")
        assert (desk / "run/slices.csv").read_text() == expected, file
    for given in (frame["guess"], chances(frame), chances(frame).to_numpy(), desk / "lines.txt"):
        model = gsmax.Discoverer().fit(np.load(desk / "x.npy"), frame["label"], predictions=given)
        pd.testing.assert_frame_equal(model.slices_, pd.read_csv(desk / "run/slices.csv"))
        assert (model.to_frame()["slice"] == 0).sum() == model.slices_["items"][0]


def test_missing_rows_are_counted_where_there_is_a_key(desk, frame):
    frame[["id", "guess"]][7:].to_csv(desk / "p.csv", index=False)
    assert (
        "no prediction for 7 more"
        in desk.run("discover t.parquet --predictions p.csv --out run").stdout
    )


@pytest.mark.parametrize(
    ("table", "words"),
    [
        (lambda it: it[["id", "guess"]].replace("owl", "bat"), '"bat"'),
        (lambda it: chances(it)[7:], "723 labels, but there are 730"),
        (lambda it: chances(it).drop(columns="dog").assign(id=it["id"]), 'the class "dog"'),
        (lambda it: (chances(it) / 2).assign(bat=0.5, id=it["id"]), 'column "bat"'),
        (lambda it: chances(it).assign(id=it["id"], owl="much"), '"much"'),
    ],
)
def test_predictions_that_do_not_fit_are_refused_by_name(desk, frame, table, words):
    table(frame).to_csv(desk / "p.csv", index=False)
    message = desk.run("discover t.parquet --predictions p.csv --out run", 1).stderr
    assert "p.csv" in message and words in message and not (desk / "run").exists()


def test_errors_at_random_make_no_slice(desk, frame):
    x, called = np.load(desk / "x.npy"), 0
    for seed in range(20):
        is_wrong = np.random.default_rng(seed).random(len(x)) < np.where(
            frame["label"] == "cat", 0.3, 0.1
        )
        guesses = np.where(
            is_wrong,
            frame["label"].map(dict(zip(CLASSES, np.roll(CLASSES, 1), strict=True))),
            frame["label"],
        )
        model = gsmax.Discoverer(seed=seed).fit(x, frame["label"], predictions=guesses)
        called += model.slices_["significant"].any()
    assert called <= 1
