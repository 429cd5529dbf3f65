"""No edit is lost, or given to another run, item or sub-class."""

import pickle
import shutil

import numpy as np
import pandas as pd
import pytest
from pages import merge, move, name, pending, save, shown_by

import gsmax

DISCOVER = "discover x.npy --labels labels.txt --subclasses 5,2"


def names(page, *numbers):
    return [name(page, it).input_value() for it in numbers]


def with_rows_on_top(desk, rows, label):
    np.save(desk / "more.npy", np.concatenate([rows, np.load(desk / "x.npy")]))
    (desk / "more.txt").write_text(f"{label}\n" * len(rows) + (desk / "labels.txt").read_text())
    return desk.run("discover more.npy --labels more.txt --from run --out next").stdout


def test_a_run_that_gains_a_sub_class_shows_its_names_and_the_page_s_counts(desk, report, page):
    name(page, 0).fill("shark")
    merge(page, 4, 1)
    page.click("#split-2")
    save(desk, page)
    said = desk.run("report run --names names.json").stdout
    assert "The run has 1 name, 1 merge and 1 split." in said
    rows = np.random.default_rng(1).normal(size=(40, 16)) + 30 * np.eye(16)[0]
    summary = with_rows_on_top(desk, rows, "fish")
    report(run="next")
    assert names(page, 0) == ["shark"] and "New sub-classes: 8" in page.inner_text("#findings")
    lines = [it.split() for it in summary.splitlines() if it.startswith("     ")]
    counts = pd.Series([number for number, _ in shown_by(page).values()]).value_counts()
    assert {it[0]: int(it[1]) for it in lines} == dict(counts)


@pytest.mark.parametrize("other", ["from", "copy", "repeat"])
def test_each_run_has_its_own_edits_and_is_only_offered_another_s(desk, report, page, other):
    name(page, 0).fill("shark")
    save(desk, page)
    if other == "from":
        desk.run("discover x.npy --labels labels.txt --from run --out next")
    elif other == "copy":
        shutil.copytree(desk / "run", desk / "next")
    else:
        shutil.rmtree(desk / "run")
        desk.run(f"{DISCOVER} --out run")
    report(run="run" if other == "repeat" else "next")
    assert names(page, 0) == [""] and pending(page) == 0
    page.get_by_role("button", name="Add them here").click()
    assert names(page, 0) == ["shark"] and pending(page) == 1


@pytest.mark.parametrize("looks_between", [True, False])
def test_a_run_that_is_reset_has_no_edits(desk, page, looks_between):
    name(page, 0).fill("shark")
    save(desk, page)
    desk.run("report run --names names.json")
    if looks_between:
        page.reload()
    (desk / "none.json").write_text('{"names": []}')
    assert "The run has no edits." in desk.run("report run --names none.json").stdout
    page.reload()
    assert names(page, 0) == [""] and pending(page) == 0


def test_two_tabs_lose_nothing_and_the_stale_one_says_so(desk, page):
    name(page, 0).fill("shark")
    save(desk, page)
    desk.run("report run --names names.json")
    later = page.context.new_page()
    later.goto(page.url)
    name(later, 1).fill("trout")
    page.wait_for_selector("text=since this tab was opened")
    page.wait_for_function("() => document.querySelector('#name-1').value === 'trout'")
    name(page, 2).fill("ray")
    later.wait_for_function("() => document.querySelector('#name-2').value === 'ray'")
    for tab in (page, later):
        assert names(tab, 0, 1, 2) == ["shark", "trout", "ray"] and pending(tab) == 2
    assert later.inner_text("#notices") == ""


def test_edits_after_the_file_that_was_applied_wait_until_they_are_discarded(desk, page):
    name(page, 0).fill("shark")
    save(desk, page, "first.json")
    name(page, 1).fill("trout")
    save(desk, page)
    desk.run("report run --names first.json")
    page.reload()
    assert names(page, 0, 1) == ["shark", "trout"] and pending(page) == 1
    page.click("#discard")
    assert names(page, 0, 1) == ["shark", ""] and pending(page) == 0


def test_kept_items_stay_kept_under_new_rows(desk, page):
    for at in range(3):
        page.locator(".suspect").nth(at).get_by_role("button", name="Keep").click()
    kept = [int(it["item"]) for it in save(desk, page)["kept"]]
    desk.run("report run --names names.json")
    with_rows_on_top(desk, np.load(desk / "x.npy")[5:12] + 0.1, "fish")
    decided = [it for it in desk.rows("next/label_errors.csv") if it["decision"] == "keep"]
    assert sorted(int(it["item"]) - 7 for it in decided) == sorted(kept) == [3, 80, 150]


def test_an_unmerge_gives_moved_items_back_in_a_later_page_too(desk, page):
    moved = move(page, 0, 3, 4)
    merge(page, 4, 1)
    save(desk, page)
    desk.run("report run --names names.json")
    page.evaluate("localStorage.clear()")
    page.reload()
    page.get_by_label("Unmerge sub-class 1").click()
    assert [shown_by(page)[it][0] for it in moved] == ["4"] * 3


