"""What the page gives away, what it claims, and how a reviewer gets through it."""

import re

import numpy as np
import pandas as pd
import pytest
from pages import name, pending, save, shown_by
from PIL import Image

import gsmax

DISCOVER = "discover x.npy --labels labels.txt --out run"
TOPICS = np.array(["lost card", "loan interest", "pasta recipe"])


@pytest.fixture
def patients(desk):
    """Texts with embeddings in three sub-classes, and columns that are nobody's business."""
    desk.embeddings({"bank": [60, 40], "food": [50]})
    kinds = np.load(desk / "truth.npy")
    frame = pd.DataFrame({"embedding": list(np.load(desk / "x.npy"))})
    frame["text"] = [f"tell me about the {it} {at}" for at, it in enumerate(TOPICS[kinds])]
    frame["label"] = (desk / "labels.txt").read_text().split()
    frame["contact"] = [f"p{at}@example.com" for at in range(len(kinds))]
    frame["diagnosis"] = np.where(kinds == 1, "gout", "none")
    frame.loc[[70, 71, 72, 73], "diagnosis"] = "leprosy"
    frame.to_parquet(desk / "t.parquet")
    return frame


def test_the_page_has_other_columns_only_as_figures_unless_it_is_asked(desk, report, patients):
    said = desk.run("discover t.parquet --out run").stdout
    text = (desk / "run/report.html").read_text()
    assert "@example" not in text and "leprosy" not in text and '"columns":[]' in text
    page = report()
    assert page.inner_text("[data-subclass='1'] .trait") == "diagnosis gout: 90%, against 0%"
    assert page.inner_text("#holds") in said and "only figures about 5 items or more" in said

    assert "each item's value of contact." in desk.run("report run --show-columns contact").stdout
    report().fill("#search", "p71@")
    page.get_by_role("button", name="1 matching item").click()
    page.click(".members button")
    assert "p71@example.com" in page.inner_text("#detail") and "leprosy" not in page.content()
    desk.run("report run")
    assert "@example" not in (desk / "run/report.html").read_text()


def test_columns_are_shown_through_every_interface(desk, patients):
    desk.run("discover t.parquet --out run --show-columns all")
    gsmax.Discoverer(show_columns=["diagnosis"]).fit(patients, "label").save(desk / "saved")
    assert all("leprosy" in (desk / it / "report.html").read_text() for it in ("run", "saved"))
    for line in ("report run", "discover t.parquet --out other"):
        said = desk.run(f"{line} --show-columns age", 1).stderr
        assert 'no column "age"' in said and '"diagnosis"' in said


def test_items_without_a_label_are_marked_and_can_be_moved(desk, report, patients):
    patients.assign(label=patients["label"].mask(patients.index % 3 == 0)).to_parquet(
        desk / "t.parquet"
    )
    desk.run("discover t.parquet --out run")
    page = report()
    assert {it: own[0] for it, own in shown_by(page).items()} == {
        row["item"]: row["subclass"] for row in desk.rows()
    }
    page.click("#all-0")
    blank = page.locator(".members li", has_text="no label")
    assert blank.count() == 20
    item = int(blank.first.locator("label").inner_text().split()[-1])
    blank.first.locator("input").check()
    page.locator("#target-search").press_sequentially("RECIPE food")
    page.keyboard.press("Enter")
    page.keyboard.press("Escape")
    page.evaluate("document.querySelector('dialog').close()")
    save(desk, page)
    desk.run("report run --names names.json")
    assert desk.rows()[item]["subclass"] == "2"


def test_a_search_finds_ids_numbers_and_words_in_any_order(desk, report, patients):
    patients.assign(id=[f"T-{it:04}" for it in patients.index]).to_parquet(desk / "t.parquet")
    desk.run("discover t.parquet --out run")
    page = report()
    for query, number, items in [("t-0071", 1, 1), ("2", 2, None), ("card lost", 0, 60)]:
        page.fill("#search", query)
        assert page.get_attribute("[data-subclass]", "data-subclass") == str(number)
        assert page.locator("[data-subclass]").count() == 1
        assert items is None or page.inner_text("#matches").startswith(f"{items} matching")


