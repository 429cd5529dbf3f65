"""Tables of numbers in different units, with categories and blank cells."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
import torch
from sklearn.cluster import KMeans
from sklearn.datasets import load_breast_cancer, load_wine
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import scale

import gsmax
import gsmax.torch
from scoreboard.scores import matched

ROWS = 300
KINDS = np.arange(ROWS) % 3
NUMBERS = ["income", "age", "rate", "visits"]

WRITERS = {
    "t.csv": lambda it, path: it.to_csv(path, index=False),
    "indexed.csv": lambda it, path: it.to_csv(path, na_rep="NA"),
    "t.tsv.gz": lambda it, path: it.to_csv(path, sep="\t", index=False),
    "german.csv": lambda it, path: it.to_csv(path, sep=";", decimal=",", index=False),
    "t.jsonl": lambda it, path: it.to_json(path, orient="records", lines=True, date_format="iso"),
    "t.json": lambda it, path: it.to_json(path, orient="records", date_format="iso"),
    "t.parquet": lambda it, path: it.to_parquet(path, row_group_size=70),
    "t.xlsx": lambda it, path: it.to_excel(path, index=False),
}


def customers(seed=0, gap=5):
    """Three kinds. The largest unit, the sex and the region have nothing to do with them."""
    random = np.random.default_rng(seed)
    normal = lambda *means: gap * np.array(means)[KINDS] + random.normal(size=ROWS)  # noqa: E731
    frame = pd.DataFrame(
        {
            "income": (50_000 + 9000 * normal(0, 0, 0)).round(2),
            "age": (30 + 4 * normal(0, 1, 0)).round(),
            "rate": (0.02 + 0.001 * normal(0, 0, 1)).round(5),
            "visits": (20 + 3 * normal(1, 0, 0)).round(),
            "joined": pd.Timestamp("2020") + pd.to_timedelta((99 * normal(0, 1, 1)).round(), "D"),
            "plan": np.array(["basic", "family", "gold"])[KINDS],
            "sex": random.choice(["female", "male"], ROWS),
            "region": random.choice(["north", "south", "east", "west"], ROWS),
        }
    )
    frame = frame.mask(random.random(frame.shape) < 0.05)
    names = [f"Ann {chr(97 + at % 26)}{chr(97 + at // 26)}son" for at in range(ROWS)]
    return frame.assign(person=names, customer_no=random.permutation(ROWS) * 37 + 1000)


def subclasses(desk, name="run/assignments.csv"):
    return np.array([int(row["subclass"]) for row in desk.rows(name)])


def test_a_business_table_is_searched_described_and_named(desk, report):
    customers().to_csv(desk / "t.csv", index=False)
    said = desk.run("discover t.csv --out run").stderr
    assert (
        'numbers in "income", "age", "rate", "visits" and dates in "joined" and categories in '
        '"plan", "sex", "region"; ids from the column "customer_no"; not searched: "person"'
    ) in said
    assert adjusted_rand_score(KINDS, subclasses(desk)) > 0.97
    names = [set(row["name"].split(", ")) for row in desk.rows()[:3]]
    assert names[0] == {"high visits", "early joined", "plan = basic"}
    assert {"high age", "plan = family"} < names[1] and {"high rate", "plan = gold"} < names[2]
    text = report().inner_text("#subclasses")
    assert "Set apart by:" in text and "high age (50 against 30)" in text
    assert desk.rows()[7]["person"] == "Ann hason"


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("content", ["measurements", "embeddings"])
def test_no_order_format_or_interface_changes_the_sub_classes(desk, content, seed):
    """The kinds overlap, so that any difference in the features would move some items."""
    random, frame = np.random.default_rng(seed), customers(seed, gap=2)
    if content == "embeddings":
        x = random.normal(size=(ROWS, 12)) + 2.5 * np.eye(12)[KINDS + 9]
        frame = pd.DataFrame(x.round(4)).add_prefix("x")
    frame["label"] = random.choice(["cat", "dog"], ROWS)
    shuffled = lambda: frame[random.permutation(frame.columns)]  # noqa: E731
    expected = gsmax.Discoverer(3).fit(frame, "label").labels_
    for given in (shuffled(), pl.from_pandas(shuffled()), shuffled().convert_dtypes()):
        assert (gsmax.Discoverer(3).fit(given, "label").labels_ == expected).all()
    assert (gsmax.Discoverer(3).fit(shuffled(), frame["label"]).labels_ == expected).all()
    for name, write in WRITERS.items():
        write(shuffled(), desk / name)
        desk.run(f"discover {name} --subclasses 3 --out run --overwrite")
        assert (subclasses(desk) == expected).all(), name


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("form", [lambda it: it, lambda it: it[NUMBERS].to_numpy()])
def test_no_unit_changes_the_sub_classes(form, seed):
    random, frame = np.random.default_rng(seed), customers(seed, gap=2)
    expected = gsmax.Discoverer(3).fit(form(frame))
    for name in NUMBERS:
        other = frame[name] * 10 ** random.uniform(-6, 6) + random.choice([0, frame[name].max()])
        if other.std() > 1e-3 * other.abs().max():
            found = gsmax.Discoverer(3).fit(form(frame.assign(**{name: other})))
            assert (found.labels_ == expected.labels_).all(), name
            assert (found.names_ == expected.names_).all()


@pytest.mark.parametrize("as_frame", [True, False])
def test_wine_has_its_three_kinds(as_frame):
    x, kinds = load_wine(return_X_y=True, as_frame=as_frame)
    assert adjusted_rand_score(kinds, gsmax.Discoverer().fit_predict(x)) > 0.8


@pytest.mark.parametrize("load", [load_wine, load_breast_cancer])
@pytest.mark.parametrize("as_frame", [True, False])
def test_the_true_count_does_as_well_as_k_means_on_standardised_columns(load, as_frame):
    x, kinds = load(return_X_y=True, as_frame=as_frame)
    count = len(set(kinds))
    peer = KMeans(count, n_init=10, random_state=0).fit_predict(scale(x))
    ours = gsmax.Discoverer(count).fit_predict(x)
    assert matched(kinds, ours) >= matched(kinds, peer) - 0.03 * len(kinds)


def test_embeddings_keep_their_geometry_and_either_reading_can_be_named(desk):
    random = np.random.default_rng(0)
    x = 50 * np.eye(20)[KINDS] + random.normal(size=(ROWS, 20))
    falling = x * np.geomspace(1, 0.01, 20)
    unit = falling / np.linalg.norm(falling, axis=1, keepdims=True)
    wide = np.maximum(random.normal(size=(ROWS, 512)), 0) * random.uniform(0, 3, 512)
    for array, flags, reading in [
        (x, "", "embeddings"),
        (PCA().fit_transform(falling), "", "embeddings"),
        (unit, "", "embeddings"),
        (wide, "", "embeddings"),
        (wide * np.where(np.arange(512) == 9, 1e4, 1), "", "measurements"),
        (falling[:, ::-1], "", "measurements"),
        (falling[:, ::-1], "--embedding-column *", "embeddings"),
        (x, "--feature-columns *", "measurements"),
    ]:
        np.save(desk / "x.npy", array)
        assert f"\n{reading} in" in desk.run(f"discover x.npy {flags} --out run --overwrite").stderr
        desk.run("predict run x.npy --out new.csv")
        assert (subclasses(desk, "new.csv") == subclasses(desk)).all()


def test_a_category_that_the_run_has_not_seen_counts_as_blank(desk):
    frame = customers()
    frame.to_csv(desk / "t.csv", index=False)
    desk.run("discover t.csv --out run")
    frame[:40].assign(plan="platinum", sex=" FEMALE").to_csv(desk / "new.csv", index=False)
    frame[:40].assign(plan=None, sex="female").to_csv(desk / "blank.csv", index=False)
    warning = 'in 40 of the items, such as {}, the value of "plan" is a category that is new'
    said = desk.run("predict run new.csv --out a.csv").stderr
    assert warning.format(frame["customer_no"][0]) in said and '"sex" is' not in said
    desk.run("predict run blank.csv --out b.csv")
    assert [it["ground"] for it in desk.rows("a.csv")] == [
        it["ground"] for it in desk.rows("b.csv")
    ]
    assert (subclasses(desk, "a.csv") == subclasses(desk)[:40]).all()
    # One item has no column that varies, and no value to tell a column's kind by.
    frame[5:6].assign(age=None).to_csv(desk / "one.csv", index=False)
    desk.run("predict run one.csv --out c.csv")
    assert subclasses(desk, "c.csv") == subclasses(desk)[5]


@pytest.mark.parametrize("units", ["EUR,years,%,1/a", "-,-,-,-", "(EUR),,,[n]"])
def test_a_row_of_units_and_a_category_s_spelling_change_nothing(desk, units):
    text = customers().to_csv(index=False)
    (desk / "t.csv").write_text(text)
    typed = text.replace("\n", f"\n{units}\n", 1).replace(",male,", ",Male.,", 9)
    (desk / "typed.csv").write_text(typed.replace(",gold,", ",\uff47old,", 9), "utf-8")
    desk.run("discover t.csv --out a")
    assert "line 2 has no number" in desk.run("discover typed.csv --out b").stderr
    grounds = [[it["ground"] for it in desk.rows(f"{run}/assignments.csv")] for run in "ab"]
    assert grounds[0] == grounds[1]


def test_an_array_s_column_of_row_numbers_is_left_out():
    x, kinds = load_wine(return_X_y=True)
    numbered = np.column_stack([x, np.random.default_rng(0).permutation(len(x))])
    with pytest.warns(UserWarning, match="column 13 only numbers the rows"):
        assert adjusted_rand_score(kinds, gsmax.Discoverer().fit_predict(numbered)) > 0.8


def test_a_mark_for_no_value_is_a_blank():
    frame = customers(gap=2)
    expected = gsmax.Discoverer(3).fit(frame).labels_
    with pytest.warns(UserWarning, match='"age" lies far beyond'):
        found = gsmax.Discoverer(3).fit(frame.fillna({"age": -999})).labels_
    assert (found == expected).all()


def test_numbers_and_dates_are_read_as_a_spreadsheet_shows_them(desk):
    frame = customers(gap=2)
    shown = frame.assign(
        income=frame["income"].map("${:,.2f}".format, na_action="ignore"),
        rate=(100 * frame["rate"]).map("{:.3f}%".format, na_action="ignore"),
        age=frame["age"].map("{:.0f} y".format, na_action="ignore").fillna("n/a"),
        joined=frame["joined"].dt.strftime("%d/%m/%Y"),
    )
    shown.to_csv(desk / "t.csv", index=False)
    desk.run("discover t.csv --subclasses 3 --out run")
    assert (subclasses(desk) == gsmax.Discoverer(3).fit_predict(frame)).all()


@pytest.mark.parametrize(
    ("name", "cells", "words"),
    [
        ("age", {17: "<18"}, 'line 19 of its column "age" has "<18", which is not a number'),
        ("age", {17: "400 d"}, "in another unit"),
        ("joined", {17: "soon"}, "not a date"),
        ("joined", lambda at: f"{1 + at % 9}/{1 + at % 7}/2024", "the day or with the month"),
    ],
)
def test_a_cell_that_cannot_be_read_is_named(desk, name, cells, words):
    frame = customers().astype(object)
    for at in range(ROWS) if callable(cells) else cells:
        frame.loc[at, name] = cells(at) if callable(cells) else cells[at]
    frame.to_csv(desk / "t.csv", index=False)
    assert words in desk.run("discover t.csv --out run", 1).stderr


def test_named_columns_are_all_that_is_searched_and_answers_never_are(desk):
    frame = customers().assign(fine=KINDS, truth_too=KINDS, label="all", split="train")
    frame.to_csv(desk / "t.csv", index=False)
    said = desk.run("discover t.csv --truth-column truth_too --out run").stderr
    assert 'not searched: "person", "fine", "truth_too", "split"' in said
    said = desk.run("discover t.csv --feature-columns age:visits,plan --out named").stderr
    assert 'measurements: numbers in "age", "rate", "visits" and categories in "plan";' in said
    desk.run("train named/recipe.toml --data t.csv --out again")
    model = gsmax.Discoverer(feature_columns=["plan", *NUMBERS[1:]]).fit(frame)
    for run in ("named", "again"):
        assert (subclasses(desk, f"{run}/assignments.csv") == model.labels_).all()


def test_the_module_takes_the_table_s_own_numbers(desk):
    frame = customers(gap=2)[NUMBERS].fillna({"age": -999})
    with pytest.warns(UserWarning):
        model = gsmax.Discoverer(3).fit(frame)
    model.save(desk / "run")
    module = gsmax.torch.load(desk / "run")
    rows = torch.tensor(frame.to_numpy()).float()
    np.testing.assert_allclose(module.features(rows), np.load(desk / "run/features.npy"), atol=1e-3)
    assert (module.subclass(module(rows)).numpy() == model.labels_).all()
    with pytest.warns(UserWarning, match="in the order of the run's table"):
        assert (gsmax.load(desk / "run").predict(frame.to_numpy()) == model.labels_).all()
