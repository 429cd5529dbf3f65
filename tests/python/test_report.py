"""`report.html` in Chromium."""

import re
import struct
from pathlib import Path

import numpy as np
import pytest

DISCOVER = "discover x.npy --labels labels.txt --out run"
MARKUP = "</script><b>x & <img src=x onerror=alert(1)>"
AXE = Path(__file__).resolve().parents[2] / "target/node/node_modules/axe-core/axe.min.js"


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


def test_a_training_run_s_page_has_its_curves_and_names_its_empty_sub_classes(desk, report):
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
    assert f"{dead} of 80 sub-classes are nearly empty" in page.inner_text("#warnings")
    assert page.locator("#training polyline").count() == page.locator("svg .value").count() == 3
    assert "too small to judge" in page.inner_text("#classes")
    assert page.locator(".pill:is(.good, .fair, .poor)").count() > 0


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


def test_every_member_can_be_reached_with_its_file_and_a_larger_picture(desk, report, tiny_resnet):
    desk.photos(("a #1", "down"), each=140)
    desk.run(f"discover photos --backbone {tiny_resnet} --pixels 32 --subclasses 2 --out run")
    assert str(desk.path) not in (desk / "run/report.html").read_text()
    page = report("filters")
    page.get_by_label("See all items of sub-class 0").click()
    assert page.locator("#dialog-body").bounding_box()["height"] > 600
    seen = page.locator(".members label").all_inner_texts()
    page.get_by_role("button", name="Next").click()
    seen += page.locator(".members label").all_inner_texts()
    assert sorted(seen) == [row["item"] for row in desk.rows() if row["subclass"] == "0"]
    page.locator(".members button").last.click()
    assert page.inner_text("#detail a") == seen[-1]
    page.wait_for_function("() => document.querySelector('#detail img').naturalWidth === 32")
    assert page.locator("#detail img").bounding_box()["width"] > 300


def test_words_and_columns_say_what_a_sub_class_is_and_stay_text(desk, report):
    desk.embeddings({"bank": [60, 40], "food": [50]})
    topics = ["lost card", "loan interest", "pasta recipe"]
    rows = zip(np.load(desk / "truth.npy"), (desk / "labels.txt").read_text().split(), strict=True)
    desk.table(
        "t.csv",
        ["text", "label", MARKUP],
        *(
            [
                f"tell me about the {topics[fine]} {at}",
                label,
                MARKUP if fine == 1 or at < 6 else "A",
            ]
            for at, (fine, label) in enumerate(rows)
        ),
    )
    desk.run("discover x.npy --labels t.csv --out run")
    names = {row["subclass"]: row["name"] for row in desk.rows()}
    assert names == {"0": "lost, card", "1": "loan, interest", "2": "pasta, recipe"}
    page = report()
    assert page.get_by_label("Name of sub-class 1").input_value() == "loan, interest"
    traits = page.locator("[data-subclass='1'] .trait").all_inner_texts()
    assert traits == [f"{MARKUP} {MARKUP}: 100%, against 10%"]
    assert page.locator("main img, .trait b").count() == 0

    page.get_by_label("Search classes").fill("Pasta")
    assert page.locator(".class h3").all_inner_texts() == ["food"]
    page.get_by_role("button", name="50 matching items").click()
    assert page.locator(".members .text").first.inner_text().startswith("tell me about the pasta")


def test_the_page_uses_no_jargon(desk, report):
    desk.embeddings({"a": [40, 30], "b": [40]})
    desk.run(f"{DISCOVER} --truth truth.npy")
    words = report("scores").inner_text("body")
    assert not re.findall(r"\b(?:ARI|NMI|[Vv]ote|[Bb]orderline|[Nn]eurons?|[Gg]round)\b", words)


@pytest.mark.skipif(not AXE.exists(), reason="run: npm install --prefix target/node axe-core")
@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_has_no_serious_finding(desk, report, tiny_resnet, scheme):
    desk.photos()
    (desk / "photos/down/00.png").rename(desk / "photos/across/wrong.png")
    files = sorted(it.relative_to(desk / "photos") for it in (desk / "photos").rglob("*.png"))
    rows = ([it, it.stem[-1], "down" if it.stem[-1] in "02468" else it.parent] for it in files)
    desk.table("p.csv", ["path", "truth", "prediction"], *rows)
    flags = f"--backbone {tiny_resnet} --pixels 32 --predictions p.csv --truth p.csv"
    desk.run(f"discover photos {flags} --out run")
    page = report("slices", "scores", "filters")
    page.emulate_media(color_scheme=scheme)
    page.evaluate(AXE.read_text())

    def findings():
        found = page.evaluate("axe.run()")["violations"]
        serious = (it for it in found if it["impact"] in ("serious", "critical"))
        return [(it["id"], it["nodes"][0]["html"]) for it in serious]

    page.get_by_role("button", name="Keep").first.click()
    page.locator("#index button").first.click()
    assert findings() == []
    page.set_viewport_size({"width": 380, "height": 700})
    assert findings() == []
    page.click("#slice-0")
    page.locator(".members button").first.click()
    assert findings() == []
