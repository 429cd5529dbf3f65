"""Edits in the page, and how they reach the run's tables and `predict`."""

import random
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from pages import merge, name, pending, save, shown_by

import gsmax

DISCOVER = "discover x.npy --labels labels.txt --out run"
MARKUP = "</script><b>x & <img src=x onerror=alert(1)>"


def names_in(desk, table):
    return {int(row["subclass"]): row["name"] for row in desk.rows(table) if row["name"]}


def test_undoing_a_merge_gives_both_names_back(desk, report, page):
    name(page, 0).fill("shark")
    name(page, 4).fill("trout")
    merge(page, 0, 4)
    assert name(page, 0).input_value() == "trout" and name(page, 4).count() == 0
    assert save(desk, page)["names"] == [{"subclasses": [0, 4], "name": "trout"}]
    (desk / "names.json").rename(desk / "merged.json")
    page.click("#undo")
    save(desk, page)
    desk.run("predict run x.npy --names names.json --out new.csv")
    assert names_in(desk, "new.csv") == {0: "shark", 4: "trout"}

    desk.run("report run --names merged.json")
    report().click("#discard")
    page.get_by_label("Unmerge sub-class 0").click()
    assert [name(page, it).input_value() for it in (0, 4)] == ["shark", "trout"]


def test_names_outlive_a_reload_and_a_plain_report(desk, report, page):
    name(page, 0).fill("=<i>shark")
    save(desk, page)
    page.reload()
    name(page, 1).fill(MARKUP)
    assert [it["name"] for it in save(desk, page)["names"]] == ["=<i>shark", MARKUP]

    desk.run("report run --names names.json")
    desk.run("report run")
    page.evaluate("localStorage.clear()")
    assert name(report(), 1).input_value() == MARKUP and page.locator("main img").count() == 0
    desk.run("predict run x.npy --out new.csv")
    for table in ("new.csv", "run/assignments.csv"):
        assert names_in(desk, table) == {0: "'=<i>shark", 1: MARKUP}
        assert list(desk.rows(table)[0])[-1] == "name"


def test_the_page_opens_a_saved_file_but_not_another_run_s(desk, page):
    (desk / "old.json").write_text('{"version": 1, "names": [{"subclasses": [2, 1], "name": "a"}]}')
    page.set_input_files("#file", desk / "old.json")
    page.wait_for_selector("text=merged: 1, 2")
    (desk / "other.json").write_text('{"version": 1, "model": "0", "names": []}')
    page.set_input_files("#file", desk / "other.json")
    page.wait_for_selector("nav >> text=another run")
    assert name(page, 1).input_value() == "a"
    assert "--from" in desk.run("report run --names other.json", 1).stderr


def test_the_keyboard_chooses_before_it_merges(page):
    page.focus("#into-0")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("ArrowDown")
    assert page.input_value("#into-0") == "2" and page.locator("[data-subclass]").count() == 7
    assert page.evaluate("document.activeElement.id") == "into-0"
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert page.locator("[data-subclass]").count() == 6
    assert page.evaluate("document.activeElement.id") == "name-0"


def test_the_first_click_after_typing_acts(page):
    name(page, 0).press_sequentially("shark")
    page.click("#split-0", delay=50)
    assert page.locator("[data-subclass]").count() == 8
    name(page, 1).press_sequentially("trout")
    page.click("#undo", delay=50)
    assert [name(page, it).input_value() for it in (0, 1)] == ["shark", ""]


def test_unstable_sub_classes_stay_so_when_they_are_merged(desk, report):
    desk.embeddings({"noise": [120], "owl": [60, 40]})
    desk.run(f"{DISCOVER} --subclasses 3,2")
    page = report()
    assert "2 of 5 sub-classes are stable" in page.inner_text("#findings")
    merge(page, 1, 0)
    assert page.locator("[data-subclass='0'] .pill.poor").inner_text().startswith("unstable")
    assert page.locator("[data-subclass='0'] .pill.good").count() == 0
    assert "2 of 4 sub-classes are stable" in page.inner_text("#findings")
    assert page.inner_text("h1") == "4 sub-classes in 2 classes"