def test_halves_get_their_own_names_back_in_any_order(page):
    page.click("#split-0")
    page.click("#split-1")
    for half, word, into in ((7, "seven", 2), (8, "eight", 3)):
        name(page, half).fill(word)
        merge(page, half, into)
    page.click("#split-3")
    page.click("#split-2")
    assert names(page, 2, 3, 7, 8) == ["", "", "seven", "eight"]
    rows = page.locator("[data-subclass]").evaluate_all("all => all.map(it => it.dataset.subclass)")
    assert rows[:4] == ["0", "7", "1", "8"]


def test_ctrl_z_undoes_a_merge_and_a_double_click_acts_once(page):
    merge(page, 4, 1)
    page.keyboard.press("Control+z")
    assert pending(page) == 0
    page.dblclick("#split-0")
    page.get_by_role("button", name="Relabel as").first.dblclick()
    assert pending(page) == 2 and page.locator("[data-subclass]").count() == 8


@pytest.mark.parametrize("saved_as", [{}, {"sep": ";", "encoding": "utf-8-sig"}])
def test_decisions_and_notes_can_be_typed_into_the_table(desk, page, saved_as):
    path = desk / "run/label_errors.csv"
    typed = pd.read_csv(path, dtype=str)[2::-1]
    typed = typed.assign(decision=["Keep ", "relabel", ""], new_label=["", "", "FISH"])
    typed.assign(note=["fine, really", "=1+1", "é"]).to_csv(path, index=False, **saved_as)
    name(page, 0).fill("shark")
    assert "label_errors.csv: 3." in desk.run("report run").stdout
    assert "label_errors.csv" not in desk.run("report run").stdout
    rows = desk.rows("run/label_errors.csv")[:3]
    assert [(it["decision"], it["new_label"], it["note"]) for it in rows] == [
        ("keep", "", "fine, really"),
        ("relabel", "fish", "'=1+1"),
        ("relabel", "fish", "é"),
    ]
    assert [desk.rows()[int(it)]["label"] for it in typed["item"]] == ["owl", "fish", "fish"]
    page.reload()
    assert "decided on 3" in page.inner_text("#findings") and names(page, 0) == ["shark"]


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        ({"decision": "maybe"}, "write keep, relabel or undecided"),
        ({"new_label": "bat"}, "none of the run's classes"),
        ({"decision": "keep", "new_label": "fish"}, "has a new label too"),
        ({"decision": "keep", "item": "x"}, "none of the page's items"),
    ],
)
def test_a_decision_that_cannot_be_made_changes_nothing(desk, page, cells, words):
    path = desk / "run/label_errors.csv"
    pd.read_csv(path).assign(**cells).to_csv(path, index=False)
    before = {it.name: it.read_bytes() for it in (desk / "run").iterdir()}
    said = desk.run("report run", 1).stderr
    assert "label_errors.csv" in said and words in said
    assert before == {it.name: it.read_bytes() for it in (desk / "run").iterdir()}


def test_python_makes_the_page_s_edits(desk, report, page):
    x, labels = np.load(desk / "x.npy"), (desk / "labels.txt").read_text().split()
    model = gsmax.Discoverer([5, 2]).fit(x, labels)
    model.rename({np.int64(0): "shark"}).merge([4, 1]).split(2).move([5, "6"], to=5)
    assert (model.labels_ == model.predict(x, labels)).all() and set(model.labels_[5:7]) == {5}
    assert np.isnan(model.stability_[[2, 4, 7]]).all() and model.stability_[1] > 0
    pickle.loads(pickle.dumps(model)).save(desk / "saved")
    expected = {str(at): (str(it), model.names_[it]) for at, it in enumerate(model.labels_)}
    assert shown_by(report(run="saved")) == expected and model.names_[0] == "shark"
    assert model.to_frame()["label"][5] == "owl"

    for action, words in [
        (lambda: model.names_.__setitem__(0, "x"), "use rename"),
        (lambda: setattr(model, "names_", []), "use rename"),
        (lambda: model.merge([0, 5]), "different classes"),
        (lambda: model.rename({0: "x", 4: "y"}), "no sub-class 4"),
        (lambda: model.move(["nobody"], to=0), 'no item "nobody"'),
    ]:
        with pytest.raises(ValueError, match=words):
            action()
    assert model.names_[0] == "shark"


def test_a_notebook_shows_typical_members_as_text():
    random, kinds = np.random.default_rng(0), np.arange(60) % 2
    frame = pd.DataFrame({"embedding": list(random.normal(size=(60, 16)) + 9 * np.eye(16)[kinds])})
    frame["text"] = [f"a <b>{['lost card', 'new loan'][it]} {at}" for at, it in enumerate(kinds)]
    shown = gsmax.Discoverer().fit(frame).rename({0: "<i>"})._repr_html_()
    assert shown.count("&lt;b&gt;lost card") == shown.count("&lt;b&gt;new loan") == 3
    assert "<b>" not in shown and "<i>" not in shown
