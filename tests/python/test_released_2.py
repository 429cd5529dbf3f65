"""The second release's stored runs, which every later one must take.

That release wrote everything in `tests/stored/2`, and nothing there is ever rewritten. Each run has
a merge, a split and a move, and `named.csv` holds the rows that it predicted. Among the inputs are
long texts, HTML, pictures with colour profiles, and an array whose columns differ in scale.
"""

import pytest
from pages import pending, shown_by

import gsmax

INPUTS = {
    "embeddings": "embeddings.csv",
    "pattern": "embeddings.jsonl",
    "array": "units.npy --labels labels.txt",
    "texts": "texts.csv",
    "transformer": "photos",
    "trained": "photos",
}


def places(desk, name):
    return [(row["subclass"], row["name"]) for row in desk.rows(name)]


@pytest.mark.parametrize("run", INPUTS)
def test_a_stored_run_predicts_as_it_did(second, run):
    second.run(f"predict {run} {INPUTS[run]} --out new.csv")
    for ours, theirs in zip(second.rows("new.csv"), second.rows(f"{run}/named.csv"), strict=True):
        # Other processors round differently.
        for column in ("confidence", "ground"):
            assert float(ours.pop(column)) == pytest.approx(float(theirs.pop(column)), abs=2e-3)
        assert ours == theirs


@pytest.mark.parametrize("run", INPUTS)
def test_a_stored_run_is_drawn_loaded_and_carried_on(second, run):
    before = places(second, f"{run}/assignments.csv")
    second.run(f"report {run}")
    assert "shark" in (second / run / "report.html").read_text()
    assert gsmax.load(second / run).names_[[0, 4]].tolist() == ["shark", "oak"]
    second.run(f"discover {INPUTS[run]} --from {run} --out next")
    assert places(second, "next/assignments.csv") == before
    assert second.json("next/metrics.json")["changes"]["new_items"] == 0


@pytest.mark.parametrize("run", INPUTS)
def test_a_stored_run_s_page_opens_with_its_edits_and_its_file(second, report, run):
    stored = {
        it["item"]: (it["subclass"], it["name"]) for it in second.rows(f"{run}/assignments.csv")
    }
    second.run(f"report {run}")
    page = report(*["training", "filters"] * (run == "trained"), run=run)
    page.set_input_files("#file", second / run / "names.json")
    page.wait_for_selector("nav >> text=Opened")
    assert pending(page) == 0 and shown_by(page) == stored
    assert '"columns":[]' in (second / run / "report.html").read_text()


def test_a_stored_training_goes_on(second):
    (second / "cut").mkdir()
    (second / "trained/network").rename(second / "cut/network")
    model = (second / "cut/network/model.safetensors").read_bytes()
    second.run("train trained/recipe.toml --data photos --out cut")
    assert (second / "cut/network/model.safetensors").read_bytes() == model