def test_the_link_leads_to_all_the_label_errors_that_the_table_has(desk, report):
    desk.embeddings({f"class {it:02}": [30, 30] for it in range(20)})
    labels = (desk / "labels.txt").read_text().splitlines()
    wrong = range(0, len(labels), 13)
    for item in wrong:
        labels[item] = labels[item - 333]
    (desk / "labels.txt").write_text("\n".join(labels))
    desk.run(DISCOVER)
    page = report()
    for width in (1300, 380):
        page.set_viewport_size({"width": width, "height": 800})
        page.click("#findings a[href='#suspects']")
        assert 0 < page.locator("#suspects h2").bounding_box()["y"] < 150
    page.click("#more-suspects")
    shown = page.locator(".suspect").evaluate_all("all => all.map(it => it.dataset.item)")
    assert shown == [row["item"] for row in desk.rows("run/label_errors.csv")]
    assert len(set(shown) & set(map(str, wrong))) > 80

    page.locator(".suspect").nth(0).get_by_role("button", name="Relabel as").click()
    page.locator(".suspect").nth(1).get_by_role("button", name="Keep").click()
    save(desk, page)
    desk.run("report run --names names.json")
    first, second, third = desk.rows("run/label_errors.csv")[:3]
    assert [it["decision"] for it in (first, second, third)] == ["relabel", "keep", ""]
    assert desk.rows()[int(first["item"])]["label"] == first["new_label"] == first["predicted"]


def test_a_split_places_new_items_and_a_move_only_its_own(desk, report):
    desk.embeddings({"fish": [60, 40], "owl": [60]})
    desk.run(f"{DISCOVER} --subclasses 1")
    page = report()
    page.click("#split-0")
    page.click("#all-0")
    page.locator(".members input").first.check()
    moved = int(page.locator(".members label").first.inner_text().split()[-1])
    page.select_option("#target", "2")
    page.click("#move")
    page.keyboard.press("Escape")
    save(desk, page)
    np.save(desk / "new.npy", np.load(desk / "x.npy") + 0.01)
    expected = [0] * 60 + [2] * 40 + [1] * 60
    desk.run("predict run new.npy --names names.json --out new.csv")
    assert [int(row["subclass"]) for row in desk.rows("new.csv")] == expected
    desk.run("predict run x.npy --names names.json --out new.csv")
    expected[moved] = 2
    assert [int(row["subclass"]) for row in desk.rows("new.csv")] == expected


def test_merged_sub_classes_add_up_their_confidence(desk):
    desk.embeddings({"noise": [200], "owl": [60]})
    desk.run(f"{DISCOVER} --subclasses 7,1")
    assert min(float(row["confidence"]) for row in desk.rows()) < 0.9
    (desk / "names.json").write_text('{"names": [{"subclasses": [0, 1, 2, 3, 4, 5, 6]}]}')
    desk.run("report run --names names.json")
    assert min(float(row["confidence"]) for row in desk.rows()) > 0.9999


def test_the_user_s_own_changes_to_the_tables_stay(desk):
    desk.embeddings({"fish": [30, 20]})
    frame = pd.DataFrame({"embedding": list(np.load(desk / "x.npy")), "label": "fish"})
    frame.assign(day=pd.Timestamp("2020-01-01")).to_parquet(desk / "t.parquet")
    desk.run("discover t.parquet --out run")
    mine = pd.read_csv(desk / "run/assignments.csv").assign(name="mine")[::-1]
    mine.to_csv(desk / "run/assignments.csv", index=False)
    for word in ("shark", "trout"):
        (desk / "n.json").write_text(f'{{"names": [{{"subclasses": [1], "name": "{word}"}}]}}')
        desk.run("report run --names n.json")
    first = desk.rows()[0]
    assert (first["item"], first["input_name"], first["name"]) == ("49", "mine", "trout")
    typed = pd.read_parquet(desk / "run/assignments.parquet")
    assert typed["day"].dtype.kind == "M" and typed.columns[-1] == "name"
    assert typed["name"].fillna("").tolist() == [""] * 30 + ["trout"] * 20


@pytest.mark.parametrize(
    ("edits", "words"),
    [
        ('"names": [{"subclasses": [9]}]', "no sub-class 9"),
        ('"names": [{"subclasses": ["0abb"]}]', "no sub-class"),
        ('"names": [{"subclasses": [0, 2]}]', "different classes"),
        ('"names": [{"subclasses": [0]}, {"subclasses": ["0a"], "number": 7}]', "listed twice"),
        ('"names": [{"subclasses": ["0a"], "number": 1}]', "not free"),
        ('"names": [], "moves": [{"item": "3", "to": 8}]', "no sub-class 8"),
        ('"version": 4', "format version 4"),
    ],
)
def test_a_wrong_file_changes_nothing(desk, edits, words):
    desk.embeddings({"fish": [30, 20], "owl": [20]})
    desk.run(DISCOVER)
    before = {it.name: it.read_bytes() for it in (desk / "run").iterdir()}
    (desk / "names.json").write_text(f"{{{edits}}}")
    message = desk.run("report run --names names.json", 1).stderr
    assert "names.json" in message and words in message
    assert before == {it.name: it.read_bytes() for it in (desk / "run").iterdir()}


