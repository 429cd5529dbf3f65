"""`gsmax.torch.load` and its ONNX export give what `gsmax predict` gives."""

import numpy as np
import onnxruntime
import pytest
import torch
from PIL import Image

import gsmax.torch

OWN = "train images --data photos --subclasses 2 --epochs 1"
TRAIN = "train trained/recipe.toml --data data --epochs 1"
STACK = "[{width=8,kernel=4,pool=3,group=3},{width=10,group=5}]"
NEW = {
    "fine-tuned": OWN + " --backbone {resnet} --pixels 32",
    "from-scratch": OWN + " --backbone none --pixels 16",
    "whitened": TRAIN + " --set data.whitening.bias=1 --set augment.flip_scored=true",
    "wide": TRAIN + " --set network.widths= --set network.name=wrn-10-1 --head paper",
    "hidden-gsmax": TRAIN + " --set network.gsmax.group_size=2 --head control",
    "stack": TRAIN
    + " --set network.widths= --set network.name=stack --set network.stack.layers="
    + STACK,
}


def assert_agrees(desk, run, source, items):
    model = gsmax.torch.load(desk / run)
    desk.run(f"predict {run} {source} --out new.csv")
    rows = desk.rows("new.csv")
    with torch.no_grad():
        logits = model(items)
    assert model.subclass(logits).tolist() == [int(row["subclass"]) for row in rows]
    assert [model.classes[at] for at in model.predicted(logits)] == [r["predicted"] for r in rows]
    shares = model.shares(logits).gather(1, model.subclass(logits)[:, None])[:, 0]
    assert shares.tolist() == pytest.approx([float(row["confidence"]) for row in rows], abs=1e-3)

    batch = ({0: torch.export.Dim.DYNAMIC},)
    torch.onnx.export(model, (items[:3],), desk / "m.onnx", dynamic_shapes=batch, verbose=False)
    session = onnxruntime.InferenceSession(desk / "m.onnx")
    (exported,) = session.run(None, {session.get_inputs()[0].name: items.numpy()})
    # These classes lie so far apart that a search's logits pass 1,000, where floats are 1e-4 apart.
    np.testing.assert_allclose(exported, logits, atol=max(1e-3, 1e-5 * float(logits.abs().max())))


@pytest.mark.parametrize("run", ["backbone", "own-network", "trained", *NEW])
def test_a_run_on_pictures(stored, tiny_resnet, run):
    if run in NEW:
        stored.run(f"{NEW[run].replace('{resnet}', str(tiny_resnet))} --out {run}")
    channels, height, width = gsmax.torch.load(stored / run).image
    # At the model's own size, so that neither side resizes them.
    (stored / "sized").mkdir()
    pictures = []
    for at, path in enumerate(sorted((stored / "photos").rglob("*.png"))):
        picture = Image.open(path).convert("RGB" if channels == 3 else "L").resize((width, height))
        picture.save(stored / f"sized/{at:03}.png")
        pictures.append(np.asarray(picture).reshape(height, width, channels))
    assert_agrees(stored, run, "sized", torch.tensor(np.stack(pictures)).permute(0, 3, 1, 2) / 255)


def test_a_search_in_embeddings(stored):
    assert_agrees(stored, "run", "run/x.npy", torch.tensor(np.load(stored / "run/x.npy")).float())
    stored.embeddings({"a": [30, 30], "b": [30, 20, 20]})
    stored.run("discover x.npy --labels labels.txt --out new")
    assert_agrees(stored, "new", "x.npy", torch.tensor(np.load(stored / "x.npy")).float())
