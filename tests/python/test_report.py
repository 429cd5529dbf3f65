"""`report.html` in Chromium."""

import shutil
import struct

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

DISCOVER = "discover x.npy --labels labels.txt --out run"
ALWAYS = [
    "subclasses",
    "suspects",
    "separability",
    "saliency",
    "components",
    "generalisation",
    "hierarchy",
    "map",
]
MARKUP = "</script><b>x & <img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def report(browser, desk):
    """Opens the run's page, which must never complain, ask for a file or spill sideways."""
    faults, page = [], browser.new_page()
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", faults.append)
    page.on("request", lambda it: it.is_navigation_request() or faults.append(it.url))

    def open_page(*sections):
        page.goto((desk / "run/report.html").as_uri())
        shown = page.locator("section:visible").evaluate_all("all => all.map(it => it.id)")
        assert sorted(shown) == sorted([*ALWAYS, *sections])
        markup = page.locator("main").inner_html() + page.locator("header").inner_html()
        words = page.locator("main, header").all_text_contents()
        assert not any(it in "".join(words) for it in ("NaN", "undefined", "null", "false"))
        assert '"NaN' not in markup and "NaN%" not in markup
        for width in (380, 1300):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") <= width
        return page

    yield open_page
    page.close()
    assert faults == []


def test_names_and_merges_are_saved_and_reach_report_and_predict(desk, report):
    desk.embeddings({MARKUP: [80, 50, 30], "owl": [60]})
    desk.run(f"{DISCOVER} --truth truth.npy")
    page = report("scores")
    assert page.locator("h1").inner_text() == "4 sub-classes in 2 classes"
    assert page.locator(".class h3").first.inner_text() == MARKUP
    assert page.locator("main img, h3 b").count() == 0

    page.get_by_label("Name of sub-class 2").fill("=<i>shark")
    page.get_by_label("Merge sub-class 2").select_option("1")
    assert page.locator(
        ".row input"
    ).count() == 3 and "80 items (50%)merged: 1, 2" in page.text_content("#subclasses")
    with page.expect_download() as saved:
        page.click("#save")
    saved.value.save_as(desk / "names.json")
    assert desk.json("names.json")["names"] == [{"subclasses": [1, 2], "name": "=<i>shark"}]

    desk.run("report run --names names.json")
    page = report("scores")
    assert page.get_by_label("Name of sub-class 1").input_value() == "=<i>shark"
    page.get_by_label("Merge sub-class 1").select_option("split")
    assert page.locator(".row input").count() == 4

    # Halfway between the merged clusters, each alone would have half of the confidence.
    x = np.load(desk / "x.npy")
    np.save(desk / "new.npy", [x[0], x[150], (x[80:130].mean(0) + x[130:160].mean(0)) / 2])
    desk.run("predict run new.npy --names names.json --out new.csv")
    found = [
        (it["subclass"], it["name"], round(float(it["confidence"]), 2))
        for it in desk.rows("new.csv")
    ]
    assert found == [("0", "", 1), ("1", "'=<i>shark", 1), ("1", "'=<i>shark", 1)]

    desk.run(f"{DISCOVER} --overwrite --subclasses 2")
    assert "another run" in desk.run("report run --names names.json", 1).stderr


@pytest.mark.parametrize(
    ("classes", "heading", "warning"),
    [
        ({"only": [40, 30]}, "2 sub-classes in 1 class", ""),
        ({"many": [40], "single": [1]}, "2 sub-classes in 2 classes", "can be trusted in single"),
        ({"single": [1]}, "1 sub-class in 1 class", "can be trusted in single"),
    ],
)
def test_the_smallest_runs_get_a_correct_page(desk, report, classes, heading, warning):
    desk.embeddings(classes)
    desk.run(DISCOVER)
    page = report()
    assert page.locator("h1").inner_text() == heading and warning in page.inner_text("#warnings")


def test_a_folder_s_page_shows_its_pictures_and_what_was_skipped(desk, report, tiny_resnet):
    desk.photos(("<b>x", "down"))
    (desk / "photos/down/broken.png").write_text("no picture")
    desk.run(f"discover photos --backbone {tiny_resnet} --pixels 32 --out run")
    page = report("filters")
    assert "were skipped: 1" in page.inner_text("#warnings")
    assert page.locator(".class img").first.get_attribute("alt").startswith("<b>x/")
    assert page.evaluate("[...document.images].every(it => it.naturalWidth > 0)")
    assert page.locator("#saliency .lit").count() == page.locator("#hierarchy image").count() == 4


def test_a_training_run_s_page_has_its_curves_and_names_its_dead_neurons(desk, report):
    pixels, labels = (
        np.random.default_rng(0).integers(0, 99, (64, 8, 8), np.uint8),
        np.arange(64, dtype=np.uint8) % 4,
    )
    for split in ("train", "t10k"):
        (desk / f"{split}-images-idx3-ubyte").write_bytes(
            struct.pack(">4I", 0x803, 64, 8, 8) + pixels.tobytes()
        )
        (desk / f"{split}-labels-idx1-ubyte").write_bytes(
            struct.pack(">2I", 0x801, 64) + labels.tobytes()
        )
    (desk / "tiny.toml").write_text(
        'epochs = 2\nbatch = 16\nsubclasses = 40\nnetwork.widths = [[8]]\ndata.format = "idx"\n'
        'data.classes = [{ name = "a", labels = [0, 1] }, { name = "b", labels = [2, 3] }]'
    )
    desk.run("train tiny.toml --data . --out run")
    page = report("scores", "training", "filters")
    dead = 80 - desk.json("run/metrics.json")["neurons_alive"]
    assert f"{dead} of 80 neurons are dead" in page.inner_text("#warnings")
    assert page.locator("#training polyline").count() == 2


def test_texts_are_shown_as_text(desk, report, tiny_bert):
    texts = [MARKUP, "", "مرحبا بالعالم 😀", "one\ntwo", "w" * 5000]
    desk.table(
        "t.csv",
        ["text", "label"],
        *([it, "a"] for it in texts),
        *([f"ask {it}", "b"] for it in range(30)),
    )
    desk.run(f"discover t.csv --backbone {tiny_bert} --out run")
    shown = set(report().locator("#subclasses .text").all_text_contents())
    assert shown >= {MARKUP, "(an empty text)", texts[2], "one two", "w" * 300 + "…"}


def test_a_vision_transformer_s_page(desk, report, tiny_dinov2):
    desk.photos(each=15)
    desk.run(f"discover photos --backbone {tiny_dinov2} --pixels 28 --out run")
    assert report().locator("#saliency img").count() >= 2
