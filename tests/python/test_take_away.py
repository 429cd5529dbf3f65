"""`gsmax.torch.load` and its ONNX export give what `gsmax predict` gives."""

import pickle

import numpy as np
import onnxruntime
import pytest
import torch
from PIL import Image
from safetensors.numpy import load_file

import gsmax.torch
import hub_models

OWN = "train images --data photos --subclasses 2 --epochs 1"
TRAIN = "train trained/recipe.toml --data data --epochs 1"
STACK = "[{width=8,kernel=4,pool=3,group=3},{width=10,group=5}]"
NEW = {
    "fine-tuned": OWN + " --backbone {resnet} --pixels 32",
    "transformer": "discover photos --backbone {dinov2} --pixels 42 --precision f32",
    "tuned": "discover photos --backbone {dinov2} --pixels 42 --precision f32 --tune on",
    "joined": "discover photos --backbone {dinov2}+tower --pixels 56 --precision f32 --tune on",
    "from-scratch": OWN + " --backbone none --pixels 16",
    "whitened": TRAIN + " --set data.whitening.bias=1 --set augment.flip_scored=true",
    "wide": TRAIN + " --set network.widths= --set network.name=wrn-10-1 --head paper",
    "hidden-gsmax": TRAIN + " --set network.gsmax.group_size=2 --head control",
    "stack": TRAIN
    + " --set network.widths= --set network.name=stack --set network.stack.layers="
    + STACK,
}


def assert_agrees(desk, run, source, items, free_axes=(0,)):
    model = gsmax.torch.load(desk / run)
    desk.run(f"predict {run} {source} --out new.csv")
    rows = desk.rows("new.csv")
    with torch.no_grad():
        logits = model(items)
    assert model.subclass(logits).tolist() == [int(row["subclass"]) for row in rows]
    assert [model.classes[at] for at in model.predicted(logits)] == [r["predicted"] for r in rows]
    shares = model.shares(logits).gather(1, model.subclass(logits)[:, None])[:, 0]
    assert shares.tolist() == pytest.approx([float(row["confidence"]) for row in rows], abs=1e-3)

    batch = (dict.fromkeys(free_axes, torch.export.Dim.DYNAMIC),)
    torch.onnx.export(model, (items[:3],), desk / "m.onnx", dynamic_shapes=batch, verbose=False)
    session = onnxruntime.InferenceSession(desk / "m.onnx")
    (exported,) = session.run(None, {session.get_inputs()[0].name: items.numpy()})
    # These classes lie so far apart that a search's logits pass 1,000, where floats are 1e-4 apart.
    np.testing.assert_allclose(exported, logits, atol=max(1e-3, 1e-5 * float(logits.abs().max())))


@pytest.mark.parametrize("run", ["backbone", "own-network", "trained", *NEW])
def test_a_run_on_pictures(stored, tiny_resnet, tiny_dinov2, run):
    if run == "joined":
        hub_models.siglip_model(stored / "tower", 48, 40)
    if run in NEW:
        line = NEW[run].replace("{resnet}", str(tiny_resnet)).replace("{dinov2}", str(tiny_dinov2))
        stored.run(f"{line} --out {run}")
    channels, height, width = gsmax.torch.load(stored / run).image
    # At the model's own size, so that neither side resizes them.
    (stored / "sized").mkdir()
    pictures = []
    for at, path in enumerate(sorted((stored / "photos").rglob("*.png"))):
        picture = Image.open(path).convert("RGB" if channels == 3 else "L").resize((width, height))
        picture.save(stored / f"sized/{at:03}.png")
        pictures.append(np.asarray(picture).reshape(height, width, channels))
    assert_agrees(stored, run, "sized", torch.tensor(np.stack(pictures)).permute(0, 3, 1, 2) / 255)


@pytest.mark.parametrize("kinds", [["bert"], ["modernbert", "mpnet", "siglip"]])
def test_a_run_on_texts_of_one_piece_and_of_several(desk, tiny_bert, kinds):
    makers = {
        "bert": lambda: tiny_bert,
        "siglip": lambda: hub_models.siglip_model(desk / "s", 8, 40),
    }
    backbone = "+".join(
        str(makers[it]() if it in makers else hub_models.later_model(desk / it, it, 60))
        for it in kinds
    )
    random = np.random.default_rng(0)
    digits = [["01", "23"], ["45", "67"]]
    rows = [
        (" ".join(random.choice(list(own), 100 if at % 9 == 0 else 4 + at)), label)
        for at in range(20)
        for label, kinds in enumerate(digits)
        for own in kinds
    ]
    (desk / "t.csv").write_text("text,label\n" + "".join(f"{a},c{b}\n" for a, b in rows))
    desk.run(f"discover t.csv --backbone {backbone} --precision f32 --subclasses 2 --out run")
    stored = load_file(desk / "run/model.safetensors")
    assert len({name.split("tuned.")[0] for name in stored if "tuned." in name}) == len(kinds)
    (desk / "new-texts.csv").write_text("text\n" + "".join(f"{text}\n" for text, _ in rows))
    ids = pickle.loads(pickle.dumps(gsmax.torch.load(desk / "run"))).tokenise(a for a, _ in rows)
    assert ids.shape[-2] > 1
    assert_agrees(desk, "run", "new-texts.csv", ids, free_axes=(0, ids.dim() - 2, ids.dim() - 1))


def test_a_search_in_embeddings(stored):
    assert_agrees(stored, "run", "run/x.npy", torch.tensor(np.load(stored / "run/x.npy")).float())
    stored.embeddings({"a": [30, 30], "b": [30, 20, 20]})
    stored.run("discover x.npy --labels labels.txt --out new")
    assert_agrees(stored, "new", "x.npy", torch.tensor(np.load(stored / "x.npy")).float())
