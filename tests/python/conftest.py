"""These tests run the `gsmax` command on files that only Python's libraries can make or read."""

import csv
import json
import os
import shutil
import subprocess
import tarfile
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub.constants import HF_HOME
from PIL import Image
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).resolve().parents[2]
BINARY = os.environ.get("GSMAX", ROOT / "target/debug/gsmax")

# The sections that every page has.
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


class Desk:
    """A working folder with caches of its own."""

    def __init__(self, path):
        self.path, self.binary = path, BINARY
        self.environment = os.environ | {"XDG_CACHE_HOME": str(path / "cache"), "HF_HOME": HF_HOME}

    def __truediv__(self, name):
        return self.path / name

    def run(self, line, code=0, **environment):
        done = subprocess.run(
            [self.binary, *line.split(), "--device", "cpu"],
            cwd=self.path,
            env=self.environment | environment,
            capture_output=True,
            text=True,
            check=False,
        )
        assert code in (None, done.returncode), done.stderr
        return done

    def embed(self, line, **environment):
        """The features that `gsmax embed` gives, and its messages."""
        progress = self.run(f"embed {line} --out x.npy", **environment).stderr
        return np.load(self / "x.npy"), progress

    def table(self, name, *rows):
        with (self / name).open("w", newline="") as file:
            csv.writer(file).writerows(rows)

    def rows(self, name="run/assignments.csv"):
        with (self / name).open(newline="") as file:
            return list(csv.DictReader(file))

    def placed(self, name):
        """The rows that `predict` wrote, less the columns that a run's own items lack."""
        rows = self.rows(name)
        for row in rows:
            del row["novelty"], row["new"]
        return rows

    def json(self, name):
        return json.loads((self / name).read_text())

    def embeddings(self, classes):
        """Writes `x.npy`, `labels.txt` and `truth.npy`: a far cluster of each size."""
        random = np.random.default_rng(0)
        clusters = [(name, size) for name, sizes in classes.items() for size in sizes]
        rows = [6 * random.normal(size=16) + random.normal(size=(n, 16)) for _, n in clusters]
        np.save(self / "x.npy", np.concatenate(rows))
        np.save(self / "truth.npy", np.repeat(range(len(clusters)), [n for _, n in clusters]))
        (self / "labels.txt").write_text("".join(f"{name}\n" * size for name, size in clusters))

    def photos(self, classes=("across", "down"), each=40):
        """Writes `photos`: stripes that run one way in each class, in red or in blue."""
        random = np.random.default_rng(0)
        for turn, name in enumerate(classes):
            (self / "photos" / name).mkdir(parents=True)
            for item in range(each):
                pixels = random.integers(0, 60, (32, 32, 3), np.uint8)
                pixels[np.arange(32) % 8 < 4, :, item % 2 * 2] += 190
                Image.fromarray(np.rot90(pixels, turn)).save(self / f"photos/{name}/{item:02}.png")


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)


@pytest.fixture(scope="session")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def report(browser, desk):
    """Opens the run's page, which must never complain, reach off the desk or spill sideways."""
    faults, page = [], browser.new_context().new_page()
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", faults.append)
    page.on("request", lambda it: it.url.startswith(desk.path.as_uri()) or faults.append(it.url))

    def open_page(*sections, run="run"):
        page.goto((desk / run / "report.html").as_uri())
        assert faults == [] and page.is_hidden("#failure")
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
    page.context.close()
    assert faults == []


@pytest.fixture
def page(desk, report):
    """Sub-classes 0 to 4 are fish, and 5 and 6 are owls. Three fish are labelled as owls."""
    desk.embeddings({"fish": [70, 60, 50, 40, 30], "owl": [60, 40]})
    labels = (desk / "labels.txt").read_text().split()
    labels[3] = labels[80] = labels[150] = "owl"
    (desk / "labels.txt").write_text("\n".join(labels))
    desk.run("discover x.npy --labels labels.txt --out run --subclasses 5,2")
    return report()


@pytest.fixture
def stored(desk):
    """A desk with the runs that the first release wrote, and their inputs."""
    with tarfile.open(ROOT / "tests/stored/1/pictures.tar.xz") as archive:
        archive.extractall(desk.path, filter="data")
    shutil.copytree(ROOT / "tests/stored/1/discovered", desk / "run")
    return desk


@pytest.fixture
def second(desk):
    """The same for the second release."""
    with tarfile.open(ROOT / "tests/stored/2/runs.tar.xz") as archive:
        archive.extractall(desk.path, filter="data")
    return desk


@pytest.fixture(scope="session")
def tiny_resnet(tmp_path_factory):
    """The file of a ResNet with one block in each stage, and random weights."""
    import torch
    from safetensors.torch import save_file
    from timm.models.resnet import BasicBlock, ResNet

    torch.manual_seed(0)
    path = tmp_path_factory.mktemp("weights") / "model.safetensors"
    save_file(ResNet(BasicBlock, (1, 1, 1, 1), zero_init_last=False).state_dict(), path)
    return path


@pytest.fixture(scope="session")
def tiny_dinov2(tmp_path_factory):
    import hub_models

    folder = tmp_path_factory.mktemp("dinov2")
    return hub_models.picture_model(
        folder, "dinov2", **hub_models.TINY, patch_size=14, image_size=98
    )


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    """It reads 60 tokens, of a character each."""
    import hub_models

    folder = tmp_path_factory.mktemp("bert")
    return hub_models.text_model(folder, 60, **hub_models.TINY, intermediate_size=100)