def test_naming_goes_by_enter_and_equal_names_offer_a_merge(desk, report, patients):
    desk.run("discover t.parquet --out run")
    page = report()
    assert page.locator(".suggested").count() == 3 and page.inner_text("#named").startswith("3 of")
    name(page, 0).focus()
    page.keyboard.press("Enter")
    page.keyboard.type("Lost, card")
    assert page.locator(".suggested").count() == 1 and page.inner_text("#named").startswith("1 of")
    page.get_by_role("button", name="Merge with 0").click()
    assert page.inner_text("h1").startswith("2 sub-classes")


def test_a_new_half_has_a_name_that_tells_it_from_the_other(desk, report, patients):
    desk.run("discover t.parquet --out run --subclasses 1")
    page = report()
    page.click("#split-0")
    assert [name(page, it).input_value() for it in (0, 2)] == ["lost, card", "loan, interest"]


def test_a_sub_class_that_a_later_run_adds_has_a_suggested_name(desk, report, patients):
    patients.drop(index=range(60, 100)).to_parquet(desk / "first.parquet")
    desk.run("discover first.parquet --out first")
    desk.run("discover t.parquet --from first --out run")
    assert name(report(), 2).input_value() == "loan, interest"


def test_a_few_wrong_labels_do_not_name_a_sub_class(desk, patients):
    patients.loc[100:103, "label"] = "bank"
    patients.loc[:99, "text"] = [f"tell me about the {at}" for at in range(100)]
    patients.to_parquet(desk / "t.parquet")
    desk.run("discover t.parquet --out run --subclasses 2,1")
    assert {it["name"] for it in desk.rows() if it["label"] == "bank"} == {""}


def test_a_list_opens_at_its_top_and_keeps_its_place_through_an_edit(desk, report):
    desk.embeddings({"fish": [200, 150]})
    desk.run(DISCOVER)
    page = report()
    page.set_viewport_size({"width": 1000, "height": 500})
    body = page.locator("#dialog-body")

    def scroll_to_end():
        assert body.evaluate("it => (it.scrollTop = 1e6, it.scrollTop)") > 0

    page.click("#all-0")
    scroll_to_end()
    page.click("#next")
    assert body.evaluate("it => it.scrollTop") == 0
    scroll_to_end()
    page.locator(".members input").last.check()
    page.select_option("#target", "1")
    page.click("#move")
    assert body.evaluate("it => it.scrollTop") > 0
    page.click("#close")
    page.click("#all-1")
    assert body.evaluate("it => it.scrollTop") == 0

    page.locator(".members button").last.click()
    page.keyboard.press("ArrowRight")
    assert "61 of 151" in page.inner_text("#dialog-detail") and page.input_value("#page") == "2"
    page.keyboard.press("ArrowLeft")
    for shown in ("#detail b", "[aria-current]"):
        assert 0 < page.locator(shown).bounding_box()["y"] < 450
    page.check("#tick-all")
    page.select_option("#target", "0")
    page.click("#move")
    assert page.inner_text("#dialog-title").endswith(": 0 items")


def test_label_errors_are_decided_by_key_and_in_bulk(page):
    page.check("#undecided")
    page.click("#browse-suspects")
    page.keyboard.press("k")
    assert page.inner_text("#dialog-title").endswith(": 2 items")
    page.check("#tick-all")
    page.click("#relabel-ticked")
    page.click("#close")
    assert page.inner_text("#left").startswith("0 of 3") and page.locator(".suspect").count() == 0
    page.uncheck("#undecided")
    pressed = page.locator(".suspect [aria-pressed=true]").all_inner_texts()
    assert pressed == ["Keep", "Relabel as fish", "Relabel as fish"] and pending(page) == 3


def test_the_viewer_has_a_long_text_whole(desk, report, patients):
    patients.loc[0, "text"] = "long " * 2000 + "end"
    patients.to_parquet(desk / "t.parquet")
    desk.run("discover t.parquet --out run")
    page = report()
    page.fill("#search", "long end")
    page.click("#matches")
    page.click(".members button")
    assert page.inner_text("#detail .text") == patients["text"][0]


def test_the_viewer_has_a_picture_in_its_own_proportions(desk, report, tiny_resnet):
    desk.photos(each=8)
    for path in (desk / "photos").rglob("*.png"):
        Image.open(path).resize((96, 32)).save(path)
    desk.run(f"discover photos --backbone {tiny_resnet} --pixels 32 --out run")
    page = report("filters")
    page.locator(".strip img").first.click()
    page.wait_for_function("() => document.querySelector('#detail img').naturalWidth === 96")
    box = page.locator("#detail img").bounding_box()
    assert box["width"] == pytest.approx(3 * box["height"], abs=3)


