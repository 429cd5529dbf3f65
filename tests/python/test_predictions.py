"""How a classifier's output is matched to the classes. In most tests it is perfect."""

import datasets
import numpy as np
import pandas as pd
import pytest

import gsmax


def embeddings(labels):
    numbers = np.unique(labels, return_inverse=True)[1]
    return np.random.default_rng(0).normal(size=(len(labels), 16)) + 9 * np.eye(16)[numbers]


def chances(labels, order):
    return 0.02 + 0.7 * (np.array(labels)[:, None] == np.array(order))


def errors(desk, line):
    desk.run(f"discover {line} --subclasses 1 --out run --overwrite")
    return desk.json("run/metrics.json")["classifier"]["errors"]


def python_s_errors(desk, *arguments, **keywords):
    gsmax.Discoverer(1).fit(*arguments, **keywords).save(desk / "saved", overwrite=True)
    return desk.json("saved/metrics.json")["classifier"]["errors"]


def test_the_numbers_of_a_class_label_are_its_order(desk):
    order, ids = ["tree", "fish", "owl"], np.arange(120) % 3
    columns = {"embedding": embeddings(ids).tolist(), "label": ids}
    table = datasets.Dataset.from_dict(columns)
    table.cast_column("label", datasets.ClassLabel(names=order)).to_parquet(desk / "t.parquet")
    np.save(desk / "ids.npy", ids)
    np.save(desk / "chances.npy", np.eye(3)[ids])
    pd.DataFrame(np.eye(3)[ids]).add_prefix("prob_").to_csv(desk / "numbered.csv", index=False)
    pd.DataFrame({"logits": np.eye(3)[ids].tolist()}).to_parquet(desk / "lists.parquet")
    np.savetxt(desk / "bare.csv", chances(ids, range(3)), delimiter=",")
    for name in ("ids.npy", "chances.npy", "numbered.csv", "lists.parquet", "bare.csv"):
        assert errors(desk, f"t.parquet --predictions {name}") == 0, name


@pytest.mark.parametrize("kind", [str, int])
def test_twelve_classes_in_scikit_learn_s_order(desk, kind):
    labels = (np.arange(144) % 12).astype(kind)
    x, given = embeddings(labels), chances(labels, np.unique(labels))
    for name, array in (("x", x), ("y", labels), ("p", given)):
        np.save(desk / f"{name}.npy", array)
    pd.DataFrame(given).to_csv(desk / "p.csv", index=False)
    for name in ("p.npy", "p.csv"):
        assert errors(desk, f"x.npy --labels y.npy --predictions {name}") == 0
    for form in (given, pd.DataFrame(given)):
        assert python_s_errors(desk, x, labels, predictions=form) == 0


def test_an_order_that_is_unusual_or_does_not_show_is_refused_with_both(desk):
    labels = np.array(["ant", "Bee", "cow"] * 40)
    np.save(desk / "x.npy", embeddings(labels))
    np.save(desk / "y.npy", labels)
    line = "discover x.npy --labels y.npy --predictions p.npy --out run"
    np.save(desk / "p.npy", chances(labels, ["cow", "ant", "Bee"]))
    assert '"cow", "ant", "Bee", which gets 120 items right' in desk.run(line, 1).stderr
    np.save(desk / "p.npy", np.random.default_rng(0).random((120, 3)))
    message = desk.run(line, 1).stderr
    assert '"Bee", "ant", "cow"' in message and '"ant", "Bee", "cow"' in message


def test_a_class_that_fails_as_a_whole_is_no_other_order(desk):
    labels = np.array(["fish", "tree"] * 100)
    guesses = np.where(np.arange(200) < 176, "tree", labels)
    x, given = embeddings(labels), chances(guesses, ["fish", "tree"])
    assert python_s_errors(desk, x, labels, predictions=given) == 88


@pytest.mark.parametrize(
    ("classes", "name", "values"),
    [
        ([0, 1], "prob_1", [0.2, 0.51]),
        ([0, 1], "prob_0", [0.8, 0.1]),
        (["ham", "spam"], "score", [0.49, 0.9]),
        (["ham", "spam"], "p_ham", [0.7, 0.3]),
        (["ham", "spam"], "logit", [-0.3, 0.2]),
    ],
)
def test_one_column_for_two_classes_is_cut_in_the_middle(desk, classes, name, values):
    table = pd.DataFrame({"label": classes * 60, name: values * 60})
    table.assign(embedding=embeddings(table["label"]).tolist()).to_parquet(desk / "t.parquet")
    table[[name]].to_csv(desk / "p.csv", index=False)
    assert errors(desk, "t.parquet --predictions p.csv") == 0
    assert errors(desk, f"t.parquet --prediction-column {name}") == 0
    assert python_s_errors(desk, desk / "t.parquet", predictions=table[name]) == 0


def test_python_takes_what_the_command_takes(desk):
    labels = np.array(["tree", "fish", "owl"] * 40)
    frame = pd.DataFrame({"embedding": list(embeddings(labels)), "label": labels})
    given = chances(labels, ["fish", "owl", "tree"])
    named = pd.DataFrame(given, columns=["prob_fish", "prob_owl", "prob_tree"])
    for form in (given, given.tolist(), named, named[named.columns[::-1]], given.argmax(1)):
        assert python_s_errors(desk, frame, "label", predictions=form) == 0
    assert python_s_errors(desk, frame.assign(p=list(given)), "label", predictions="p") == 0
    with pytest.raises(ValueError, match="one probability for each item, but there are 3"):
        gsmax.Discoverer().fit(frame, "label", predictions=given[:, 0])
