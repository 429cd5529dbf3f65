"""Names for pictures. They need the real SigLIP."""

import pandas as pd
import pytest
from huggingface_hub import hf_hub_download
from PIL import Image, ImageDraw

import gsmax

SHAPES = {"circle": 60, "square": 4, "triangle": 3}


@pytest.fixture
def shapes(desk):
    """Red and blue circles, squares and triangles, labelled by their colour."""
    try:
        hf_hub_download("google/siglip-base-patch16-224", "model.safetensors")
    except OSError as error:
        pytest.skip(f"the hub does not serve SigLIP: {error}")
    rows = []
    for colour in ("red", "blue"):
        for shape, corners in SHAPES.items():
            for at in range(12):
                picture, path = Image.new("RGB", (96, 96), "white"), f"{len(rows)}.png"
                circle = (40 + 5 * (at % 4), 42 + 6 * (at // 4), 34)
                ImageDraw.Draw(picture).regular_polygon(circle, corners, fill=colour)
                picture.save(desk / path)
                rows.append((str(desk / path), colour, shape))
    (desk / "words.txt").write_bytes(b"\xef\xbb\xbfcircle\r\n\r\nsquare \r\ntriangle\r\ncamel\r\n")
    return pd.DataFrame(rows, columns=["path", "label", "shape"])


def test_sub_classes_and_slices_get_the_phrases_that_fit(desk, shapes, report):
    is_missed = (shapes["label"] == "red") & (shapes["shape"] == "triangle")
    shapes.assign(guess=shapes["label"].mask(is_missed, "blue")).to_csv(desk / "t.csv", index=False)
    line = "discover t.csv --backbone siglip --subclasses 3 --prediction-column guess"
    assert "--describe" in desk.run(f"{line} --out bare").stdout
    assert "--describe" not in desk.run(f"{line} --vocabulary words.txt --out run").stdout
    assert [row["name"] for row in desk.rows()] == shapes["shape"].tolist()
    (worst,) = desk.rows("run/slices.csv")
    assert worst["name"].startswith("triangle") and "camel" not in worst["name"]
    assert "Words: triangle" in report("slices").inner_text("#slices")


def test_python_takes_a_vocabulary_too(desk, shapes):
    model = gsmax.Discoverer(3, backbone="siglip", vocabulary=desk / "words.txt", precision="int8")
    red = shapes[shapes["label"] == "red"]
    assert sorted(model.fit(red["path"]).names_) == list(SHAPES)


def test_what_cannot_be_described_is_refused_before_any_work(desk):
    desk.embeddings({"a": [20, 20]})
    assert "applies to images" in desk.run("discover x.npy --describe --out run", 1).stderr
    desk.photos(each=4)
    (desk / "words.txt").write_text("\n \n")
    line = "discover photos --backbone absent --vocabulary words.txt --out run"
    assert "words.txt: it has 0 phrases" in desk.run(line, 1).stderr
