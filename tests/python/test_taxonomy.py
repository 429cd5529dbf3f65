"""Examples, broader groups, what fits nothing, and names."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from huggingface_hub import hf_hub_download

import gsmax

ROOT = Path(__file__).resolve().parents[2]


def nested(each=40, seed=0, kinds=range(12)):
    """Twelve kinds in 24 features. Each two make a pair, and each three pairs a class."""
    shape, random = np.random.default_rng(0), np.random.default_rng(seed)
    pairs, offsets = 4 * shape.normal(size=(6, 24)), 1.6 * shape.normal(size=(12, 24))
    truth = np.repeat(kinds, each)
    x = pairs[truth // 2] + offsets[truth] + random.normal(size=(len(truth), 24))
    return x, np.array(["cat", "dog"])[truth // 6], truth


def are_alike(one, other):
    return len(set(one)) == len(set(other)) == len(set(zip(one, other, strict=True)))


def examples_of(truth, names):
    """The first three items of each kind that has a name."""
    places = np.arange(len(truth)) - np.searchsorted(truth, truth)
    return [names.get(kind) if at < 3 else None for kind, at in zip(truth, places, strict=True)]


def test_examples_name_their_sub_classes_and_the_others_are_still_found():
    x, y, truth = nested()
    model = gsmax.Discoverer().fit(x, y, examples=examples_of(truth, {1: "manx", 8: "pug"}))
    assert are_alike(model.labels_, truth)
    expected = [{1: "manx", 8: "pug"}.get(it, "") for it in truth]
    assert model.names_[model.labels_].tolist() == expected


def test_examples_of_broad_kinds_make_the_others_broad_too():
    x, y, truth = nested()
    names = examples_of(truth, {it: f"pair {it // 2}" for it in (0, 1, 2, 3, 6, 7)})
    assert are_alike(gsmax.Discoverer().fit(x, y, examples=names).labels_, truth // 2)


def test_a_count_holds_beside_examples_unless_they_name_more():
    x, y, truth = nested()
    names = examples_of(truth, {0: "a", 1: "b"})
    model = gsmax.Discoverer(3).fit(x, y, examples=names)
    assert len(model.names_) == 6 and model.labels_[0] != model.labels_[40]
    with pytest.raises(ValueError, match="name 2 sub-classes in cat, which may have 1"):
        gsmax.Discoverer(1).fit(x, y, examples=names)


def test_contradictions_are_named_and_examples_count_in_no_score(desk):
    x, y, truth = nested()
    names = examples_of(truth, {0: "manx", 2: "tabby", 7: "pug"})
    names[170], names[250], names[90:93] = "manx", "tabby", ["moggy"] * 3
    # Their own fine labels are wrong, which would show in a score.
    known = [
        f"wrong {at}" if name else it
        for at, (name, it) in enumerate(zip(names, truth, strict=True))
    ]
    np.save(desk / "x.npy", x)
    desk.table("l.csv", ["label", "truth", "mine"], *zip(y, known, names, strict=True))
    line = "discover x.npy --labels l.csv --truth l.csv --examples l.csv --example-column mine"
    messages = desk.run(f"{line} --out run").stderr
    assert 'item 170 is given as "manx" but is like sub-class' in messages
    assert 'item 250 is labelled dog, but the other examples of "tabby" are cat' in messages
    assert '"moggy" and "tabby"' in messages
    given = [row["name"] for row in desk.rows()]
    assert given[:40] == ["manx"] * 40 and given[170] == "manx" and given[171] == given[250] == ""
    assert desk.json("run/metrics.json")["fine"]["masked_vote"] == 1


def test_an_earlier_run_s_edits_serve_as_examples():
    x, y, truth = nested()
    first = gsmax.Discoverer().fit(x, y)
    with pytest.raises(ValueError, match="has no name, merge, split or move"):
        gsmax.Discoverer().fit(x, y, examples=first)
    first.merge(first.labels_[[0, 40]]).rename({first.labels_[400]: "pug"})
    second = gsmax.Discoverer(seed=1).fit(x[::-1], y[::-1], examples=first)
    found = second.labels_[::-1]
    assert len(set(found[:80])) == 1 and set(second.names_[found[truth == 10]]) == {"pug"}
    assert found[0] not in found[80:]


def test_groups_nest_and_follow_edits_and_reach_new_items(desk):
    x, y, truth = nested()
    np.save(desk / "x.npy", x)
    (desk / "y.txt").write_text("\n".join(y))
    line, found = "discover x.npy --labels y.txt --overwrite --out run --groups", {}
    assert "inside one of the 2 classes" in desk.run(f"{line} 1", 1).stderr
    assert "make only 12" in desk.run(f"{line} 13").stderr
    for count in (2, 4, 9, 6):
        desk.run(f"{line} {count}")
        found[count] = [row["group"] for row in desk.rows()]
        assert len(set(found[count])) == count
    assert are_alike(found[6], truth // 2) and are_alike(found[2], y)
    assert len(set(zip(found[9], found[6], found[4], strict=True))) == 9
    model = gsmax.load(desk / "run")
    placed = model.place(nested(seed=1)[0])
    assert placed["group"].astype(str).tolist() == found[6]
    moved = model.move([0], to=model.labels_[100]).to_frame()
    assert moved["group"][0] == moved["group"][100] != moved["group"][1]


def test_the_page_merges_up_the_tree_and_back_as_one_edit(desk, report):
    x, y, truth = nested()
    gsmax.Discoverer().fit(x, y).save(desk / "run")
    page = report()
    page.locator("#breadth-0").fill("3")
    assert page.locator("[data-subclass]").count() == 9
    with page.expect_download() as download:
        page.click("#save")
    desk.run(f"report run --names {download.value.path()}")
    assert are_alike(
        [row["subclass"] for row in desk.rows()], np.where(truth < 6, truth // 2, truth)
    )
    page.locator("#breadth-0").fill("5")
    assert page.locator("[data-subclass]").count() == 11
    page.click("#undo")
    assert page.locator("[data-subclass]").count() == 9


def test_what_fits_nothing_is_new_and_about_one_in_twenty_of_the_rest(desk):
    x, y, _ = nested(80, kinds=range(11))
    model = gsmax.Discoverer().fit(x, y)
    later, _, truth = nested(200, seed=1)
    placed = model.place(later)
    assert placed["new"][truth == 11].all() and 0.03 < placed["new"][truth < 11].mean() < 0.07
    assert (placed["new"] == (placed["novelty"] > 1))[placed["novelty"] != 1].all()
    model.save(desk / "run")
    for rows, gathers in [(truth < 11, False), (truth < 12, True)]:
        pd.DataFrame({"embedding": list(later[rows])}).to_parquet(desk / "t.parquet")
        summary = desk.run("predict run t.parquet --out new.parquet").stdout
        assert (
            f"{placed['new'][rows].sum()} of them" in summary and ("--from" in summary) == gathers
        )
    assert pd.read_parquet(desk / "new.parquet")["new"].tolist() == placed["new"].tolist()


def test_foreign_items_are_likely_label_errors_and_clean_ones_are_not():
    x, _, _ = nested()
    assert gsmax.Discoverer().fit(x).label_errors_.empty
    x[[5, 300]] = x.mean(0) + 4 * np.random.default_rng(5).normal(size=(2, 24))
    assert sorted(gsmax.Discoverer().fit(x).label_errors_["item"]) == ["300", "5"]


def test_new_items_are_told_their_slice_and_chance_gives_only_hints():
    x, y, truth = nested(80)
    random = np.random.default_rng(2)
    is_wrong = random.random(len(x)) < np.where(truth == 3, 0.7, 0.05)
    chances = np.where(is_wrong == (y == "cat"), 0.8, 0.1)
    model = gsmax.Discoverer().fit(x, y, predictions=np.column_stack([1 - chances, chances]))
    significant = model.slices_["significant"].tolist()
    assert significant[0] and not any(significant[1:]) and len(significant) <= 4
    later, _, kinds = nested(seed=1)
    is_inside = (model.place(later)["slice"] == 0).fillna(False)
    assert is_inside[kinds == 3].mean() > 0.7 and is_inside[kinds != 3].mean() < 0.02


SUBJECTS = {
    "travel": ["book a flight", "rent a car", "renew my passport"],
    "money": ["freeze my card", "pay the water bill", "exchange dollars for euros"],
}
OPENINGS = ["please", "i want to", "how do i", "can you help me", "i need to", "is it possible to"]
ENDINGS = ["today", "for next week", "right now", "as soon as possible", "online", "by phone"]


def tickets(subject):
    return [f"{opening} {subject} {ending}" for opening in OPENINGS for ending in ENDINGS]


def test_the_manual_s_walk_through(desk):
    try:
        hf_hub_download("sentence-transformers/all-MiniLM-L6-v2", "model.safetensors")
    except OSError as error:
        pytest.skip(f"the hub does not serve MiniLM: {error}")
    rows = [(it, label) for label, own in SUBJECTS.items() for one in own for it in tickets(one)]
    desk.table("tickets.csv", ["text", "label"], *rows)
    desk.table(
        "examples.csv", ["text", "example"], *((rows[at][0], "flights") for at in (0, 8, 22))
    )
    later = tickets("report my lost luggage") + [text for text, _ in rows]
    desk.table("next-week.csv", ["text"], *([it] for it in later))
    manual = (ROOT / "docs/taxonomy.md").read_text()
    first, review, second, place, go_on = re.findall(r"^gsmax (.*)", manual, re.MULTILINE)

    desk.run(first)
    found = desk.rows()
    assert {row["name"] for row in found[:36]} == {"flights"}
    assert "passport" in found[72]["name"] and "," not in found[72]["name"]
    assert len({row["group"] for row in found}) == 4 and all(row["group_name"] for row in found)
    edits = desk.json("run/edits.json")
    (own,) = [it for it in edits["names"] if it["name"] == found[36]["name"]]
    own |= {"name": "cars", "suggested": False}
    (desk / "names.json").write_text(json.dumps(edits))
    desk.run(review)
    desk.run(second)
    assert {row["name"] for row in desk.rows("run2/assignments.csv")[36:72]} == {"cars"}

    assert "--from run2" in desk.run(place).stdout
    assert {row["new"] for row in desk.rows("placed.csv")[:36]} == {"true"}
    desk.run(go_on)
    assert "luggage" in desk.rows("run3/assignments.csv")[0]["name"]