def test_a_released_run_lists_all_its_items_and_takes_edits(stored, report):
    before = stored.rows()
    stored.run("report run --names run/names.json")
    assert [(it["subclass"], it["name"]) for it in stored.rows()] == [
        (it["subclass"], it["name"]) for it in stored.rows("run/named.csv")
    ]
    (stored / "none.json").write_text('{"names": []}')
    stored.run("report run --names none.json")
    assert stored.rows() == [row | {"name": ""} for row in before]
    assert shown_by(report()) == {row["item"]: (row["subclass"], "") for row in before}


def act_at_random(page, dice):
    def press(selector):
        buttons = page.locator(selector).evaluate_all("all => all.map(it => it.id)")
        chosen = dice.choice(buttons or ["undo"])
        page.dispatch_event(f"#{chosen}", "click")
        return chosen

    def choose(menu):
        options = page.locator(f"{menu} option").evaluate_all("all => all.map(it => it.value)")
        page.select_option(menu, dice.choice(options[1:]))

    rows = page.locator("[data-subclass]").evaluate_all("all => all.map(it => it.dataset.subclass)")
    number = dice.choice(rows)
    match dice.choice(
        ["name", "merge", "merge", "split", "split", "move", "judge", "undo", "other"]
    ):
        case "name":
            name(page, number).fill(dice.choice(["", "shark", 'é, "x"', MARKUP]))
        case "merge" if page.locator(f"#into-{number}").count():
            choose(f"#into-{number}")
            press(f"#merge-{number}")
        case "split":
            press("[id^=split-]")
        case "move":
            press(f"#all-{number}")
            if page.locator(".members input").count():
                press(".members input")
                choose("#target")
                press("#move")
            press("#close")
        case "judge":
            press(".suspect button[id^=keep], .suspect button:has-text('Relabel as')")
        case "undo":
            press("#undo")
        case _:
            press("#redo")
            page.reload()


@pytest.mark.parametrize("seed", range(3))
def test_after_any_edits_the_page_its_file_the_table_and_predict_agree(desk, report, page, seed):
    dice, start, first_file = random.Random(seed), shown_by(page), save(desk, page)
    tabs = [page, page.context.new_page()]
    tabs[1].goto(page.url)
    for _ in range(4):
        tab = dice.choice(tabs)
        for _ in range(12):
            act_at_random(tab, dice)
        shown = shown_by(tab)
        save(desk, tab)
        desk.run("predict run x.npy --labels labels.txt --names names.json --out new.csv")
        desk.run("report run --names names.json")
        assert desk.rows() == desk.placed("new.csv")
        assert shown == {row["item"]: (row["subclass"], row["name"]) for row in desk.rows()}
        tab.reload()
        assert pending(tab) == 0 and all(shown_by(it) == shown for it in tabs)
        assert tab.inner_text("h1").startswith(f"{len(Counter(shown.values()))} sub-class")
    assert shown != start

    x, labels = np.load(desk / "x.npy"), np.array((desk / "labels.txt").read_text().split())
    model = gsmax.load(desk / "run")
    assert [(str(it), model.names_[it]) for it in model.predict(x, labels)] == [
        shown[str(it)] for it in range(len(x))
    ]
    order = np.random.default_rng(seed).permutation(len(x))
    np.save(desk / "shuffled.npy", x[order])
    (desk / "shuffled.txt").write_text("\n".join(labels[order]))
    desk.run("discover shuffled.npy --labels shuffled.txt --from run --out next")
    assert shown_by(report(run="next")) == {str(at): shown[str(it)] for at, it in enumerate(order)}
    assert len(desk.json("next/edits.json").get("kept", [])) == len(
        desk.json("names.json").get("kept", [])
    )

    report()
    while page.get_attribute("#undo", "aria-disabled") == "false":
        page.dispatch_event("#undo", "click")
    assert shown_by(page) == start
    assert save(desk, page) | {"revision": ""} == first_file | {"revision": ""}