def test_sender_and_reader_are_told_of_pictures_that_do_not_fit(desk, report, tiny_resnet):
    (desk / "photos/all").mkdir(parents=True)
    pixels = 255 * np.random.default_rng(0).integers(0, 2, (3000, 64, 64, 3), np.uint8)
    for at, own in enumerate(pixels):
        Image.fromarray(own).save(desk / f"photos/all/{at}.bmp")
    said = desk.run(f"discover photos --backbone {tiny_resnet} --pixels 16 --out run").stdout
    missing = 3000 - (desk / "run/report.html").read_text().count("data:image/jpeg")
    sentence = f"no room for {missing} of the pictures"
    assert missing > 0 and sentence in said and sentence in report("filters").inner_text("header")


def test_a_count_stays_after_an_arabic_name(desk, report):
    desk.embeddings({"سمك": [40, 30], "owl": [40]})
    desk.run(DISCOVER)
    chip = report().locator("#index button", has_text="سمك")
    own, count = chip.bounding_box(), chip.locator("span").bounding_box()
    assert count["x"] > own["x"] + own["width"] / 2


def test_a_class_that_fails_as_a_whole_is_the_first_finding(desk, report):
    desk.embeddings({"fish": [60, 40], "owl": [100]})
    guesses = np.where(np.random.default_rng(0).permutation(100) < 88, "owl", "fish")
    (desk / "p.txt").write_text("\n".join([*guesses, *["owl"] * 100]))
    said = desk.run(f"{DISCOVER} --predictions p.txt").stdout
    assert "88% wrong in fish, which fails as a whole" in said
    page = report("slices")
    first, overall = page.locator("#findings li").all_inner_texts()[:2]
    assert "fails on 88% of the class fish, against 0%" in first and "wrong on 44.0%" in overall
    assert "88% of 100" in page.inner_text("#rates")


@pytest.mark.parametrize("shift", [0, 12])
def test_wrong_labels_are_not_the_classifier_s_errors(desk, report, shift):
    """Where they lie together, the search fits them as a part of the wrong class."""
    desk.embeddings({"fish": [60, 40], "owl": [40]})
    x = np.load(desk / "x.npy")
    x[:5, 0] += shift
    np.save(desk / "x.npy", x)
    labels = (desk / "labels.txt").read_text().split()
    (desk / "labels.txt").rename(desk / "p.txt")
    (desk / "labels.txt").write_text("\n".join(["owl"] * 5 + labels[5:]))
    desk.run(f"{DISCOVER} --predictions p.txt --subclasses 2")
    assert desk.rows("run/slices.csv") == []
    assert sorted(it["item"] for it in desk.rows("run/label_errors.csv")) == list("01234")
    assert "0.0% of the items. That leaves out 5" in report("slices").inner_text("#findings")


@pytest.mark.parametrize("count", ["auto", "50"])
def test_noise_gets_no_figure_that_suggests_structure(desk, report, count):
    np.save(desk / "x.npy", np.random.default_rng(0).normal(size=(120, 64)))
    (desk / "labels.txt").write_text("a\nb\n" * 60)
    desk.run(f"{DISCOVER} --subclasses {count}")
    metrics = desk.json("run/metrics.json")
    assert metrics["coarse_accuracy"] < 0.7
    small = [it for own in metrics["classes"] for it in own["subclasses"] if it["items"] < 6]
    assert all(it["stability"] is None for it in small) and bool(small) == (count == "50")
    text = report().inner_text("body")
    assert text.count("too small to judge") == len(small) and "Sub-classes, as found" not in text
    assert not re.search(r"(?<!un)stable \d|\bseeds?\b|fine label|whole \d", text)


def test_a_page_that_cannot_open_says_why(desk, browser):
    desk.embeddings({"fish": [40, 30]})
    desk.run(DISCOVER)
    text, page = (desk / "run/report.html").read_text(), browser.new_page()
    for damaged, words in [
        (text[: text.index('"listed"')], "cut short"),
        (text.replace('"version":3', '"version":9'), "format version 9"),
    ]:
        (desk / "damaged.html").write_text(damaged)
        page.goto((desk / "damaged.html").as_uri())
        assert words in page.inner_text("#failure") and page.is_visible("#failure")
    page.close()
