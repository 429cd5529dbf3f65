"""`discover --from`: tomorrow's data under today's names."""

import json

import numpy as np
import pytest
import torch

import gsmax
import gsmax.torch

EDITS = {
    "names": [
        {"subclasses": [0, 1], "name": "shark"},
        {"subclasses": ["3b"], "number": 5, "name": "barn"},
        {"subclasses": [4], "name": "snowy"},
    ]
}


@pytest.fixture
def days(desk):
    """Yesterday's run lacks a kind of fish, the class of bats, and a twentieth of the rest."""
    desk.embeddings({"fish": [200, 150, 100, 40], "owl": [150, 100], "bat": [40, 30]})
    x, fine = np.load(desk / "x.npy"), np.load(desk / "truth.npy")
    labels = np.array((desk / "labels.txt").read_text().split())

    def write(name, rows):
        np.save(desk / f"{name}.npy", x[rows])
        np.save(desk / f"{name}-labels.npy", labels[rows])
        return f"{name}.npy --labels {name}-labels.npy"

    old = np.flatnonzero(~np.isin(fine, [3, 6, 7]) & (np.arange(len(x)) % 20 > 0))
    desk.run(f"discover {write('old', old)} --out old")
    mark = desk.json("old/report.json")["listed"]
    move = {"item": "7", "to": 2, "mark": mark["marks"][mark["ids"].index("7")]}
    (desk / "names.json").write_text(json.dumps(EDITS | {"moves": [move]}))
    return write, old, fine


def test_numbers_names_and_edits_stay_and_new_kinds_are_added(desk, days, report):
    write, old, fine = days
    order = np.random.default_rng(0).permutation(len(fine))
    line = f"discover {write('new', order)} --from old --names names.json --out run"
    assert "New sub-classes: 6 (in fish), 7 (in bat), 8 (in bat)." in desk.run(line).stdout
    desk.run("report old --names names.json")
    places = [(row["subclass"], row["name"]) for row in desk.rows()]
    today = dict(zip(order.tolist(), places, strict=True))
    yesterday = [(row["subclass"], row["name"]) for row in desk.rows("old/assignments.csv")]
    assert [today[item] for item in old] == yesterday and yesterday[7] == ("2", "")
    for kind, number in ((3, "6"), (6, "7"), (7, "8")):
        assert {today[item] for item in np.flatnonzero(fine == kind)} == {(number, "")}
    changes = desk.json("run/metrics.json")["changes"]
    assert (changes["old_items"], changes["moved_items"], changes["gone_items"]) == (len(old), 0, 0)
    assert "New sub-classes: 6" in report().inner_text("#findings")

    desk.run("predict run new.npy --labels new-labels.npy --out new.csv")
    assert desk.placed("new.csv") == desk.rows()
    model, x = gsmax.load(desk / "run"), np.load(desk / "new.npy")
    assert (model.predict(x) == model.labels_).all()
    assert (model.subclass_classes_[model.labels_] == np.load(desk / "new-labels.npy")).all()
    assert model.names_[[0, 5, 6]].tolist() == ["shark", "barn", ""]
    module = gsmax.torch.load(desk / "run")
    assert set(module.subclass(module(torch.tensor(x[fine[order] == 3]).float())).tolist()) == {6}

    desk.run("discover new.npy --labels new-labels.npy --from run --out run --overwrite")
    assert [(row["subclass"], row["name"]) for row in desk.rows()] == places


def test_new_items_alone_are_named_and_a_class_may_be_absent(desk, days, report):
    write, old, fine = days
    rows = np.setdiff1d(np.flatnonzero(fine < 4), old)
    desk.run(f"discover {write('new', rows)} --from old --names names.json --out run")
    found = {(kind, row["subclass"]) for kind, row in zip(fine[rows], desk.rows(), strict=True)}
    assert found == {(0, "0"), (1, "0"), (2, "2"), (3, "6")}
    assert "None of these items is of owl" in report().inner_text("#warnings")


def test_python_goes_on_from_a_model(desk, days):
    _, old, fine = days
    x, labels = np.load(desk / "x.npy"), np.array((desk / "labels.txt").read_text().split())
    first = gsmax.Discoverer().fit(x[old], labels[old])
    second = gsmax.Discoverer().fit(x, labels, earlier=first)
    assert (second.labels_[old] == first.labels_).all() and set(second.labels_[fine == 3]) == {5}
    assert (second.subclass_classes_[second.labels_] == labels).all()


@pytest.mark.parametrize(
    ("run", "items"), [("run", "run/x.npy --labels l.txt"), ("backbone", "photos")]
)
def test_a_released_run_is_carried_on(stored, run, items):
    (stored / "l.txt").write_text("\n".join(row["label"] for row in stored.rows()))
    stored.run(f"discover {items} --from {run} --names {run}/names.json --out new")
    stored.run(f"report {run} --names {run}/names.json")
    now, before = (stored.rows(f"{it}/assignments.csv") for it in ("new", run))
    assert [(it["subclass"], it["name"]) for it in now] == [
        (it["subclass"], it["name"]) for it in before
    ]


def test_what_cannot_be_carried_on_is_refused(stored):
    for flags, words in [
        ("--from trained", "only a search"),
        ("--from run", "embeddings"),
        ("--from backbone --backbone resnet18", "--backbone does not apply"),
        ("--from nowhere", "nowhere"),
    ]:
        assert words in stored.run(f"discover photos {flags} --out new", 1).stderr
